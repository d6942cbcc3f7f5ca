//! Starting paths in the right media.

use super::{Flow, Leg, Path, Wave};
use crate::accel::Query;
use crate::simd::{Lanes, Mask, inlined, kernel};

impl<L: Lanes> Wave<'_, L> {
    /// Adds new paths. If any may start inside a dielectric, they are held for [`Self::launch`].
    #[inline(always)]
    pub fn start(&mut self, chosen: Mask<L>, path: Path<L>, may_be_immersed: bool) {
        if may_be_immersed {
            // The ray's own line, from outside the scene up to its origin, crosses into exactly
            // the media that the ray will go on to leave.
            let leg =
                Leg { near: f32::NEG_INFINITY.into(), far: f32::MIN_POSITIVE.into(), ..path.leg };
            self.starting.push(chosen, Path { leg, ..path });
        } else {
            self.paths.push(chosen, path);
        }
    }

    /// Finds the media of the paths that were held, and sets them going.
    pub fn launch(&mut self) {
        while !self.starting.is_empty() {
            std::mem::swap(&mut self.paths, &mut self.starting);
            self.cast_paths(Query::Closest);
            std::mem::swap(&mut self.paths, &mut self.starting);
            kernel!(L, self.enter_media());
        }
    }

    #[inline(always)]
    fn enter_media(&mut self) {
        let (world, mut at) = (self.world, 0);
        self.starting.filter_map(
            0,
            inlined!(|live, mut path: Path<L>| {
                let (hit, distance, crossing) = self.tracer.hits::<L>(at);
                at += L::WIDTH;
                let mut ready = Path { leg: Leg::new(path.leg.origin, path.leg.direction), ..path };
                if let Flow::FromCamera { .. } = self.flow {
                    ready.scale = world.media.get(path.media.winner).ior.squared();
                }
                self.paths.push(live & !hit, ready);
                let medium = world.surface(world.primitives.tag(crossing >> 1).member()).medium;
                let (crossed, _) = path.media.cross(&world.media, medium, !crossing.has(1));
                path.media = medium.gt(0).select(crossed, path.media);
                (
                    live & hit,
                    Path { leg: Leg { near: distance, after: crossing, ..path.leg }, ..path },
                )
            }),
        );
    }
}

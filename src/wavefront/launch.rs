//! Starting paths in the right media, for a camera or a light that may be inside a dielectric.

use super::{Path, PathObserver, RaySegment, Wave};
use crate::accel::Query;
use crate::simd::{Lanes, Mask, Record, inlined, kernel};

impl<L: Lanes, P: Record<L>> Wave<'_, L, P> {
    /// Adds new paths. If any may start inside a dielectric, they are held for [`Self::launch`].
    #[inline(always)]
    pub fn start(&mut self, chosen: Mask<L>, path: Path<L, P>, may_be_immersed: bool) {
        if may_be_immersed {
            // The ray's own line, from outside the scene up to its origin, crosses into exactly
            // the media that the ray will go on to leave.
            let ray = RaySegment {
                near: f32::NEG_INFINITY.into(),
                far: f32::MIN_POSITIVE.into(),
                ..path.ray
            };
            self.starting.push(chosen, Path { ray, ..path });
        } else {
            self.paths.push(chosen, path);
        }
    }

    /// Finds the media of the paths that were held, and sets them going. `ready` may amend
    /// each once its media are known.
    pub fn launch(
        &mut self,
        ready: impl Fn(&mut Path<L, P>),
        observer: &mut impl PathObserver<L, P>,
    ) {
        while !self.starting.is_empty() {
            std::mem::swap(&mut self.paths, &mut self.starting);
            self.intersect(Query::Closest);
            std::mem::swap(&mut self.paths, &mut self.starting);
            kernel!(L, self.enter_media(&ready, observer));
        }
    }

    #[inline(always)]
    fn enter_media(
        &mut self,
        ready: &impl Fn(&mut Path<L, P>),
        observer: &mut impl PathObserver<L, P>,
    ) {
        let (world, mut at) = (self.world, 0);
        self.starting.filter_map(
            0,
            inlined!(|live, mut path: Path<L, P>| {
                let (hit, distance, crossing) = self.batch.hits::<L>(at);
                at += L::WIDTH;
                let mut started =
                    Path { ray: RaySegment::new(path.ray.origin, path.ray.direction), ..path };
                ready(&mut started);
                self.paths.push(live & !hit, started);
                observer.immersed(live & hit, crossing);

                let medium =
                    world.surface(world.primitives.tag(crossing.primitive()).object()).medium;
                let (crossed, _) = path.media.cross(&world.media, medium, crossing.entering());
                path.media = medium.gt(0).select(crossed, path.media);
                (
                    live & hit,
                    Path {
                        ray: RaySegment { near: distance, after: crossing, ..path.ray },
                        ..path
                    },
                )
            }),
        );
    }
}

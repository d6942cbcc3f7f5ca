//! Shadow rays: following them through false hits and absorbing media to the light.

use super::{Cast, JournalEntry, Path, Wave};
use crate::accel::Query;
use crate::film::SampleBuffer;
use crate::math::Rgb;
use crate::simd::{Float, Int, Lanes, inlined, kernel, record};
use crate::world::{Shading, World};

record! {
    /// Where the light that a camera path finds goes.
    pub struct Delivery<L> {
        /// The path's place in the [`SampleBuffer`].
        pub slot: Int<L>,
        /// The factor on all its light: the squared index of refraction at the camera, times the
        /// importance of its pixel in a pilot render.
        pub scale: Float<L>,
    }
}

impl<L: Lanes> Delivery<L> {
    /// What the camera makes of unit radiance where a path is now.
    #[inline(always)]
    pub fn weight<P>(&self, world: &World, path: &Path<L, P>) -> Rgb<L> {
        world.media.tint(self.transmittance(world, path), path.wavelength)
    }

    /// The same, but for the colour of the path's wavelength. Radiance goes with the square of the
    /// index, and over a whole path all the ratios cancel but the first and the last.
    #[inline(always)]
    pub fn transmittance<P>(&self, world: &World, path: &Path<L, P>) -> Rgb<L> {
        path.throughput * (self.scale / path.ior(world).squared())
    }
}

/// Shadow rays, whose throughput is all the light that they would bring.
pub type ShadowWave<'a, L> = Wave<'a, L, Delivery<L>>;

impl<L: Lanes> ShadowWave<'_, L> {
    /// Adds the light of each shadow ray that meets no true hit.
    pub fn deliver(
        &mut self,
        samples: &mut SampleBuffer,
        mut journal: Option<&mut Vec<JournalEntry>>,
    ) {
        let query = self.world.shadow_query();
        while !self.paths.is_empty() {
            self.intersect(query);
            if let Some(journal) = &mut journal {
                self.record(Cast::Shadow, inlined!(|delivery| delivery.slot), journal);
            }
            self.classify(Cast::Shadow, &mut ());
            if query == Query::Any {
                self.surfaces.clear();
            }
            self.cross_interfaces(Cast::Shadow, &mut ());
            kernel!(L, {
                for at in self.escaped.groups::<L>() {
                    let (live, hit) = self.hits.get(&self.escaped, at);
                    let delivery = hit.path.payload;
                    samples.add(live, delivery.slot, delivery.weight(self.world, &hit.path));
                }
            });
        }
    }

    /// Adds the light of each ray that meets nothing opaque. Dielectrics neither stop nor dim it.
    pub fn deliver_past_dielectrics(&mut self, samples: &mut SampleBuffer) {
        let world = self.world;
        while !self.paths.is_empty() {
            self.intersect(Query::Closest);
            let mut at = 0;
            kernel!(L, {
                self.paths.filter_map(
                    0,
                    inlined!(|live, mut path: Path<L, Delivery<L>>| {
                        let (found, distance, crossing) = self.batch.hits::<L>(at);
                        at += L::WIDTH;
                        samples.add(
                            live & !found,
                            path.payload.slot,
                            path.payload.weight(world, &path),
                        );
                        let surface =
                            world.surface(world.primitives.tag(crossing.primitive()).object());
                        let is_clear =
                            surface.medium.gt(0) | surface.shading.eq(Shading::Thin as u32);
                        (path.ray.near, path.ray.after) = (distance, crossing);
                        (live & found & is_clear, path)
                    }),
                );
            });
        }
    }
}

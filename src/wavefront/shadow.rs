//! Light sampling: making shadow rays, and following them through false hits to the light.

use super::{Arrival, Cast, Flow, History, Leg, Meeting, Path, Wave};
use crate::optics::Bsdf;
use crate::sampling::{Draw, warp};
use crate::simd::{Float, Int, Lanes, Mask, kernel};

impl Flow<'_> {
    /// The share of a light that a path with this history takes. Photons bring the rest.
    #[inline(always)]
    pub(super) fn own_share<L: Lanes>(&self, source: Int<L>, history: Int<L>) -> Float<L> {
        let &Self::FromCamera { by_photons: by_photons @ [_, ..], own_glints } = self else {
            return 1.0.into();
        };
        let brought =
            history.has(History::FOCUSED).select(history & source.look_up(by_photons), 0.into());
        let unless_caustic = brought.has(History::GLINTED).select(own_glints.into(), 1.0.into());
        brought.has(History::ANCHORED).select(0.0.into(), unless_caustic)
    }
}

impl<L: Lanes> Wave<'_, L> {
    /// Queues a shadow ray whose throughput is all the light that it would bring. `history` is
    /// what the path would have on reaching the light.
    pub(super) fn sample_light(
        &mut self,
        meeting: &Meeting<L>,
        bsdf: &impl Bsdf<L>,
        live: Mask<L>,
        history: Int<L>,
    ) {
        kernel!(L, {
            if self.world.lights.count() == 0 {
                return;
            }
            let Path { sampler, bounces, throughput, .. } = meeting.path;
            let numbers =
                (sampler.number(bounces, Draw::Light), sampler.pair(bounces, Draw::PlaceOnLight));
            let light = self.world.illuminate(meeting.spot.point, numbers, live);
            let response = bsdf.respond(light.direction);
            let share =
                light.sharp.select(1.0.into(), warp::share(light.density, response.density))
                    * self.flow.own_share(light.source, history);
            let throughput = throughput * response.value * light.radiance * (share / light.density);
            let counts = live & light.density.gt(0.0) & throughput.largest().gt(0.0);

            let across = light.direction.dot(bsdf.side().geometric).lt(0.0);
            let path = meeting.onward(light.direction, across);
            let shortened = (path.leg.origin - meeting.spot.point).length();
            let leg = Leg { far: light.distance - shortened, ..path.leg };
            self.shadows.push(counts, Path { leg, throughput, ..path });
        })
    }

    /// Adds the light of each shadow ray that meets no true hit.
    pub fn cast_shadows(&mut self) {
        std::mem::swap(&mut self.paths, &mut self.shadows);
        while !self.paths.is_empty() {
            self.intersect(Cast::Shadow);
            self.sort(Cast::Shadow);
            if self.world.media.is_empty() {
                self.surfaces.clear();
            }
            self.cross(Cast::Shadow);
            kernel!(L, {
                for at in self.escaped.groups::<L>() {
                    let (live, Arrival { path, .. }) = self.arrivals.get(&self.escaped, at);
                    self.samples.add(live, path.slot, path.weight(self.world));
                }
            });
        }
        std::mem::swap(&mut self.paths, &mut self.shadows);
    }
}

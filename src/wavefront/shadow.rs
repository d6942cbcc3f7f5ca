//! Light sampling: making shadow rays, and following them through false hits to the light.

use super::{Cast, Flow, Leg, Meeting, Path, Wave};
use crate::optics::Bsdf;
use crate::sampling::{Draw, warp};
use crate::simd::{Int, Lanes, Mask, inlined};

impl Flow<'_> {
    /// Whether photons bring the caustics of a light, so that camera paths must not.
    #[inline(always)]
    pub(super) fn has_photons_of<L: Lanes>(&self, source: Int<L>) -> Mask<L> {
        match self {
            Self::FromCamera { by_photons } if !by_photons.is_empty() => {
                source.look_up(by_photons).eq(1)
            }
            _ => Mask::splat(false),
        }
    }
}

impl<L: Lanes> Wave<'_, L> {
    /// Queues a shadow ray whose throughput is all the light that it would bring.
    #[inline(always)]
    pub(super) fn sample_light(
        &mut self,
        meeting: &Meeting<L>,
        bsdf: &impl Bsdf<L>,
        live: Mask<L>,
        in_caustic: Mask<L>,
    ) {
        if self.world.lights.count() == 0 {
            return;
        }
        let Path { sampler, bounces, throughput, .. } = meeting.path;
        let numbers =
            (sampler.number(bounces, Draw::Light), sampler.pair(bounces, Draw::PlaceOnLight));
        let light = self.world.illuminate(meeting.spot.point, numbers, live);
        let response = bsdf.respond(light.direction);
        let share = light.sharp.select(1.0.into(), warp::share(light.density, response.density));
        let throughput = throughput * response.value * light.radiance * (share / light.density);
        let counts = light.density.gt(0.0) & throughput.largest().gt(0.0);
        let counts = live & counts & !(in_caustic & self.flow.has_photons_of(light.source));

        let across = light.direction.dot(bsdf.side().geometric).lt(0.0);
        let path = meeting.onward(light.direction, across);
        let shortened = (path.leg.origin - meeting.spot.point).length();
        let leg = Leg { far: light.distance - shortened, ..path.leg };
        self.shadows.push(counts, Path { leg, throughput, ..path });
    }

    /// Adds the light of each shadow ray that meets no true hit.
    pub fn cast_shadows(&mut self) {
        std::mem::swap(&mut self.paths, &mut self.shadows);
        while !self.paths.is_empty() {
            self.escaped.clear();
            self.intersect(Cast::Shadow);
            self.sort(Cast::Shadow);
            if self.world.media.is_empty() {
                self.surfaces.clear();
            }
            self.cross(Cast::Shadow);
            L::enabled(inlined!(|| {
                for at in self.escaped.places() {
                    let (live, escape) = self.escaped.get(at);
                    self.ledger.add(live, escape.slot, escape.weight);
                }
            }));
        }
        std::mem::swap(&mut self.paths, &mut self.shadows);
    }
}

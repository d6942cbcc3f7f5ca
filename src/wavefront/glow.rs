//! The light that camera paths run into: emitters, suns and the sky.

use super::{Arrival, History, Wave};
use crate::math::Rgb;
use crate::sampling::warp;
use crate::simd::{Float, Int, Lanes, kernel};
use crate::world::Shading;

/// The share of a light that goes to a path which ran into it, the rest being light sampling's.
#[inline(always)]
fn share<L: Lanes>(path_density: Float<L>, light_density: Float<L>) -> Float<L> {
    path_density.gt(0.0).select(warp::share(path_density, light_density), 1.0.into())
}

impl<L: Lanes> Wave<'_, L> {
    pub fn collect_light(&mut self) {
        if self.world.lights.count() > 0 {
            self.collect_from_afar();
            self.collect_from_emitters();
        }
    }

    fn collect_from_afar(&mut self) {
        kernel!(L, {
            for at in self.escaped.groups::<L>() {
                let (live, Arrival { path, .. }) = self.arrivals.get(&self.escaped, at);
                let mut light = Rgb::from(0.0);
                for number in 0..self.world.lights.distant {
                    let (radiance, density) = self.world.distant_light(number, path.leg.direction);
                    let own = self.flow.own_share(Int::splat(number as u32), path.history);
                    light = radiance.mul_add(share(path.density, density) * own, light);
                }
                let light = light * path.weight(self.world);
                self.samples.add(live, path.slot, light);
                self.samples.guide(
                    live & !path.history.has(History::GUIDED),
                    path.slot,
                    light,
                    0.0.into(),
                );
            }
        })
    }

    fn collect_from_emitters(&mut self) {
        kernel!(L, {
            let world = self.world;
            let emitting = &self.shaded[Shading::Emissive as usize];
            for at in emitting.groups::<L>() {
                let (live, meeting) = self.meetings.get(emitting, at);
                let (path, number) = (meeting.path, world.surface(meeting.spot.member).source);
                let own = self.flow.own_share(number, path.history);
                let shines = live & meeting.from_front & !number.lt(0) & own.gt(0.0);
                let source = world.lights.source(number);
                let density = world.density_of_emitter(&source, path.leg.origin, &meeting.spot);
                let light =
                    source.radiance * path.weight(world) * (share(path.density, density) * own);
                self.samples.add(shines, path.slot, light);
                self.samples.guide(
                    shines & !path.history.has(History::GUIDED),
                    path.slot,
                    light,
                    meeting.spot.outward,
                );
            }
        })
    }
}

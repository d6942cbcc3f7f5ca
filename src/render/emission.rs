//! The light that camera paths run into: emitters, suns, the environment and the clouds' table.

use super::transport::{CameraState, CameraTransport};
use crate::math::Rgb;
use crate::sampling::power_heuristic;
use crate::simd::{Float, Int, Lanes, inlined, kernel};
use crate::wavefront::{Path, PathHit, Wave};
use crate::world::Shading;

/// The MIS weight of a path that ran into a light, against next-event estimation.
#[inline(always)]
fn mis_weight<L: Lanes>(path_pdf: Float<L>, light_pdf: Float<L>) -> Float<L> {
    path_pdf.gt(0.0).select(power_heuristic(path_pdf, light_pdf), 1.0.into())
}

impl<L: Lanes> CameraTransport<'_, L> {
    pub fn add_emission(&mut self, wave: &Wave<L, CameraState<L>>) {
        if self.world.lights.count() > 0 {
            self.add_distant_lights(wave);
            self.add_area_lights(wave);
        }
    }

    fn add_distant_lights(&mut self, wave: &Wave<L, CameraState<L>>) {
        kernel!(L, {
            for at in wave.escaped.groups::<L>() {
                let (live, PathHit { path, .. }) = wave.hits.get(&wave.escaped, at);
                let (state, mut light) = (path.payload, Rgb::from(0.0));
                for number in 0..self.world.lights.distant {
                    let (radiance, pdf) = self.world.distant_light(number, path.ray.direction);
                    let own = self.photons.own_share(Int::splat(number as u32), state.history);
                    light = radiance.mul_add(mis_weight(state.pdf, pdf) * own, light);
                }
                let light = light * state.delivery.weight(self.world, &path);
                self.samples.add(live, state.delivery.slot, light);
                self.samples.guide(
                    live & state.lacks_guides(),
                    state.delivery.slot,
                    light,
                    0.0.into(),
                );
            }
        })
    }

    fn add_area_lights(&mut self, wave: &Wave<L, CameraState<L>>) {
        kernel!(L, {
            let (world, emitting) = (self.world, &wave.shaded[Shading::Emissive as usize]);
            for at in emitting.groups::<L>() {
                let (live, interaction) = wave.interactions.get(emitting, at);
                let (path, number) =
                    (interaction.path, world.surface(interaction.at.object).emitter);
                let state = path.payload;
                let own = self.photons.own_share(number, state.history);
                let shines = live & interaction.from_front & !number.lt(0) & own.gt(0.0);
                let emitter = world.lights.emitter(number);
                let pdf = world.emitter_pdf(&emitter, path.ray.origin, &interaction.at);
                let light = emitter.radiance
                    * state.delivery.weight(world, &path)
                    * (mis_weight(state.pdf, pdf) * own);
                self.samples.add(shines, state.delivery.slot, light);
                self.samples.guide(
                    shines & state.lacks_guides(),
                    state.delivery.slot,
                    light,
                    interaction.at.outward,
                );
            }
        })
    }

    /// Gives the paths at bubbles the table's share of their light, and ends those that get all.
    pub fn add_cloud_light(&mut self, wave: &mut Wave<L, CameraState<L>>) {
        if !self.photons.has_table() {
            return;
        }
        kernel!(L, {
            wave.hits.filter_map(
                &mut wave.bubbles,
                0,
                inlined!(|live, hit: PathHit<L, CameraState<L>>| {
                    let PathHit { path, distance, crossing } = hit;
                    let mut seen =
                        PathHit { path: path.carrying(path.payload.history), distance, crossing };
                    let goes_on = self.photons.light_bubble(
                        self.world,
                        (&mut seen, path.payload.delivery),
                        live,
                        &mut self.samples,
                    );
                    let mut payload = path.payload;
                    payload.history = seen.path.payload;
                    (
                        goes_on,
                        PathHit {
                            path: Path { throughput: seen.path.throughput, payload, ..path },
                            ..hit
                        },
                    )
                }),
            );
        });
    }
}

//! The light that camera paths run into: emitters, suns and the environment.

use super::transport::{CameraPath, CameraState, CameraTransport};
use crate::math::Rgb;
use crate::photons::LightRay;
use crate::sampling::power_heuristic;
use crate::simd::{Float, Int, Lanes, Mask, Record, kernel};
use crate::wavefront::{PathHit, Wave};
use crate::world::{EmitterKind, Shading, SurfacePoint};

/// The MIS weight of a path that ran into a light, against next-event estimation.
#[inline(always)]
fn mis_weight<L: Lanes>(path_pdf: Float<L>, light_pdf: Float<L>) -> Float<L> {
    path_pdf.gt(0.0).select(power_heuristic(path_pdf, light_pdf), 1.0.into())
}

impl<L: Lanes> CameraTransport<'_, L> {
    pub fn add_emission(&mut self, wave: &Wave<L, CameraState<L>>) {
        if self.world.lights.count() > 0 {
            self.add_distant_lights(wave);
            self.add_area_lights(wave, Shading::Emissive);
        }
        if self.world.has_glow && self.world.lights.count() > 0 {
            let opaque = Shading::ALL.into_iter().filter(|shading| shading.is_opaque());
            opaque.for_each(|shading| self.add_area_lights(wave, shading));
        }
    }

    fn add_distant_lights(&mut self, wave: &Wave<L, CameraState<L>>) {
        kernel!(L, {
            for at in wave.escaped.groups::<L>() {
                let (live, PathHit { path, .. }) = wave.hits.get(&wave.escaped, at);
                let (state, mut light) = (path.payload, Rgb::from(0.0));
                let replaced =
                    state.sees_through() & Mask::splat(self.world.compositing.hides_sky());
                for number in 0..self.world.lights.distant {
                    let (radiance, pdf, own) = self.distant_light(number, &path, live);
                    // A background takes the place of the sky, and of a sun that is seen directly.
                    let is_sky =
                        self.world.lights.emitter_row::<L>(number).is(EmitterKind::Environment);
                    let share = (replaced & (is_sky | path.bounces.eq(0)))
                        .select(0.0.into(), mis_weight(state.pdf, pdf) * own);
                    light = radiance.mul_add(share, light);
                }
                let light = light * state.delivery.weight(self.world, &path);
                self.samples.add(live, state.delivery.slot, light);
                self.samples.guide(
                    live & state.lacks_guides() & !replaced,
                    state.delivery.slot,
                    light,
                    0.0.into(),
                );
            }
        })
    }

    /// The radiance of a distant light along a path that has escaped, the pdf with which light
    /// sampling finds it, and the share of it that photons leave to the path.
    #[inline(always)]
    fn distant_light(
        &self,
        number: usize,
        path: &CameraPath<L>,
        live: Mask<L>,
    ) -> (Rgb<L>, Float<L>, Float<L>) {
        let (radiance, pdf) = self.world.distant_light(number, path.ray.direction);
        let ray = LightRay {
            light: Int::splat(number as u32),
            point: path.ray.origin,
            direction: -path.ray.direction,
            ..LightRay::zeroed()
        };
        let direction_pdf = pdf / self.world.lights.emitter_row(number).probability;
        (
            radiance,
            pdf,
            self.left_by_photons(path, (ray, direction_pdf), live & radiance.largest().gt(0.0)),
        )
    }

    /// The share of the sky that an escaped path would bring, and so of a background in its place.
    #[inline(always)]
    pub fn share_of_sky(&self, path: &CameraPath<L>, live: Mask<L>) -> Float<L> {
        match self.world.lights.number_of(EmitterKind::Environment) {
            Some(number) => self.distant_light(number, path, live).2,
            None => 1.0.into(),
        }
    }

    fn add_area_lights(&mut self, wave: &Wave<L, CameraState<L>>, shading: Shading) {
        kernel!(L, {
            let (world, emitting) = (self.world, &wave.shaded[shading as usize]);
            for at in emitting.groups::<L>() {
                let (live, interaction) = wave.interactions.get(emitting, at);
                let (path, number) =
                    (interaction.path, world.surface(interaction.at.object).emitter);
                let state = path.payload;
                let shines = live & interaction.from_front & !number.lt(0);
                let SurfacePoint { point, primitive, outward: normal, .. } = interaction.at;
                let ray = LightRay {
                    light: number,
                    point,
                    direction: -path.ray.direction,
                    primitive,
                    normal,
                };
                let own = self.left_by_photons(&path, (ray, 0.0.into()), shines);
                let emitter = world.lights.emitter(number);
                let pdf = world.emitter_pdf(&emitter, path.ray.origin, &interaction.at);
                let light = emitter.radiance
                    * world.material_table.emission(&interaction.at)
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

    /// The share of a light that photons leave to a path which has run into it.
    #[inline(always)]
    fn left_by_photons(
        &self,
        path: &CameraPath<L>,
        (ray, direction_pdf): (LightRay<L>, Float<L>),
        live: Mask<L>,
    ) -> Float<L> {
        let Some(photons) = self.photons.as_ref().filter(|_| live.any()) else { return 1.0.into() };
        let weights = photons.state(path.payload.delivery.slot, 0.0.into()).weights;
        let emitted = (
            &ray,
            ray.extent(self.world, direction_pdf),
            self.world.media.get(path.media.winner).ior,
        );
        photons.left_to_paths(&weights, emitted, (path.ray.origin, path.payload.pdf), live)
    }
}

//! Next-event estimation (NEE): sampling a light from a vertex, weighed by MIS against the BSDF and
//! the photons.

use super::terminator::eval_past_terminator;
use super::transport::{CameraPath, CameraTransport, CameraVertex};
use crate::math::Vector;
use crate::optics::Bsdf;
use crate::photons::{LightRay, MisState};
use crate::sampling::Dimension;
use crate::simd::{Lanes, Mask, kernel};
use crate::wavefront::{Path, RaySegment, Vertex};
use crate::world::{EmitterKind, LightSample, Receiver, World};

/// A sample of the lights for a path's vertex. There must be a light.
#[inline(always)]
pub(super) fn draw_light<L: Lanes>(
    world: &World,
    path: &CameraPath<L>,
    receiver: Receiver<L>,
    live: Mask<L>,
) -> LightSample<L> {
    let Path { sampler, bounces, .. } = *path;
    let spare = sampler.pair(bounces, Dimension::Light);
    let numbers = (sampler.pair(bounces, Dimension::LightPosition), spare);
    world.sample_light(receiver, numbers, live)
}

impl<L: Lanes> CameraTransport<'_, L> {
    /// Next-event estimation, for a path that arrives with this throughput.
    pub(super) fn sample_light<B: Bsdf<L>>(
        &mut self,
        vertex: &CameraVertex<L, B>,
        throughput: Vector<L>,
        mis: Option<&MisState<L>>,
    ) {
        if self.world.lights.count() == 0 {
            return;
        }
        kernel!(L, {
            let (Vertex { interaction, bsdf, live, .. }, world) = (*vertex, self.world);
            let (payload, from) = (interaction.path.payload, interaction.at.point);
            let normal =
                if vertex.shading.is_opaque() { bsdf.geometry().shading } else { 0.0.into() };
            let light =
                draw_light(world, &interaction.path, Receiver { point: from, normal }, live);
            let (eval, lift) = eval_past_terminator(world, vertex, &light);
            let mut throughput = throughput * eval.value * light.weighed_against(eval.pdf);
            let mut counts = live & light.pdf.gt(0.0) & throughput.largest().gt(0.0);

            let below = light.direction.dot(bsdf.geometry().geometric).lt(0.0);
            if world.compositing.hides_sky() {
                let is_sky = world.lights.emitter(light.emitter).is(EmitterKind::Environment);
                let transmitted = below & Mask::splat(!vertex.shading.is_opaque());
                let sees_through =
                    payload.sees_through() & self.shows_through(interaction.at.object, transmitted);
                counts = counts & !(is_sky & sees_through);
            }
            let path = interaction.spawn(light.direction, below & lift.length_squared().eq(0.0));
            counts = counts & world.volume(path.media.winner).is_open;
            if !counts.any() {
                return;
            }
            if let Some((photons, mis)) = self.photons.as_ref().zip(mis) {
                let weights = photons.scattered(mis, vertex, (light.direction, eval.pdf)).weights;
                let point = light
                    .distance
                    .is_finite()
                    .select(light.direction.mul_add(light.distance, from), from);
                let ray = LightRay {
                    light: light.emitter,
                    point,
                    direction: -light.direction,
                    primitive: light.primitive,
                    normal: light.normal,
                };
                let direction_pdf = light.is_delta.select(
                    0.0.into(),
                    light.pdf / world.lights.emitter(light.emitter).probability,
                );
                let emitted = (
                    &ray,
                    ray.extent(world, direction_pdf),
                    world.media.get(path.media.winner).ior,
                );
                throughput = throughput
                    * photons.left_to_paths(
                        &weights,
                        emitted,
                        (from, eval.pdf),
                        counts & eval.pdf.gt(0.0),
                    );
            }
            let origin = path.ray.origin + lift;
            let ray =
                RaySegment { origin, far: light.distance - (origin - from).length(), ..path.ray };
            self.shadows
                .paths
                .push(counts, Path { ray, throughput, ..path.carrying(payload.delivery) });
        })
    }
}

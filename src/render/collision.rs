//! What a camera path does at a collision in a cloudy medium.

use super::next_event::draw_light;
use super::transport::{CameraState, CameraTransport};
use crate::simd::{Lanes, Mask, kernel};
use crate::wavefront::{Collision, Path, RaySegment, VolumeTransport};
use crate::world::Receiver;

impl<L: Lanes> VolumeTransport<L> for CameraTransport<'_, L> {
    fn merges_in_media(&self) -> bool {
        self.photons.as_ref().is_some_and(|photons| photons.lighting.caustics.is_some())
    }

    fn collide(
        &mut self,
        collision: &Collision<L, CameraState<L>>,
        live: Mask<L>,
    ) -> CameraState<L> {
        kernel!(L, {
            let (world, Collision { path, direction, lighting, .. }) = (self.world, *collision);
            let (state, medium) = (path.payload, path.media.winner);
            let turbidity = world.media.turbidity(medium);
            let pdf = turbidity.phase(path.ray.direction, direction);
            // The denoiser is shown the medium's own colour, and not the one that the walk drew.
            let albedo = turbidity.scattering / world.media.extinction(medium);
            self.samples.guide(
                live & state.lacks_guides(),
                state.delivery.slot,
                albedo,
                0.0.into(),
            );

            let (lit, path) =
                (live & lighting.gt(0.0), Path { throughput: path.throughput * lighting, ..path });
            let is_open = lit & world.volume(medium).is_open;
            if is_open.any() && world.lights.count() > 0 {
                let receiver = Receiver { point: path.ray.origin, normal: 0.0.into() };
                let light = draw_light(world, &path, receiver, is_open);
                let phase = turbidity.phase(path.ray.direction, light.direction);
                let throughput = path.throughput * light.weighed_against(phase) * phase;
                let ray = RaySegment {
                    far: light.distance,
                    ..RaySegment::new(path.ray.origin, light.direction)
                };
                let counts = is_open & light.pdf.gt(0.0) & throughput.largest().gt(0.0);
                self.shadows
                    .paths
                    .push(counts, Path { ray, throughput, ..path.carrying(state.delivery) });
            }
            if let Some(photons) = &mut self.photons {
                if let Some((found, merge)) = photons.merge_beam(&path, state.delivery.scale, lit) {
                    self.merges.paths.push(found, merge.carrying(state.delivery));
                }
                photons.log.rough_vertices += lit.count();
                photons.collided(&path, (state.delivery.slot, pdf), live);
            }
            state.collided(pdf)
        })
    }
}

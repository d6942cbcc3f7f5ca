//! The steps of a camera vertex that are taken only if there are photons.

use super::transport::{CameraPath, CameraTransport, CameraVertex};
use crate::accel::PrimitiveId;
use crate::math::Vector;
use crate::optics::Bsdf;
use crate::photons::MisState;
use crate::photons::learning::Visit;
use crate::simd::{Float, Int, Lanes, Mask, Record, kernel};
use crate::wavefront::{Delivery, Path};

impl<L: Lanes> CameraTransport<'_, L> {
    /// Lights a rough vertex by next-event estimation and by a merge. Returns the MIS state of the
    /// path that goes `onward`.
    pub(super) fn light_with_photons<B: Bsdf<L>>(
        &mut self,
        vertex: &CameraVertex<L, B>,
        (mis, factor): (MisState<L>, Float<L>),
        onward: &CameraPath<L>,
    ) -> MisState<L> {
        kernel!(L, {
            let (state, throughput) =
                (vertex.interaction.path.payload, vertex.interaction.path.throughput * factor);
            self.sample_light(vertex, throughput, Some(&mis));
            let Some(photons) = &mut self.photons else { return mis };
            let importance = (throughput * state.delivery.scale, !state.is_blurred());
            if let Some((found, path)) = photons.merge(&mis, vertex, importance) {
                let path = Path { throughput: throughput * path.throughput, ..path };
                self.merges.paths.push(found, path.carrying(state.delivery));
            }
            photons.log.rough_vertices += vertex.live.count();
            let pdf = onward.payload.pdf;
            pdf.gt(0.0).select(photons.scattered(&mis, vertex, (onward.ray.direction, pdf)), mis)
        })
    }

    /// Brings the MIS states of the `live` paths up to a vertex, and reads the cache for those that
    /// enter a sphere there. Returns the MIS states, and the factor on the paths' throughput.
    pub(super) fn arrive(
        &mut self,
        path: &CameraPath<L>,
        (point, primitive): (Vector<L>, PrimitiveId<L>),
        [live, enters]: [Mask<L>; 2],
        is_polished: bool,
    ) -> (MisState<L>, Float<L>) {
        kernel!(L, {
            let Some(photons) = &mut self.photons else { return (MisState::zeroed(), 1.0.into()) };
            let Delivery { slot, scale } = path.payload.delivery;
            let mut mis = photons.state(slot, (point - path.ray.origin).length());
            if photons.lighting.is_survey() {
                let object = self.world.primitives.tag(primitive).object().to_array();
                let importance = path.throughput.mean().to_array();
                let visit = |lane: usize| Visit {
                    object: object[lane],
                    point: point.lane(lane),
                    importance: importance[lane],
                };
                photons.log.visits.extend(live.lanes().map(visit));
            }
            if enters.any()
                && let Some((light, factor)) = photons.enter_sphere(
                    &mut mis,
                    (path, scale),
                    (primitive, enters),
                    (is_polished, path.payload.is_diffused()),
                )
            {
                self.samples.add(enters & light.largest().gt(0.0), slot, light);
                return (mis, factor);
            }
            (mis, 1.0.into())
        })
    }

    /// Keeps the MIS states of the `live` paths, some of which leave a sphere.
    pub(super) fn depart(
        &mut self,
        mut mis: MisState<L>,
        slot: Int<L>,
        sphere: PrimitiveId<L>,
        [live, leaves]: [Mask<L>; 2],
    ) {
        kernel!(L, {
            let Some(photons) = &mut self.photons else { return };
            if leaves.any() {
                mis = leaves
                    .select(mis.past_sphere(self.world.primitives.sphere(sphere).radius), mis);
            }
            photons.store(live, slot, mis);
        })
    }
}

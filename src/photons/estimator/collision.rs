//! Lighting a collision in a cloudy medium by a [beam](crate::photons::beams) that passes near it.

use super::merge::toward;
use super::{Estimator, MisState, WIDEST_SPREAD};
use crate::photons::beams::PhotonBeam;
use crate::photons::mis::{Lobe, Weights};
use crate::photons::tree::{Discs, Found};
use crate::sampling::Dimension;
use crate::simd::{Float, Int, Lanes, Mask, Record, kernel};
use crate::wavefront::Path;
use std::f32::consts::PI;

impl Estimator<'_> {
    /// Merges a path that has collided with the beams around it. Returns a shadow ray with the
    /// light. `scale` is as in [`Delivery`](crate::wavefront::Delivery).
    pub fn merge_beam<L: Lanes, P: Record<L>>(
        &mut self,
        path: &Path<L, P>,
        scale: Float<L>,
        lanes: Mask<L>,
    ) -> Option<(Mask<L>, Path<L, P>)> {
        let caustics = self.lighting.caustics.filter(|it| !it.beams.is_empty() && lanes.any())?;
        kernel!(L, {
            let (world, point, medium) = (self.world, path.ray.origin, path.media.winner);
            let radius = caustics.radius.in_medium(world, point, medium);
            let numbers = path.sampler.pair(path.bounces, Dimension::Merge);
            let balls =
                Discs { centre: point, normal: 0.0.into(), radius, is_coarse: Mask::splat(false) };
            let Found::<L, PhotonBeam<L>> { photon: beam, factor, share } =
                self.search.pick(&caustics.beams, (&balls, lanes), numbers)?;

            let (depth, photon) = (beam.depth_of(point), beam.photon);
            let phase =
                world.media.turbidity(medium).phase(path.ray.direction, photon.toward_light);
            let weight = Weights::zeroed().of_merge(
                Lobe::new(phase, 1.0.into(), path.ior(world)),
                caustics.radius.area_in_medium(world, point, medium),
                photon.weights,
            );
            // Epanechnikov's kernel has mean 2/5 over a ball.
            let kernel = factor * (15.0 / (8.0 * PI)) / (radius.squared() * radius);
            let arriving = photon.power * (world.media.extinction(medium) * depth.max(0.0)).decay();
            let unweighted = path.throughput * arriving * (phase * kernel);
            let found = factor.gt(0.0)
                & beam.medium.eq(medium)
                & depth.ge(0.0)
                & depth.lt(beam.length)
                & (unweighted.largest() * weight).gt(0.0);
            self.log_merges(
                &photon,
                ((unweighted * scale).mean(), weight, share),
                [found, Mask::splat(false)],
            );

            let on_beam = photon.toward_light.mul_add(photon.distance - depth, photon.point);
            Some(toward(on_beam, Path { throughput: unweighted * weight, ..*path }, found))
        })
    }

    /// Begins the MIS state of a path anew as it leaves a collision, in a direction that has this
    /// pdf. No photon collides, so none competes with it at any earlier vertex.
    pub fn collided<L: Lanes, P>(
        &mut self,
        path: &Path<L, P>,
        (slot, pdf): (Int<L>, Float<L>),
        live: Mask<L>,
    ) {
        kernel!(L, {
            let (point, mut weights) = (path.ray.origin, Weights::zeroed());
            if let Some(caustics) = self.lighting.caustics {
                let area = caustics.radius.area_in_medium(self.world, point, path.media.winner);
                weights = weights.after(Lobe::new(pdf, 1.0.into(), path.ior(self.world)), area);
            }
            let width = self.state(slot, 0.0.into()).width.max(self.lighting.pixel.at(point));
            let spread = WIDEST_SPREAD.max(self.lighting.pixel.spread).into();
            self.store(live, slot, MisState { width, spread, weights });
        })
    }
}

//! Vertex merging (Georgiev et al. 2012): lighting a camera vertex by a caustic photon near it.

use super::{Estimator, MisState};
use crate::math::{Rgb, Vector};
use crate::optics::Bsdf;
use crate::photons::learning::Merge;
use crate::photons::tree::{Discs, Found, Photon};
use crate::sampling::Dimension;
use crate::simd::{Float, Lanes, Mask, Record, kernel};
use crate::wavefront::{Path, RaySegment, Vertex};
use std::f32::consts::PI;

impl Estimator<'_> {
    /// Merges a vertex with the photons around it. Returns a shadow ray whose throughput is the
    /// factor on the path's. It ends just up the photon's own way, so no light leaks through an
    /// opaque wall.
    ///
    /// `importance` is the path's throughput to its pixel, and `is_primary` says that the samples
    /// of that pixel all come here.
    pub fn merge<L: Lanes, P: Record<L>, B: Bsdf<L>>(
        &mut self,
        mis: &MisState<L>,
        vertex: &Vertex<L, P, B>,
        (importance, is_primary): (Rgb<L>, Mask<L>),
    ) -> Option<(Mask<L>, Path<L, P>)> {
        let tree = &self.lighting.caustics?.tree;
        kernel!(L, {
            let Vertex { interaction, bsdf, live, .. } = *vertex;
            let lanes = live & vertex.is_rough(self.world) & mis.weights.bin.eq(0.0);
            if tree.is_empty() || !lanes.any() {
                return None;
            }
            let (point, radius) = (interaction.at.point, self.radius(mis, vertex));
            let numbers = interaction.path.sampler.pair(interaction.path.bounces, Dimension::Merge);
            let discs = Discs {
                centre: point,
                normal: vertex.face_normal(),
                radius,
                is_coarse: !is_primary,
            };
            let Found::<L, Photon<L>> { photon, factor, share } =
                self.search.pick(tree, (&discs, lanes), numbers)?;

            let (direction, geometry) = (photon.toward_light, bsdf.geometry());
            let (eval, area) = (bsdf.eval(direction), radius.squared() * PI);
            let weight =
                mis.weights.of_merge(self.lobe(vertex, direction, eval.pdf), area, photon.weights);
            // Photons carry the cosine at the true surface already. Epanechnikov's kernel has mean
            // 1/2.
            let cos = direction.dot(geometry.geometric);
            let slant = cos.abs().max(direction.dot(geometry.shading).abs() * 0.25);
            let unweighted = eval.value * photon.power * (factor * 2.0 / (area * slant));
            let found = factor.gt(0.0) & (unweighted.largest() * weight).gt(0.0);
            self.log_merges(
                &photon,
                ((unweighted * importance).mean(), weight, share),
                [found, is_primary],
            );

            let path = interaction.spawn(direction, cos.lt(0.0));
            let end = direction.mul_add((photon.distance * 0.5).min(radius * 2.0), photon.point);
            Some(toward(end, Path { throughput: unweighted * weight, ..path }, found))
        })
    }

    /// In a pilot render, notes the light that merges would bring with no MIS weight, that weight,
    /// and each photon's share of those that it stands for.
    #[inline(always)]
    pub(super) fn log_merges<L: Lanes>(
        &mut self,
        photon: &Photon<L>,
        (light, weight, share): (Float<L>, Float<L>, Float<L>),
        [found, is_primary]: [Mask<L>; 2],
    ) {
        if !self.lighting.is_logged {
            return;
        }
        let balance = weight.sqrt() / (weight.sqrt() + (1.0 - weight).max(0.0).sqrt());
        let moment = (light * balance).squared() * share;
        self.log.merges.extend((found & moment.is_finite()).lanes().map(|lane| Merge {
            photon: photon.number.to_array()[lane],
            moment: moment.to_array()[lane],
            weight: balance.to_array()[lane],
            is_primary: is_primary.bits() >> lane & 1 == 1,
        }));
    }
}

/// A path as a shadow ray from its origin to a point, and those of some lanes that have any way to
/// go.
#[inline(always)]
pub(super) fn toward<L: Lanes, P>(
    end: Vector<L>,
    path: Path<L, P>,
    lanes: Mask<L>,
) -> (Mask<L>, Path<L, P>) {
    let (way, length) = (end - path.ray.origin, (end - path.ray.origin).length());
    let ray = RaySegment { direction: way / length, far: length, ..path.ray };
    (lanes & length.gt(0.0), Path { ray, ..path })
}

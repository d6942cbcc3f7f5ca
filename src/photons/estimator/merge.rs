//! Vertex merging (Georgiev et al. 2012): lighting a camera vertex by a caustic photon near it.

use super::{Estimator, MisState};
use crate::math::{Rgb, Vector};
use crate::optics::Bsdf;
use crate::photons::learning::Merge;
use crate::photons::tree::{Disc, Photon, PhotonTree};
use crate::sampling::Dimension;
use crate::simd::{Float, Int, Lanes, MAX_WIDTH, Mask, Record, kernel};
use crate::wavefront::{Path, RaySegment, Vertex};
use std::f32::consts::PI;

impl Estimator<'_> {
    /// Merges a vertex with the photons around it. Returns a shadow ray whose throughput is the factor
    /// on the path's. It ends just up the photon's own way, so no light leaks through an opaque wall.
    ///
    /// `importance` is the path's throughput to its pixel, and `is_primary` says that the samples of
    /// that pixel all come here; both are for the log.
    pub fn merge<L: Lanes, P: Record<L>, B: Bsdf<L>>(
        &mut self,
        tracked: &MisState<L>,
        vertex: &Vertex<L, P, B>,
        (importance, is_primary): (Rgb<L>, Mask<L>),
    ) -> Option<(Mask<L>, Path<L, P>)> {
        let tree = &self.lighting.caustics?.tree;
        kernel!(L, {
            let Vertex { interaction, bsdf, live, .. } = *vertex;
            let lanes = live & vertex.is_rough(self.world) & tracked.weights.bin.eq(0.0);
            if tree.is_empty() || !lanes.any() {
                return None;
            }
            let (point, radius) = (interaction.at.point, self.radius(tracked, vertex));
            let numbers = interaction.path.sampler.pair(interaction.path.bounces, Dimension::Merge);
            let (photon, factor, share): (Photon<L>, _, _) =
                search(tree, (point, Some(vertex.face_normal()), radius), numbers, lanes)?;

            let (direction, geometry) = (photon.toward_light, bsdf.geometry());
            let (eval, area) = (bsdf.eval(direction), radius.squared() * PI);
            let weight = tracked.weights.of_merge(
                self.lobe(vertex, direction, eval.pdf),
                area,
                photon.weights,
            );
            // Photons carry the cosine at the true surface already. Epanechnikov's kernel has mean 1/2.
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

    /// In a pilot render, notes the light that merges would bring with no MIS weight, that weight, and
    /// each photon's share of those that it stands for.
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

/// A path as a shadow ray from its origin to a point, and those of some lanes that have any way to go.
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

/// One photon for the disc of each lane, with the factor on its power and its share. The factor is 0
/// where there is none.
#[inline(always)]
pub(super) fn search<L: Lanes, R: Record<L>, const WORDS: usize>(
    tree: &PhotonTree<WORDS>,
    (centre, normal, radius): (Vector<L>, Option<Vector<L>>, Float<L>),
    [choice, thinning]: [Float<L>; 2],
    lanes: Mask<L>,
) -> Option<(R, Float<L>, Float<L>)> {
    let (centre, normal) = (centre.to_arrays(), normal.map(Vector::to_arrays));
    let (radius, choice, thinning) = (radius.to_array(), choice.to_array(), thinning.to_array());
    let (mut indices, mut factors, mut shares) =
        ([0; MAX_WIDTH], [0.0; MAX_WIDTH], [0.0; MAX_WIDTH]);
    for lane in lanes.lanes() {
        let of_lane = |[x, y, z]: &[[f32; MAX_WIDTH]; 3]| [x[lane], y[lane], z[lane]];
        let disc = Disc {
            centre: of_lane(&centre),
            normal: normal.as_ref().map(of_lane),
            radius: radius[lane],
        };
        if let Some(found) = tree.search::<L::Eight>(&disc, [choice[lane], thinning[lane]]) {
            (indices[lane], factors[lane], shares[lane]) = (found.index, found.factor, found.share);
        }
    }
    let factor = Float::load(&factors);
    if !factor.gt(0.0).any() {
        return None;
    }
    Some((tree.photon(Int::load(&indices)), factor, Float::load(&shares)))
}

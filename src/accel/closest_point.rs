//! The closest point to a point, by branch and bound with the nearest child first.
//!
//! Bounds are taken in lanes and err short. Only the primitives that they leave are measured, in
//! f64, so the answer is the same on every machine.

use super::boxes::{Boxes, PADDING};
use super::primitive::Primitive;
use super::tree::{NodeKind, NodeRef};
use super::{Bvh, Triangle};
use crate::geometry::Sphere;
use crate::math::{Vector, double, single};
use crate::simd::{Float, Int, Kernel, Lanes, Mask, Octet, One, kernel};
use ultraviolet::DVec3;

/// The square of a length under this is not precise.
const TINY: f32 = 1e-18;

/// The point of a tree's surfaces that is closest to some other point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClosestPoint {
    /// Where it is.
    pub point: [f32; 3],
    /// How far it is from the other point.
    pub distance: f32,
    /// The triangle or sphere that it lies on, numbered as in a [`Hit`](super::Hit). Of several
    /// that are equally close, it is the first.
    pub primitive: u32,
}

impl Bvh {
    /// The closest point of any triangle or of any sphere's surface, if one is at most `within`
    /// away. That may be infinite, and a smaller value makes the search quicker.
    pub fn closest_point(&self, to: impl Into<[f32; 3]>, within: f32) -> Option<ClosestPoint> {
        let search = PointSearch { bvh: self, to: to.into(), reach: within.into(), best: None };
        self.machine.run_unfused(search)
    }
}

struct PointSearch<'a> {
    bvh: &'a Bvh,
    to: [f32; 3],
    /// The distance of the best point so far, or the most that is allowed.
    reach: f64,
    best: Option<(u32, DVec3)>,
}

impl Kernel for PointSearch<'_> {
    type Output = Option<ClosestPoint>;

    fn run<L: Lanes>(mut self) -> Self::Output {
        self.below::<L::Eight>(NodeRef::ROOT);
        let (primitive, point) = self.best?;
        Some(ClosestPoint { point: single(point), distance: self.reach as f32, primitive })
    }
}

impl PointSearch<'_> {
    fn below<E: Octet>(&mut self, node_ref: NodeRef) {
        kernel!(E, {
            match node_ref.kind() {
                NodeKind::Inner => {
                    let node = self.bvh.node(node_ref);
                    let (gaps, mut left) = (self.gaps(&node.boxes::<E>()), Mask::splat(true));
                    while let Some(lane) = self.take_nearest(gaps, &mut left) {
                        self.below::<E>(NodeRef(node.children[lane]));
                    }
                }
                NodeKind::Spheres => self.in_leaf::<E, Sphere>(node_ref),
                NodeKind::Triangles => self.in_leaf::<E, Triangle>(node_ref),
                NodeKind::None => {}
            }
        })
    }

    #[inline(always)]
    fn in_leaf<E: Octet, P: Primitive>(&mut self, leaf: NodeRef) {
        let (leaf, to) = (self.bvh.leaf::<P>(leaf), Vector::<E>::from(self.to));
        for first in (0..P::LANES).step_by(E::WIDTH) {
            let shapes = leaf.shapes::<E>(first);
            let boxes = P::bounds(&shapes);
            let size = boxes.greatest.max(-boxes.least).largest() + to.abs().largest();
            let least = P::least_distance(&shapes, to) - size.mul_add(4.0 * PADDING, TINY);
            let gaps = least.is_finite().select(least, 0.0.into()).max(self.gaps(&boxes));
            let mut left = Mask::splat(true);
            while let Some(lane) = self.take_nearest(gaps, &mut left) {
                let (shape, id) = leaf.one::<One>(first + lane);
                self.consider(
                    id.primitive().index().get(),
                    P::closest_point(&shape, double(self.to)),
                );
            }
        }
    }

    /// At most the distance to each box, for all rounding. It is NaN for a NaN box.
    #[inline(always)]
    fn gaps<L: Lanes>(&self, boxes: &Boxes<L>) -> Float<L> {
        let to = Vector::from(self.to);
        let gap = Vector::from(0.0).max((boxes.least - to).max(to - boxes.greatest));
        // The square of a huge gap overflows.
        let length = gap.length();
        length.is_finite().select(length, gap.largest()) * (1.0 - PADDING)
    }

    /// The lane with the least gap among those that are `left` and within reach.
    #[inline(always)]
    fn take_nearest<L: Lanes>(&self, gaps: Float<L>, left: &mut Mask<L>) -> Option<usize> {
        *left = *left & gaps.le((self.reach as f32).next_up());
        let least = left.select(gaps, f32::INFINITY.into()).least();
        let lane = (*left & gaps.le(least)).lanes().next()?;
        *left = *left & !Int::lane_numbers().eq(lane as u32);
        Some(lane)
    }

    #[inline(always)]
    fn consider(&mut self, primitive: u32, point: DVec3) {
        let distance = (point - double(self.to)).mag();
        let is_first = self.best.is_none_or(|(best, _)| primitive < best);
        if distance < self.reach || (distance == self.reach && is_first) {
            (self.reach, self.best) = (distance, Some((primitive, point)));
        }
    }
}

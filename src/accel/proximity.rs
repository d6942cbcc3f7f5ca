//! Queries by place: the primitives in a box, and the closest point to a point.

use super::boxes::{Boxes, PADDING};
use super::leaf::LeafId;
use super::primitive::Primitive;
use super::tree::{LEAF_ROWS, NodeKind, NodeRef};
use super::{Bvh, Triangle};
use crate::geometry::Sphere;
use crate::math::{Vector, double, single};
use crate::simd::{Float, Lanes, Mask, One, set_bits};
use rayon::prelude::*;
use std::ops::{ControlFlow, Range};
use ultraviolet::DVec3;

type Eight = <One as Lanes>::Eight;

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

/// The triangles that were split, whole and in a tree of their own. The boxes of their fragments
/// do not cover their own boxes, which [`Bvh::near`] goes by.
pub struct SplitTriangles {
    pub tree: Bvh,
    /// The id in the main tree of each.
    pub ids: Vec<u32>,
}

impl Bvh {
    /// Calls `visit` with the number of each primitive whose box meets the box between two corners.
    pub fn near(&self, corners: [[f32; 3]; 2], mut visit: impl FnMut(u32)) {
        let _ = self.try_near(corners, |id| {
            visit(id);
            ControlFlow::Continue(())
        });
    }

    /// As [`Self::near`], until `visit` breaks.
    pub(crate) fn try_near(
        &self,
        [least, greatest]: [[f32; 3]; 2],
        mut visit: impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let query = Boxes { least: least.into(), greatest: greatest.into() };
        self.near_below(NodeRef::ROOT, &query, &mut visit)?;
        let Some(split) = &self.split else { return ControlFlow::Continue(()) };
        split.tree.near_below(NodeRef::ROOT, &query, &mut |at| visit(split.ids[at as usize]))
    }

    /// The closest point of any triangle or of any sphere's surface, if one is at most `within`
    /// away. That may be infinite, and a smaller value makes the search quicker.
    pub fn closest_point(&self, to: impl Into<[f32; 3]>, within: f32) -> Option<ClosestPoint> {
        let mut search = PointSearch { to: to.into(), reach: within.into(), best: None };
        search.below(self, NodeRef::ROOT);
        let (primitive, point) = search.best?;
        Some(ClosestPoint { point: single(point), distance: search.reach as f32, primitive })
    }

    /// Every primitive's number, once. Neighbours in this order are near in space.
    pub(crate) fn primitives(&self) -> impl ParallelIterator<Item = u32> {
        let triangles = self.ids_in::<Triangle>(self.first_triangle_row..self.first_sphere_row);
        let split = self.split.par_iter().flat_map(|split| split.ids.par_iter().copied());
        triangles.chain(split).chain(self.ids_in::<Sphere>(self.first_sphere_row..self.rows.len()))
    }

    fn ids_in<P: Primitive>(&self, rows: Range<usize>) -> impl ParallelIterator<Item = u32> {
        rows.into_par_iter().step_by(LEAF_ROWS).flat_map_iter(|row| {
            let leaf = self.leaf::<P>(NodeRef::new(P::KIND, row));
            (0..leaf.len()).filter_map(move |lane| leaf.one::<One>(lane).1.if_whole())
        })
    }

    fn near_below(
        &self,
        node_ref: NodeRef,
        query: &Boxes<Eight>,
        visit: &mut impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        match node_ref.kind() {
            NodeKind::Inner => {
                let node = self.node(node_ref);
                (meeting(&node.boxes(), query).lanes()).try_for_each(|lane| {
                    self.near_below(NodeRef(node.children[lane]), query, visit)
                })
            }
            NodeKind::Spheres => self.near_in::<Sphere>(node_ref, query, visit),
            NodeKind::Triangles => self.near_in::<Triangle>(node_ref, query, visit),
            NodeKind::None => ControlFlow::Continue(()),
        }
    }

    fn near_in<P: Primitive>(
        &self,
        leaf: NodeRef,
        query: &Boxes<Eight>,
        visit: &mut impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let leaf = self.leaf::<P>(leaf);
        set_bits(leaf.boxes_passing(|boxes| meeting(boxes, query)).into())
            .filter_map(|lane| LeafId::if_whole(leaf.one(lane).1))
            .try_for_each(visit)
    }
}

/// The boxes that share a point with `query`. A NaN box is not among them.
#[inline(always)]
fn meeting(boxes: &Boxes<Eight>, query: &Boxes<Eight>) -> Mask<Eight> {
    (query.least.max(boxes.least) - query.greatest.min(boxes.greatest)).largest().le(0.0)
}

/// Branch and bound, nearest child first. Primitives are measured in f64.
struct PointSearch {
    to: [f32; 3],
    /// The distance of the best point so far, or the most that is allowed.
    reach: f64,
    best: Option<(u32, DVec3)>,
}

impl PointSearch {
    /// At most the distance to each box, for all rounding.
    fn gaps(&self, boxes: &Boxes<Eight>) -> Float<Eight> {
        let to = Vector::from(self.to);
        let gap = Vector::from(0.0).max((boxes.least - to).max(to - boxes.greatest));
        // The square of a huge gap overflows.
        let length = gap.length();
        length.is_finite().select(length, gap.largest()) * (1.0 - PADDING)
    }

    fn below(&mut self, bvh: &Bvh, node_ref: NodeRef) {
        match node_ref.kind() {
            NodeKind::Inner => {
                let node = bvh.node(node_ref);
                let gaps = self.gaps(&node.boxes()).to_array();
                let mut lanes: [usize; 8] = std::array::from_fn(|lane| lane);
                lanes.sort_unstable_by(|&a, &b| gaps[a].total_cmp(&gaps[b]));
                for lane in lanes {
                    if f64::from(gaps[lane]) <= self.reach {
                        self.below(bvh, NodeRef(node.children[lane]));
                    }
                }
            }
            NodeKind::Spheres => self.in_leaf::<Sphere>(bvh, node_ref),
            NodeKind::Triangles => self.in_leaf::<Triangle>(bvh, node_ref),
            NodeKind::None => {}
        }
    }

    fn in_leaf<P: Primitive>(&mut self, bvh: &Bvh, leaf: NodeRef) {
        let (leaf, reach) = (bvh.leaf::<P>(leaf), (self.reach as f32).next_up());
        for lane in set_bits(leaf.boxes_passing(|boxes| self.gaps(boxes).le(reach)).into()) {
            let (shape, id) = leaf.one::<One>(lane);
            let point = P::closest_point(&shape, double(self.to));
            let (distance, id) = ((point - double(self.to)).mag(), id.primitive().index().get());
            let is_first = self.best.is_none_or(|(best, _)| id < best);
            if distance < self.reach || (distance == self.reach && is_first) {
                (self.reach, self.best) = (distance, Some((id, point)));
            }
        }
    }
}

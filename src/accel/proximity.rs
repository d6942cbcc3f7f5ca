//! Range queries: the primitives in a box.

use super::boxes::Boxes;
use super::leaf::LeafId;
use super::primitive::Primitive;
use super::tree::{LEAF_ROWS, NodeKind, NodeRef};
use super::{Bvh, Triangle};
use crate::geometry::Sphere;
use crate::simd::{Lanes, Mask, One, set_bits};
use rayon::prelude::*;
use std::ops::{ControlFlow, Range};

type Eight = <One as Lanes>::Eight;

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

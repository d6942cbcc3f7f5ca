//! The BVH builder: a binary tree by the surface area heuristic (SAH; MacDonald and Booth 1990),
//! collapsed to eight children a node and laid out in rows.
//!
//! Large ranges are split by binning and small ones by an exact sweep. Each stage runs in parallel,
//! and none depends on the number of threads.

mod binary;
mod binned;
mod collapse;
mod large;
mod layout;
mod leaves;
mod partition;
mod prim_ref;
mod sweep;
mod wide;

use super::pages::HugePages;
use super::primitive::Primitive;
use super::{Bvh, Triangle};
use crate::error::{Error, Result};
use crate::geometry::{MAX_PRIMITIVES, Sphere};
use crate::progress::Progress;
use binary::{BinaryNode, Splitter};
use bytemuck::Pod;
use leaves::LeafShapes;
use partition::partition;
use prim_ref::PrimRef;
use rayon::prelude::*;

impl Bvh {
    /// Builds a tree on the current rayon pool. Triangles are numbered from 0, and spheres after
    /// them. A primitive that is not finite, or a sphere with a negative radius, is never hit.
    ///
    /// Fails on more than 200 million of either.
    pub fn build(triangles: &[Triangle], spheres: &[Sphere]) -> Result<Self> {
        Self::build_watched(triangles, spheres, &())
    }

    pub(crate) fn build_watched(
        triangles: &[Triangle],
        spheres: &[Sphere],
        progress: &dyn Progress,
    ) -> Result<Self> {
        if triangles.len().max(spheres.len()) > MAX_PRIMITIVES {
            let limit = "a tree holds at most 200 million spheres and 200 million triangles";
            return Err(Error::Invalid(limit.into()));
        }
        let (a, b) = rayon::join(|| PrimRefs::of(triangles), || PrimRefs::of(spheres));
        let large_size = large::least_size([&a.all[..a.valid], &b.all[..b.valid]]);
        // A leaf holds one kind, so each kind gets subtrees. Collapsing mixes them at the top.
        let (([a_large, a_rest], a), ([b_large, b_rest], b)) = rayon::join(
            || a.into_trees(triangles, large_size, progress),
            || b.into_trees(spheres, large_size, progress),
        );
        progress.go_on()?;
        let b = LeafShapes { first_number: triangles.len() as u32, ..b };
        Ok(layout::lay_out([joined(a_large, b_large), joined(a_rest, b_rest)], &(a, b)))
    }
}

/// The boxes of one kind of primitive, with the valid ones first.
struct PrimRefs {
    all: HugePages<PrimRef>,
    valid: usize,
}

impl PrimRefs {
    fn of<P: Primitive + Pod + Sync>(shapes: &[P]) -> Self {
        let mut all = HugePages::<PrimRef>::zeroed(shapes.len());
        let each = all.par_iter_mut().zip(shapes).enumerate().with_min_len(1 << 12);
        let valid = each
            .map(|(index, (prim, shape))| {
                *prim = PrimRef::new(shape, index as u32);
                usize::from(prim.is_valid())
            })
            .sum();
        if valid < shapes.len() {
            partition(&mut all, PrimRef::is_valid);
        }
        Self { all, valid }
    }

    /// The binary trees over the large primitives and over the rest, and the order of their shapes.
    fn into_trees<'a, P: Primitive>(
        mut self,
        shapes: &'a [P],
        large_size: Option<usize>,
        progress: &dyn Progress,
    ) -> ([Option<BinaryNode>; 2], LeafShapes<'a, P>) {
        let prims = &mut self.all[..self.valid];
        let large = large_size.map_or(0, |size| partition(prims, |prim| large::size(prim) >= size));
        let trees = [0..large, large..prims.len()].map(|range| {
            let (splitter, first) = (Splitter::new::<P>(range.len(), progress), range.start);
            (!range.is_empty()).then(|| splitter.split(&mut prims[range], first, 0))
        });
        let order = prims.par_iter().with_min_len(1 << 14).map(PrimRef::index).collect();
        let large_leaves = trees[0].as_ref().map(large::large_leaves).unwrap_or_default();
        (trees, LeafShapes { shapes, order, large_leaves, first_number: 0 })
    }
}

fn joined(a: Option<BinaryNode>, b: Option<BinaryNode>) -> Option<BinaryNode> {
    match (a, b) {
        (Some(a), Some(b)) => Some(BinaryNode::over([a, b], None)),
        (a, b) => a.or(b),
    }
}

//! The binary BVH, and the top-down recursion that builds it.

use super::collapse::Costs;
use super::prim_ref::{Aabb, PrimRef};
use super::{binned, sweep};
use crate::accel::primitive::Primitive;
use crate::accel::tree::NodeKind;
use crate::progress::Progress;

/// Below this depth the surface-area heuristic chooses the splits, and from it on the median does.
/// That bounds the depth on any input.
const DEEPEST_SAH: usize = 48;
/// Ranges of this many primitives or more are split among threads.
const PARALLEL: usize = 2048;
/// Up to this many primitives memory is no concern, so leaves may be far from full. The faces of
/// a box around a cloud then get a flat leaf each, which rays inside it do not enter.
const FEW: usize = 1024;

/// Primitives of one kind, as a range of that kind's order.
#[derive(Clone, Copy)]
pub struct LeafRange {
    pub kind: NodeKind,
    pub first: u32,
    pub count: u8,
}

pub struct BinaryNode {
    pub aabb: Aabb,
    pub costs: Costs,
    /// Set where the subtree is best as one leaf.
    pub leaf: Option<LeafRange>,
    pub halves: Option<Box<[BinaryNode; 2]>>,
}

impl BinaryNode {
    pub fn leaf(aabb: Aabb, leaf: LeafRange) -> Self {
        Self { aabb, costs: Costs::of_leaf(aabb, leaf), leaf: Some(leaf), halves: None }
    }

    /// The parent of two subtrees, which may have the choice to be one leaf instead.
    pub fn over(halves: [Self; 2], leaf: Option<LeafRange>) -> Self {
        let aabb = halves[0].aabb.join(halves[1].aabb);
        let (costs, leaf) = Costs::over(&halves, aabb, leaf);
        Self { aabb, costs, leaf, halves: Some(Box::new(halves)) }
    }

    /// Frees the tree on all threads. On one it would be the build's longest serial stretch.
    pub fn free(self, depth: usize) {
        if let Some(halves) = self.halves.filter(|_| depth < 10) {
            let [left, right] = *halves;
            rayon::join(|| left.free(depth + 1), || right.free(depth + 1));
        }
    }
}

pub struct Splitter<'a> {
    pub kind: NodeKind,
    /// The primitives that a leaf holds.
    pub lanes: usize,
    /// Whether to split down to single primitives, and leave the leaves to the collapse.
    pub fine: bool,
    progress: &'a dyn Progress,
}

impl<'a> Splitter<'a> {
    pub fn new<P: Primitive>(count: usize, progress: &'a dyn Progress) -> Self {
        Self { kind: P::KIND, lanes: P::LANES, fine: count <= FEW, progress }
    }

    /// Builds over `prims`, which start at `first` in their kind's order, and leaves them in the
    /// order of the leaves.
    pub fn split(&self, prims: &mut [PrimRef], first: usize, depth: usize) -> BinaryNode {
        if prims.len() <= sweep::MOST {
            return sweep::build(self, prims, first);
        }
        let parallel = prims.len() >= PARALLEL;
        if parallel && self.progress.cancelled() {
            return sweep::build(self, &mut prims[..1], first);
        }
        let cut = (depth < DEEPEST_SAH).then(|| binned::split(prims, self.lanes)).flatten();
        let cut = cut.unwrap_or_else(|| binned::split_at_median(prims));
        let (left, right) = prims.split_at_mut(cut);
        let mut left = || self.split(left, first, depth + 1);
        let mut right = || self.split(right, first + cut, depth + 1);
        BinaryNode::over(
            if parallel { rayon::join(left, right).into() } else { [left(), right()] },
            None,
        )
    }
}

//! The wide tree before it is written: its shape, and the room that each subtree needs.

use super::binary::{Binary, Leaf};
use super::collapse::children;
use super::item::Extent;
use crate::accel::tree::{Kind, TypicalLeaf};
use rayon::prelude::*;

/// Subtrees this near the root are planned and written in parallel.
pub const PARALLEL_DEPTH: usize = 4;

/// A node or a leaf.
pub struct Plan {
    pub extent: Extent,
    pub leaf: Option<Leaf>,
    pub children: Vec<Plan>,
    /// Nodes, triangle leaves and sphere leaves, as `Kind` numbers them.
    pub counts: [u32; 3],
    pub deepest_stack: u32,
}

impl Plan {
    /// The root. If there are walls, the rest hangs from it as one node, its last child.
    pub fn root(walls: Option<&Binary>, rest: Option<&Binary>) -> Self {
        let rest = rest.map(|rest| Self::node(Self::below(rest, 8, 0)));
        match walls {
            Some(walls) => Self::node(Self::below(walls, 7, 0).into_iter().chain(rest).collect()),
            None => rest.unwrap_or_else(|| Self::node(Vec::new())),
        }
    }

    fn new(subtree: &Binary, depth: usize) -> Self {
        let Some(leaf) = subtree.leaf else { return Self::node(Self::below(subtree, 8, depth)) };
        let mut counts = [0; 3];
        counts[leaf.kind as usize] = 1;
        let (extent, children) = (subtree.extent, Vec::new());
        Self { extent, leaf: Some(leaf), children, counts, deepest_stack: 1 }
    }

    /// A subtree as at most `most` children.
    fn below(subtree: &Binary, most: usize, depth: usize) -> Vec<Self> {
        let plan = |child| Self::new(child, depth + 1);
        if depth < PARALLEL_DEPTH {
            children(subtree, most).into_par_iter().map(plan).collect()
        } else {
            children(subtree, most).into_iter().map(plan).collect()
        }
    }

    fn node(children: Vec<Self>) -> Self {
        let mut counts: [u32; 3] =
            std::array::from_fn(|kind| children.iter().map(|child| child.counts[kind]).sum());
        counts[Kind::Node as usize] += 1;
        let deepest_child = children.iter().map(|child| child.deepest_stack).max().unwrap_or(1);
        Self {
            extent: children.iter().map(|child| child.extent).fold(Extent::EMPTY, Extent::join),
            leaf: None,
            deepest_stack: children.len().max(1) as u32 - 1 + deepest_child,
            counts,
            children,
        }
    }

    /// Frees the plan on all threads.
    pub fn free(self, depth: usize) {
        if depth < PARALLEL_DEPTH {
            self.children.into_par_iter().for_each(|child| child.free(depth + 1));
        }
    }

    pub fn kind(&self) -> Kind {
        self.leaf.map_or(Kind::Node, |leaf| leaf.kind)
    }

    /// The median over a sample of the leaves.
    pub fn typical_leaf(&self) -> TypicalLeaf {
        const SAMPLE: u64 = 63;
        let place = |i: u64| (u64::from(self.leaves()) * (2 * i + 1) / (2 * SAMPLE)) as u32;
        let sample: Vec<Extent> = (0..SAMPLE).map(|i| self.leaf_at(place(i))).collect();
        let median = |of: &dyn Fn(Extent) -> f32| {
            let mut values: Vec<f32> = sample.iter().map(|&extent| of(extent)).collect();
            *values.select_nth_unstable_by(SAMPLE as usize / 2, f32::total_cmp).1
        };
        TypicalLeaf {
            centre: [0, 1, 2].map(|axis| median(&|extent| extent.middle().to_array()[axis] / 2.0)),
            width: median(&|extent| (extent.area() / 3.0).sqrt()),
        }
    }

    /// The leaf at this place in depth-first order.
    fn leaf_at(&self, mut place: u32) -> Extent {
        for child in &self.children {
            match place.checked_sub(child.leaves()) {
                Some(later) => place = later,
                None => return child.leaf_at(place),
            }
        }
        self.extent
    }

    fn leaves(&self) -> u32 {
        self.counts[Kind::Triangles as usize] + self.counts[Kind::Spheres as usize]
    }
}

//! The 8-wide tree before it is laid out: its shape, and the room that each subtree needs.

use super::binary::{BinaryNode, LeafRange};
use super::collapse::children;
use super::prim_ref::Aabb;
use crate::accel::tree::NodeKind;
use rayon::prelude::*;

/// Subtrees this near the root are planned and written in parallel.
pub const PARALLEL_DEPTH: usize = 4;

/// A node or a leaf.
pub struct WideNode {
    pub aabb: Aabb,
    pub leaf: Option<LeafRange>,
    pub children: Vec<WideNode>,
    /// Nodes, triangle leaves and sphere leaves, as `NodeKind` numbers them.
    pub counts: [u32; 3],
    pub stack_depth: u32,
}

impl WideNode {
    /// The root. If there are large primitives, the rest hang from it as one node, its last child.
    pub fn root(large: Option<&BinaryNode>, rest: Option<&BinaryNode>) -> Self {
        let rest = rest.map(|rest| Self::node(Self::below(rest, 8, 0)));
        match large {
            Some(large) => Self::node(Self::below(large, 7, 0).into_iter().chain(rest).collect()),
            None => rest.unwrap_or_else(|| Self::node(Vec::new())),
        }
    }

    fn new(subtree: &BinaryNode, depth: usize) -> Self {
        let Some(leaf) = subtree.leaf else { return Self::node(Self::below(subtree, 8, depth)) };
        let mut counts = [0; 3];
        counts[leaf.kind as usize] = 1;
        let (aabb, children) = (subtree.aabb, Vec::new());
        Self { aabb, leaf: Some(leaf), children, counts, stack_depth: 1 }
    }

    /// A subtree as at most `most` children.
    fn below(subtree: &BinaryNode, most: usize, depth: usize) -> Vec<Self> {
        let wide = |child| Self::new(child, depth + 1);
        if depth < PARALLEL_DEPTH {
            children(subtree, most).into_par_iter().map(wide).collect()
        } else {
            children(subtree, most).into_iter().map(wide).collect()
        }
    }

    fn node(children: Vec<Self>) -> Self {
        let mut counts: [u32; 3] =
            std::array::from_fn(|kind| children.iter().map(|child| child.counts[kind]).sum());
        counts[NodeKind::Inner as usize] += 1;
        let deepest_child = children.iter().map(|child| child.stack_depth).max().unwrap_or(1);
        Self {
            aabb: children.iter().map(|child| child.aabb).fold(Aabb::EMPTY, Aabb::join),
            leaf: None,
            stack_depth: children.len().max(1) as u32 - 1 + deepest_child,
            counts,
            children,
        }
    }

    /// Frees the tree on all threads.
    pub fn free(self, depth: usize) {
        if depth < PARALLEL_DEPTH {
            self.children.into_par_iter().for_each(|child| child.free(depth + 1));
        }
    }

    pub fn kind(&self) -> NodeKind {
        self.leaf.map_or(NodeKind::Inner, |leaf| leaf.kind)
    }
}

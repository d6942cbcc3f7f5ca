//! Choosing the eight children of each node so that the tree's SAH cost is least (Ylitie, Karras
//! and Laine 2017).

use super::binary::{BinaryNode, LeafRange};
use super::prim_ref::Aabb;
use crate::accel::tree::NodeKind;

/// The least cost of a subtree that may take 1, 2 and so on up to 7 of its parent's children,
/// in node steps times area.
#[derive(Clone, Copy)]
pub struct Costs([f32; 7]);

impl Costs {
    pub fn of_leaf(aabb: Aabb, leaf: LeafRange) -> Self {
        // The term in the count prefers smaller leaves where areas tie, since fewer rays hit them.
        let steps = if leaf.kind == NodeKind::Triangles { 1.5 } else { 1.0 };
        Self([aabb.area() * (steps + 0.02 * f32::from(leaf.count)); 7])
    }

    /// The costs of the parent of two subtrees, and `leaf` again if that is cheaper than a node.
    pub fn over(
        halves: &[BinaryNode; 2],
        aabb: Aabb,
        leaf: Option<LeafRange>,
    ) -> (Self, Option<LeafRange>) {
        let as_node = aabb.area() + share(halves, 8).0;
        let leaf = leaf.filter(|&leaf| Self::of_leaf(aabb, leaf).whole() <= as_node);
        let mut costs = leaf.map_or(Self([as_node; 7]), |leaf| Self::of_leaf(aabb, leaf));
        for slots in 2..8 {
            let (fewer, shared) = (costs.0[slots - 2], share(halves, slots).0);
            costs.0[slots - 1] = if shared < fewer { shared } else { fewer };
        }
        (costs, leaf)
    }

    /// The cost as one child.
    pub fn whole(&self) -> f32 {
        self.0[0]
    }
}

/// The least cost of two subtrees in `slots` children, and how many of those the first gets.
#[inline(always)]
fn share([a, b]: &[BinaryNode; 2], slots: usize) -> (f32, usize) {
    let options =
        (1..slots).map(|first| (a.costs.0[first - 1] + b.costs.0[slots - first - 1], first));
    let cheaper = |best: (f32, usize), next: (f32, usize)| {
        std::hint::select_unpredictable(next.0 < best.0, next, best)
    };
    options.fold((f32::INFINITY, slots / 2), cheaper)
}

/// The children of the node that stands for a subtree: at most `most`, which is 2 to 8.
pub fn children(subtree: &BinaryNode, most: usize) -> Vec<&BinaryNode> {
    let mut children = Vec::with_capacity(8);
    match &subtree.halves {
        Some(halves) => spread(halves, most, &mut children),
        None => children.push(subtree),
    }
    children
}

fn spread<'a>(halves: &'a [BinaryNode; 2], slots: usize, children: &mut Vec<&'a BinaryNode>) {
    let first = share(halves, slots).1;
    for (half, slots) in halves.iter().zip([first, slots - first]) {
        match &half.halves {
            Some(quarters)
                if slots > 1
                    && (half.leaf.is_none() || half.costs.0[slots - 1] < half.costs.whole()) =>
            {
                spread(quarters, slots, children);
            }
            _ => children.push(half),
        }
    }
}

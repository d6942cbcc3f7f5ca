//! Large primitives: the few that are about as large as all the rest together, such as floors,
//! lamps and the faces of a box around a cloud.
//!
//! Most rays hit one, and many hit nothing else. Testing them as a packet is several times as fast
//! as reaching them by traversal, so the ray stream does that first, on a copy in wider leaves.

use super::boxes::Boxes;
use super::leaf::Leaf;
use super::packets::packet_leaf::intersect_leaf;
use super::primitive::Primitive;
use super::traversal_ray::{Interval, TraversalRay};
use super::tree::{NodeKind, NodeRef};
use super::work::Tally;
use super::{Query, Triangle};
use crate::geometry::Sphere;
use crate::simd::{Lanes, Mask, Record};

/// The words of one box.
pub type BoxWords = [u32; 6];

#[derive(Default)]
pub struct LargePrimitives {
    pub triangles: Vec<LargeLeaf>,
    pub spheres: Vec<LargeLeaf>,
    /// The node that holds all other primitives, and its box.
    pub rest: Option<(NodeRef, BoxWords)>,
    /// Whether there are triangles in it, and spheres.
    pub rest_holds: [bool; 2],
}

/// A leaf of large primitives that lie together. The smallest come first, as they hide the larger.
pub struct LargeLeaf {
    pub bounds: BoxWords,
    pub leaf: Vec<u32>,
    /// A bit for each lane in use.
    pub used: u32,
}

impl LargeLeaf {
    /// Enough for the twelve triangles of a box, of which a ray then tests only two in full.
    pub const LANES: usize = 16;

    pub const fn words<P: Primitive>() -> usize {
        Self::LANES * (P::WORDS + 1)
    }
}

impl LargePrimitives {
    /// The node that holds the rest, if `node` is that or an inner node below it.
    #[inline(always)]
    pub fn rest_above(&self, node: NodeRef) -> Option<NodeRef> {
        // Nodes are laid out depth first, and the rest is the root's last child.
        let (rest, _) = self.rest?;
        (node.kind() == NodeKind::Inner && node.row() >= rest.row()).then_some(rest)
    }

    /// Narrows each interval by the large primitives. Returns the rays that must go on to the rest.
    #[inline(always)]
    pub fn narrow<L: Lanes>(
        &self,
        (ray, interval): (&TraversalRay<L>, &mut Interval<L>),
        query: Query,
        tally: &mut impl Tally,
    ) -> Mask<L> {
        narrow_by::<L, Triangle>(&self.triangles, (ray, interval), query, tally);
        narrow_by::<L, Sphere>(&self.spheres, (ray, interval), query, tally);
        let Some((_, bounds)) = &self.rest else { return Mask::splat(false) };
        entering(bounds, ray, interval) & interval.searching(query)
    }
}

#[inline(always)]
fn narrow_by<L: Lanes, P: Primitive>(
    large_leaves: &[LargeLeaf],
    (ray, interval): (&TraversalRay<L>, &mut Interval<L>),
    query: Query,
    tally: &mut impl Tally,
) {
    for LargeLeaf { bounds, leaf, used } in large_leaves {
        let rays = entering(bounds, ray, interval) & interval.searching(query);
        if rays.any() {
            let leaf = Leaf::<P>::new(&leaf[..LargeLeaf::words::<P>()]);
            intersect_leaf(&leaf, *used, (ray, interval, rays), tally);
        }
    }
}

#[inline(always)]
fn entering<L: Lanes>(bounds: &BoxWords, ray: &TraversalRay<L>, interval: &Interval<L>) -> Mask<L> {
    let span = ray.slabs.through(&Boxes::broadcast(bounds), interval.span());
    span.exists()
}

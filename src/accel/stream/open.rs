//! The steps in which one ray fills the lanes: with the boxes of a node, or the shapes of a leaf.

use super::traversal::{AHEAD, Traversal};
use super::work_list::StepKind;
use crate::accel::Query;
use crate::accel::primitive::Primitive;
use crate::accel::work::{Tally, Work};
use crate::simd::{Int, Lanes, Octet, inlined};

impl Traversal<'_> {
    /// Tests eight boxes for each ray, and pushes those that it enters, farthest first.
    ///
    /// Leaves are many and so come from farther away than nodes. Those of this round are
    /// prefetched meanwhile, one with each node.
    #[inline(always)]
    pub fn open_nodes<E: Octet>(&mut self, query: Query, tally: &mut impl Tally) {
        let nodes = self.work_list.places(StepKind::OpenNode);
        let mut leaves = self.work_list.places(StepKind::OpenTriangles).start..nodes.start;
        for place in nodes {
            if let Some(leaf) = leaves.next() {
                self.prefetch(leaf);
            }
            self.prefetch_node(place + AHEAD);
            let at = self.slot_at(place);
            let node = self.node(at);
            tally.add(|| Work::node(1, node.len(), 8));

            let (slot, top) = (self.slot(at), self.tops[at]);
            let [first, last] = Self::planes(node, slot);
            let within = slot.interval::<E>().span();
            let span = slot.ray().slabs.between(first, last, within);
            let order = Int::load(&node.order).shifted_right(slot.order_shift().into());
            let enter = span.enter.bits().permute(order);
            let entered = enter.as_float().le(span.leave.bits().permute(order).as_float());
            let children = Int::load(&node.children).permute(order);
            let (stack_nodes, stack_distances) = self.stacks_at::<E>(top as usize + 1);
            children.compress(entered).store(stack_nodes);
            // Any hit ends the other kind of query, so nothing on its stack is ever culled.
            if query == Query::Closest {
                enter.compress(entered).store(stack_distances);
            }
            self.tops[at] = top + entered.count() as u32;
        }
        for leaf in leaves {
            self.prefetch(leaf);
        }
    }

    /// Finds the primitives that each ray may hit in its leaf.
    #[inline(always)]
    pub fn open_leaves<L: Lanes, P: Primitive>(&mut self, kind: StepKind, tally: &mut impl Tally) {
        for place in self.work_list.places(kind) {
            let at = self.slot_at(place);
            let (leaf, slot) = (self.leaf::<P>(at), self.slot(at));
            tally.add(|| Work::primitives(leaf.len(), P::LANES));
            let (ray, interval) = (slot.ray(), slot.interval());
            let candidates = leaf.passing::<L>(inlined!(|shapes, ids| {
                P::may_hit(shapes, &ray) & !P::is_behind(&interval, ids)
            }));
            self.candidates[at] = candidates;
        }
    }
}

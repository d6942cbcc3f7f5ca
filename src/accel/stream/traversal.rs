//! Unchecked access from the steps of the stream to their rays, stacks, nodes and leaves.
//!
//! Indices are checked in debug builds only. These invariants make that sound, whatever numbers a
//! ray holds, and only code in `stream` can break them:
//!
//! 1. The work list holds only slot numbers, and lists a slot under the kind of its current node.
//! 2. Every node reference in a slot or on a stack was read from the tree that the slots were made for.
//! 3. A stack starts with at most `SUBTREES` inner nodes and then gains only the children of the
//!    node last popped, so `Slots::depth` bounds it.
//! 4. The plane offsets of a slot are those of rows of `Node::planes`.
#![allow(unsafe_code)]

use super::slots::{SLOTS, Slot, Slots};
use super::work_list::{LIST_LENGTH, StepKind, WorkList};
use crate::accel::Bvh;
use crate::accel::boxes::Boxes;
use crate::accel::leaf::{Leaf, LeafWords};
use crate::accel::primitive::Primitive;
use crate::accel::tree::{Node, NodeKind, NodeRef, Row};
use crate::math::Vector;
use crate::simd::{Int, Lanes, Octet, Record, in_one_register, inlined, prefetch};

/// How many places down the work list a node is prefetched.
pub const AHEAD: usize = 12;
const LINE: usize = 64;

const _: () = {
    assert!(SLOTS + AHEAD <= LIST_LENGTH);
    assert!(size_of::<LeafWords>() == size_of::<Node>() + LINE, "a leaf is one line longer");
    assert!(
        align_of::<Node>() <= align_of::<Row>() && align_of::<LeafWords>() <= align_of::<Row>()
    );
};

/// [`Slots`], with its pointers where the optimiser can keep them in registers.
pub struct Traversal<'a> {
    rows: &'a [Row],
    pub work_list: &'a WorkList,
    pub slots: &'a mut [Slot; SLOTS],
    pub rays: &'a [u32; SLOTS],
    pub tops: &'a mut [u32; SLOTS],
    nodes: &'a [u32; SLOTS],
    pub candidates: &'a mut [u32; SLOTS],
    pub depth: usize,
    is_cached: bool,
    are_nodes_cached: bool,
    stack_nodes: &'a mut [u32],
    stack_distances: &'a mut [u32],
}

impl<'a> Traversal<'a> {
    /// The slots must have been made for this tree, and the work list advanced on them.
    #[inline(always)]
    pub fn new(bvh: &'a Bvh, slots: &'a mut Slots, work_list: &'a WorkList) -> Self {
        let Slots { slots, rays, tops, nodes, candidates, depth, stack_nodes, stack_distances } =
            slots;
        let (rows, is_cached, depth) = (&bvh.rows, bvh.is_cached(), *depth);
        Self {
            rows,
            work_list,
            slots,
            rays,
            tops,
            nodes,
            candidates,
            depth,
            is_cached,
            are_nodes_cached: bvh.are_nodes_cached(),
            stack_nodes,
            stack_distances,
        }
    }

    /// Prefetches the last cache line of the leaves that will read it, and the first nodes of the
    /// list, which no earlier step prefetches.
    #[inline(always)]
    pub fn prefetch_ahead(&self) {
        if self.is_cached {
            return;
        }
        let (crosses, opens) = (
            self.work_list.places(StepKind::IntersectSphere),
            self.work_list.places(StepKind::OpenTriangles),
        );
        for place in crosses.start..opens.end {
            prefetch(
                self.address(self.nodes[self.slot_at(place)], NodeKind::Inner)
                    .wrapping_add(size_of::<Node>()),
            );
        }
        let first = self.work_list.places(StepKind::OpenNode).start;
        for place in first..first + AHEAD {
            self.prefetch_node(place);
        }
    }

    #[inline(always)]
    pub fn prefetch_node(&self, place: usize) {
        if !self.are_nodes_cached {
            self.prefetch(place);
        }
    }

    /// Prefetches a slot's node, or as much of its leaf.
    #[inline(always)]
    pub fn prefetch(&self, place: usize) {
        if self.is_cached {
            return;
        }
        let node = self.nodes[self.slot_at(place)];
        let start = self.address(node, NodeKind::Inner);
        for line in 0..size_of::<Node>() / LINE {
            prefetch(start.wrapping_add(LINE * line));
        }
    }

    #[inline(always)]
    pub fn slot(&self, at: usize) -> &Slot {
        // SAFETY: it is the address of the slot.
        unsafe { &*in_one_register(&self.slots[at]) }
    }

    #[inline(always)]
    pub fn slot_at(&self, place: usize) -> usize {
        debug_assert!(self.work_list.all().get(place).is_some_and(|&at| (at as usize) < SLOTS));
        // SAFETY: the list runs `AHEAD` places past its last slot, and invariant 1 holds.
        unsafe {
            let at = *self.work_list.all().get_unchecked(place) as usize;
            std::hint::assert_unchecked(at < SLOTS);
            at
        }
    }

    /// A lane's worth of each stack, from a place that is in use or next to be.
    #[inline(always)]
    pub fn stacks_at<L: Lanes>(&mut self, place: usize) -> (&mut [u32], &mut [u32]) {
        let lanes = place..place + L::WIDTH;
        debug_assert!(place % self.depth + L::WIDTH <= self.depth, "a stack overflows");
        debug_assert!(lanes.end <= self.stack_nodes.len().min(self.stack_distances.len()));
        // SAFETY: by invariant 3, a stack has room for the widest store above its deepest entry.
        unsafe {
            (
                self.stack_nodes.get_unchecked_mut(lanes.clone()),
                self.stack_distances.get_unchecked_mut(lanes),
            )
        }
    }

    /// The slot must be listed as opening a node.
    #[inline(always)]
    pub fn node(&self, at: usize) -> &'a Node {
        debug_assert!(self.is_at::<Node>(at, NodeKind::Inner));
        // SAFETY: invariants 1 and 2.
        unsafe { &*in_one_register(self.address(self.nodes[at], NodeKind::Inner).cast()) }
    }

    /// The planes of its node that a ray meets first, and those that it meets last.
    #[inline(always)]
    pub fn planes<E: Octet>(node: &Node, slot: &Slot) -> [Vector<E>; 2] {
        let (start, offsets) = (std::ptr::from_ref(node).cast::<Row>(), slot.plane_offsets());
        debug_assert!(offsets.iter().all(|&at| usize::from(at) <= Node::plane_offset(2, true)));
        // SAFETY: invariant 4.
        let row = |row: usize| unsafe { &*start.byte_add(offsets[row].into()) };
        let Boxes { least: first, greatest: last } =
            Record::read(inlined!(|at| Int::load(row(at))));
        [first, last]
    }

    /// The slot must be listed as opening or intersecting a leaf of this kind.
    #[inline(always)]
    pub fn leaf<P: Primitive>(&self, at: usize) -> Leaf<'a, P> {
        debug_assert!(self.is_at::<LeafWords>(at, P::KIND));
        // SAFETY: invariants 1 and 2.
        Leaf::new(unsafe {
            &*in_one_register(self.address(self.nodes[at], P::KIND).cast::<LeafWords>())
        })
    }

    /// Whether a slot is at a node of this kind, with a whole `T` there inside the tree.
    fn is_at<T>(&self, at: usize, kind: NodeKind) -> bool {
        let node = NodeRef(self.nodes[at]);
        node.kind() == kind && node.row() + size_of::<T>() / size_of::<Row>() <= self.rows.len()
    }

    /// Where the rows of a node start if it is of this kind, and else an address in the same line.
    #[inline(always)]
    fn address(&self, node: u32, kind: NodeKind) -> *const u8 {
        let start =
            self.rows.as_ptr().cast::<u8>().wrapping_sub(kind as usize * NodeRef::BYTES_PER_UNIT);
        start.wrapping_add(node as usize * NodeRef::BYTES_PER_UNIT)
    }
}

//! How the steps of the stream reach their rays, stacks, nodes and leaves.
//!
//! Nothing here checks an index. That is sound because of what [`Slots`] and [`Roster`] promise of
//! their steps, plane offsets, stacks and lists, which stays true whatever a ray's numbers are.
#![allow(unsafe_code)]

use super::roster::{Duty, Roster};
use super::slots::{SLOTS, Slot, Slots};
use crate::accel::Bvh;
use crate::accel::boxes::Boxes;
use crate::accel::leaf::{Leaf, LeafWords};
use crate::accel::primitive::Primitive;
use crate::accel::tree::{Kind, Node, Row};
use crate::math::Vector;
use crate::simd::{Int, Lanes, Octet, Record, in_one_register, inlined, prefetch};

/// How many places down the roster a node is prefetched.
pub const AHEAD: usize = 12;

/// [`Slots`], with its pointers where the optimiser can keep them in registers.
pub struct Walk<'a> {
    rows: &'a [Row],
    pub roster: &'a Roster,
    pub slots: &'a mut [Slot; SLOTS],
    pub rays: &'a [u32; SLOTS],
    pub tops: &'a mut [u32; SLOTS],
    steps: &'a [u32; SLOTS],
    pub promising: &'a mut [u32; SLOTS],
    pub depth: usize,
    is_cached: bool,
    waiting: &'a mut [u32],
    entries: &'a mut [u32],
}

impl<'a> Walk<'a> {
    /// The slots must have been made for this tree, and the roster called on them.
    #[inline(always)]
    pub fn new(bvh: &'a Bvh, slots: &'a mut Slots, roster: &'a Roster) -> Self {
        let Slots { slots, rays, tops, steps, promising, depth, waiting, entries } = slots;
        let (rows, is_cached, depth) = (&bvh.rows, bvh.is_cached(), *depth);
        Self {
            rows,
            roster,
            slots,
            rays,
            tops,
            steps,
            promising,
            depth,
            is_cached,
            waiting,
            entries,
        }
    }

    /// Prefetches the fifth cache line of the leaves that need it, and the nodes that have none far
    /// enough before them.
    #[inline(always)]
    pub fn ask_ahead(&self) {
        if self.is_cached {
            return;
        }
        let (crosses, opens) =
            (self.roster.places(Duty::CrossSphere), self.roster.places(Duty::OpenTriangles));
        for place in crosses.start..opens.end {
            prefetch(self.address(self.steps[self.slot_at(place)], Kind::Node).wrapping_add(256));
        }
        let first = self.roster.places(Duty::OpenNode).start;
        for place in first..first + AHEAD {
            self.prefetch(place);
        }
    }

    /// Prefetches four cache lines of a step.
    #[inline(always)]
    pub fn prefetch(&self, place: usize) {
        if self.is_cached {
            return;
        }
        let step = self.steps[self.slot_at(place)];
        let start = self.address(step, Kind::Node);
        for line in 0..4 {
            prefetch(start.wrapping_add(64 * line));
        }
    }

    #[inline(always)]
    pub fn slot(&self, at: usize) -> &Slot {
        // SAFETY: it is the address of the slot.
        unsafe { &*in_one_register(&self.slots[at]) }
    }

    #[inline(always)]
    pub fn slot_at(&self, place: usize) -> usize {
        // SAFETY: the list runs `AHEAD` places past its last slot, and holds only slots' numbers.
        unsafe {
            let at = *self.roster.slots.get_unchecked(place) as usize;
            std::hint::assert_unchecked(at < SLOTS);
            at
        }
    }

    /// A lane's worth of each stack, from a place that is in use or next to be.
    #[inline(always)]
    pub fn stacks_at<L: Lanes>(&mut self, place: usize) -> (&mut [u32], &mut [u32]) {
        let lanes = place..place + L::WIDTH;
        // SAFETY: a stack has room for the widest store above its deepest entry.
        unsafe {
            (self.waiting.get_unchecked_mut(lanes.clone()), self.entries.get_unchecked_mut(lanes))
        }
    }

    /// The slot's duty must be to open a node.
    #[inline(always)]
    pub fn node(&self, at: usize) -> &'a Node {
        // SAFETY: the step is that of a node in the tree.
        unsafe { &*in_one_register(self.address(self.steps[at], Kind::Node).cast()) }
    }

    /// The planes of its node that a ray meets first, and those that it meets last.
    #[inline(always)]
    pub fn planes<E: Octet>(node: &Node, slot: &Slot) -> [Vector<E>; 2] {
        let (start, offsets) = (std::ptr::from_ref(node).cast::<Row>(), slot.planes.to_ne_bytes());
        // SAFETY: each offset is that of a row of `node.planes`.
        let row = |row: usize| unsafe { &*start.byte_add(offsets[row + row / 3].into()) };
        let Boxes { least: first, greatest: last } =
            Record::read(inlined!(|at| Int::load(row(at))));
        [first, last]
    }

    /// The slot's duty must be to open or cross a leaf of this kind.
    #[inline(always)]
    pub fn leaf<P: Primitive>(&self, at: usize) -> Leaf<'a, P> {
        // SAFETY: the slot's step is that of a leaf of this kind.
        Leaf::new(unsafe {
            &*in_one_register(self.address(self.steps[at], P::KIND).cast::<LeafWords>())
        })
    }

    /// Where the rows of a step start if it is of this kind, and else an address in the same line.
    #[inline(always)]
    fn address(&self, step: u32, kind: Kind) -> *const u8 {
        let start = self.rows.as_ptr().cast::<u8>().wrapping_sub(kind as usize * 8);
        start.wrapping_add(step as usize * 8)
    }
}

//! The state of each ray in flight.

use crate::accel::packets::handoff::SUBTREES;
use crate::accel::traversal_ray::{Interval, TraversalRay};
use crate::accel::tree::{Node, NodeRef, Row};
use crate::accel::{Bvh, Crossing, Hit};
use crate::simd::{Int, Lanes, MAX_WIDTH, One, Record, inlined, record};
use bytemuck::{Pod, Zeroable};
use std::mem::offset_of;

/// Rays in flight: enough to hide a wait for memory, and few enough that their state stays in L1.
pub const SLOTS: usize = 96;
pub const SLOT_ROWS: usize = size_of::<Slot>() / size_of::<Row>();

/// One ray, as words that a step broadcasts to its lanes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Slot {
    /// Bytes 0 to 2 are the offsets in a node of the x, y and z planes that the ray meets first,
    /// and bytes 4 to 6 of those that it meets last. Loads limit the traversal, so they are one
    /// word.
    planes: u64,
    ray: [u32; TraversalRay::<One>::WORDS],
    interval: [u32; Interval::<One>::WORDS],
    /// The shift that picks its octant's order of children.
    order_shift: u32,
}

record! {
    /// A [`Slot`] in each lane.
    pub struct WideSlot<L> {
        first_planes: Int<L>,
        last_planes: Int<L>,
        ray: TraversalRay<L>,
        interval: Interval<L>,
        order_shift: Int<L>,
    }
}

// A slot is written as the words of a `WideSlot`, so the two must have the same fields in order.
const _: () = {
    const WORD: usize = size_of::<u32>();
    assert!(size_of::<Slot>() == WORD * WideSlot::<One>::WORDS);
    assert!(offset_of!(Slot, planes) == 0 && offset_of!(Slot, ray) == 2 * WORD);
    assert!(offset_of!(Slot, interval) == (2 + TraversalRay::<One>::WORDS) * WORD);
    assert!(offset_of!(Slot, order_shift) == size_of::<Slot>() - WORD);
    assert!(Node::plane_offset(2, true) <= u8::MAX as usize && SLOTS.is_multiple_of(MAX_WIDTH));
};

/// The offsets of a node's least or greatest planes, a byte for each axis.
const fn plane_offsets(greatest: bool) -> u32 {
    let x = Node::plane_offset(0, greatest) as u8;
    let y = Node::plane_offset(1, greatest) as u8;
    u32::from_ne_bytes([x, y, Node::plane_offset(2, greatest) as u8, 0])
}

impl<L: Lanes> WideSlot<L> {
    /// With `far_first`, the rays visit the children of each node in reverse order.
    #[inline(always)]
    pub fn new(ray: TraversalRay<L>, interval: Interval<L>, far_first: bool) -> Self {
        let (least, greatest) = (plane_offsets(false), plane_offsets(true));
        let (octant, mut swap) = (ray.slabs.octant(), Int::splat(0));
        for axis in 0..3 {
            let byte = u32::from_ne_bytes((0xff_u32 << (8 * axis)).to_le_bytes());
            swap = octant.has(1 << axis).select(swap | ((least ^ greatest) & byte), swap);
        }
        let order_shift = (octant ^ if far_first { 7 } else { 0 }) * Node::ORDER_BITS;
        Self {
            first_planes: swap ^ least,
            last_planes: swap ^ greatest,
            ray,
            interval,
            order_shift,
        }
    }
}

#[rustfmt::skip]
impl Slot {
    #[inline(always)] pub fn ray<L: Lanes>(&self) -> TraversalRay<L> { Record::broadcast(&self.ray) }
    #[inline(always)] pub fn interval<L: Lanes>(&self) -> Interval<L> { Record::broadcast(&self.interval) }
    #[inline(always)] pub fn order_shift(&self) -> u32 { self.order_shift }
}

impl Slot {
    /// The offsets in a node of the three planes that the ray meets first, and then of the last.
    #[inline(always)]
    pub fn plane_offsets(&self) -> [u8; 6] {
        let [a, b, c, _, x, y, z, _] = self.planes.to_ne_bytes();
        [a, b, c, x, y, z]
    }

    #[inline(always)]
    pub fn end_interval_at(&mut self, hit: Hit) {
        let (far, best) = (hit.distance.into(), Crossing::from_bits(hit.crossing.into()));
        let interval = Interval::<One> { far, best, ..self.interval() };
        interval.write(inlined!(|word, value| self.interval[word] = value.get()));
    }
}

/// Each slot has a stack of `depth` entries with `NONE` at the bottom, which ends its traversal.
#[repr(C)]
pub struct Slots {
    pub slots: [Slot; SLOTS],
    /// Each ray's place in the batch.
    pub rays: [u32; SLOTS],
    /// The place of the top entry of each stack.
    pub tops: [u32; SLOTS],
    /// Where each ray is: a node or leaf of the tree, or `NONE` if the slot is free.
    pub nodes: [u32; SLOTS],
    /// A bit for each primitive of that leaf that passed the rough test and awaits the exact one.
    pub candidates: [u32; SLOTS],
    /// The tree's deepest stack, the subtrees of a handoff, the bottom entry, and room for the
    /// widest store above them.
    pub depth: usize,
    /// The stacks: nodes and leaves with the nearest on top, and the distance at which the ray
    /// enters each.
    pub stack_nodes: Vec<u32>,
    pub stack_distances: Vec<u32>,
}

impl Slots {
    pub fn new(bvh: &Bvh) -> Self {
        const LINE_WORDS: usize = 16;
        // An odd number of cache lines spreads the stacks over the cache's sets.
        let depth =
            ((bvh.stack_depth + SUBTREES + 1 + MAX_WIDTH).div_ceil(LINE_WORDS) | 1) * LINE_WORDS;
        Self {
            slots: [Slot::zeroed(); SLOTS],
            rays: [0; SLOTS],
            tops: [0; SLOTS],
            nodes: [NodeRef::NONE.0; SLOTS],
            candidates: [0; SLOTS],
            depth,
            stack_nodes: vec![NodeRef::NONE.0; SLOTS * depth],
            stack_distances: vec![0; SLOTS * depth],
        }
    }
}

//! The state of each ray in flight.

use crate::accel::Bvh;
use crate::accel::tree::Step;
use crate::simd::MAX_WIDTH;
use bytemuck::{Pod, Zeroable};

/// Rays in flight: enough to hide a wait for memory, and few enough that their state stays in L1.
pub const SLOTS: usize = 96;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Slot {
    /// Bytes 0 to 2 are the offsets in a node of the x, y and z planes that the ray meets first, and
    /// bytes 4 to 6 of those that it meets last. The walk is short of loads, so they are one word.
    pub planes: u64,
    pub probe: [u32; 25],
    pub window: [u32; 4],
    /// The shift that picks its octant's order of children.
    pub order_shift: u32,
}

/// Each slot has a stack of `depth` entries with `DONE` at the bottom, which ends its walk.
#[repr(C)]
pub struct Slots {
    pub slots: [Slot; SLOTS],
    /// Each ray's place in the batch.
    pub rays: [u32; SLOTS],
    /// The place of the top entry of each stack.
    pub tops: [u32; SLOTS],
    /// Where each ray is: a node or leaf of the tree, or `DONE` if the slot is free.
    pub steps: [u32; SLOTS],
    /// A bit for each primitive of that leaf that the ray may cross and has yet to try.
    pub promising: [u32; SLOTS],
    /// The tree's deepest stack, the bottom entry, and room for the widest store above them.
    pub depth: usize,
    /// Nodes and leaves that wait, with the nearest on top, and the distance at which the ray
    /// enters each.
    pub waiting: Vec<u32>,
    pub entries: Vec<u32>,
}

impl Slots {
    pub fn new(bvh: &Bvh) -> Self {
        // An odd number of cache lines spreads the stacks over the cache's sets.
        let depth = ((bvh.deepest_stack + 1 + MAX_WIDTH).div_ceil(16) | 1) * 16;
        Self {
            slots: [Slot::zeroed(); SLOTS],
            rays: [0; SLOTS],
            tops: [0; SLOTS],
            steps: [Step::DONE.0; SLOTS],
            promising: [0; SLOTS],
            depth,
            waiting: vec![Step::DONE.0; SLOTS * depth],
            entries: vec![0; SLOTS * depth],
        }
    }
}

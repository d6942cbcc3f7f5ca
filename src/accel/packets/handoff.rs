//! Handing rays from packet traversal to the ray stream, each with the subtrees that it has left.

use crate::accel::tree::{NodeRef, Row};
use crate::simd::{Float, Int, Lanes, MAX_WIDTH, Mask, to_rows};

/// The most subtrees that one ray can bring.
pub const SUBTREES: usize = size_of::<Row>() / size_of::<u32>();

/// A ray that the stream is to finish. The batch holds its best hit so far.
#[derive(Clone, Copy)]
pub struct Handoff {
    /// Inner nodes below the large primitives, with the one to visit first last.
    pub nodes: Row,
    /// The bits of the distance at which the ray enters each. Unused entries are infinite.
    pub distances: Row,
    /// The ray's place in the batch.
    pub ray: u32,
}

/// The subtrees that each ray of a packet has put off, the latest first.
pub struct Deferred<L: Lanes> {
    nodes: [Int<L>; SUBTREES],
    distances: [Float<L>; SUBTREES],
}

impl<L: Lanes> Deferred<L> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { nodes: [Int::splat(0); _], distances: [f32::INFINITY.into(); _] }
    }

    /// Adds a subtree for some rays. Returns those of them that had no room for it.
    #[inline(always)]
    pub fn push(&mut self, rays: Mask<L>, node: NodeRef, distance: Float<L>) -> Mask<L> {
        let full = rays & self.distances[SUBTREES - 1].lt(f32::INFINITY);
        for at in (1..SUBTREES).rev() {
            self.nodes[at] = rays.select(self.nodes[at - 1], self.nodes[at]);
            self.distances[at] = rays.select(self.distances[at - 1], self.distances[at]);
        }
        self.nodes[0] = rays.select(node.0.into(), self.nodes[0]);
        self.distances[0] = rays.select(distance, self.distances[0]);
        full
    }

    /// Replaces the subtrees of some rays by one that holds them all.
    #[inline(always)]
    pub fn restart(&mut self, rays: Mask<L>, root: NodeRef) {
        for distance in &mut self.distances {
            *distance = rays.select(f32::INFINITY.into(), *distance);
        }
        self.push(rays, root, (-f32::MAX / 2.0).into());
    }

    /// Lists the rays that enter a subtree by `far`. The packet's first ray is `first` in its
    /// batch.
    #[inline(always)]
    pub fn hand_off(&self, first: usize, far: Float<L>, handoffs: &mut Vec<Handoff>) {
        let (mut wanted, mut bits) = (Mask::splat(false), [Int::splat(0); SUBTREES]);
        for (bits, &distance) in bits.iter_mut().zip(&self.distances) {
            let enters = distance.le(far);
            (wanted, *bits) =
                (wanted | enters, enters.select(distance, f32::INFINITY.into()).bits());
        }
        let (mut nodes, mut distances) = ([[0; 8]; MAX_WIDTH], [[0; 8]; MAX_WIDTH]);
        to_rows(self.nodes, &mut nodes);
        to_rows(bits, &mut distances);
        for lane in wanted.lanes() {
            let ray = (first + lane) as u32;
            handoffs.push(Handoff { nodes: nodes[lane], distances: distances[lane], ray });
        }
    }
}

//! Large-packet traversal (Overbeck, Ramamoorthi and Mark 2008): several SIMD packets share one
//! stack, and leave to the ray stream what too few of their rays need.
//!
//! A box is culled in up to three steps, each dearer and tighter than the last:
//!
//! 1. One beam around the bundle tests the eight children of a node.
//! 2. The packets' beams, a lane each, test each child that it meets.
//! 3. Where a packet's beam is wider than the box, its rays test the box one by one. If only a few
//!    enter an inner node, they put it off, and the stream traverses it for them afterward.
//!
//! So the choice between packets and the stream is made for each packet at each node.

use super::beam::NO_RAYS;
use super::culling::{BundleStack, Culling, PACKETS};
use super::handoff::{Deferred, Handoff};
use super::packet::Packet;
use super::triage::{BundleOutcome, Policy, Route, is_too_wide};
use crate::accel::boxes::Boxes;
use crate::accel::leaf::Leaf;
use crate::accel::primitive::Primitive;
use crate::accel::ray::Batch;
use crate::accel::tree::{NODE_ROWS, NodeKind, NodeRef, Row};
use crate::accel::work::Tally;
use crate::accel::{Bvh, Hit, Query, Triangle, Work};
use crate::geometry::Sphere;
use crate::simd::{Int, Lanes, Mask, inlined, set_bits};
use arrayvec::ArrayVec;
use std::ops::Range;

/// Up to `N` packets of consecutive rays. A bundle of one never hands rays off.
pub struct Bundle<'a, L: Lanes, const N: usize> {
    bvh: &'a Bvh,
    query: Query,
    packets: ArrayVec<Packet<L>, N>,
    /// The two rows of each packet's bounds.
    bounds: [[Row; PACKETS]; 2],
    /// For each packet, the rays that enter the present node. It is set only where they were
    /// tested.
    active: [Mask<L>; N],
    deferred: ArrayVec<Deferred<L>, N>,
    /// Which of those each packet has.
    deferred_by: [Option<u8>; N],
    outcome: BundleOutcome,
}

impl<'a, L: Lanes, const N: usize> Bundle<'a, L, N> {
    #[inline(always)]
    pub fn new(bvh: &'a Bvh, query: Query) -> Self {
        Self {
            bvh,
            query,
            packets: ArrayVec::new(),
            bounds: [[NO_RAYS[0]; PACKETS]; 2],
            active: [Mask::splat(false); N],
            deferred: ArrayVec::new(),
            deferred_by: [None; N],
            outcome: BundleOutcome::default(),
        }
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.packets.is_full()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.packets.is_empty()
    }

    /// Adds the next packet of rays to a bundle that is not full, or says where else it should go.
    #[inline(always)]
    pub fn add(&mut self, batch: &Batch, rays: Range<usize>) -> Route {
        let at = self.packets.len();
        // It is built in its place, as nearly all are kept and moving one is slow.
        self.packets.push(Packet::load(batch, rays));
        let (kind, bounds) = (self.packets[at].kind, self.packets[at].bounds());
        [self.bounds[0][at], self.bounds[1][at]] = bounds;
        let route = if N > 1 && is_too_wide(kind, &bounds) {
            Route::Stream
        } else if kind != self.packets[0].kind {
            Route::NextBundle
        } else {
            return Route::Bundle;
        };
        self.packets.truncate(at);
        route
    }

    /// Finds the hits of the rays that were added, which start at `first` in their batch, and makes
    /// room for more. The rays that it lists in `handoffs` are not finished.
    #[inline(always)]
    pub fn cast(
        &mut self,
        (first, hits): (usize, &mut [Hit]),
        (stack, handoffs): (&mut BundleStack, &mut Vec<Handoff>),
        tally: &mut impl Tally,
    ) -> BundleOutcome {
        let handed = handoffs.len();
        self.traverse(stack, tally);
        for (at, packet) in self.packets.iter().enumerate() {
            let first = first + at * L::WIDTH;
            packet.store(&mut hits[first..]);
            if let Some(own) = self.deferred_by[at].take() {
                self.deferred[usize::from(own)].hand_off(first, packet.far(self.query), handoffs);
            }
        }
        self.packets.clear();
        self.deferred.clear();
        BundleOutcome { handoffs: handoffs.len() - handed, ..std::mem::take(&mut self.outcome) }
    }

    #[inline(always)]
    fn traverse(&mut self, stack: &mut BundleStack, tally: &mut impl Tally) {
        let (kind, octant) = (self.packets[0].kind, self.packets[0].octant());
        let mut culling = Culling::new::<N>((&self.bounds, self.packets.len()), kind, octant);
        let (mut node_ref, mut packets, mut top) =
            (NodeRef::ROOT, (1 << self.packets.len()) - 1, 0);
        let policy = Policy::of(kind, culling.fans_out());
        let few = L::WIDTH / policy.sparse;
        loop {
            let node = self.bvh.node(node_ref);
            tally.add(|| Work::node(L::WIDTH * u32::count_ones(packets) as usize, node.len(), 8));
            top +=
                culling.push_children::<N>((node, node_ref), packets, &policy, &mut stack.0[top..]);
            // The children that this bundle misses are mostly those that the next one meets.
            if !self.bvh.is_cached() {
                for child in node.children {
                    self.bvh.prefetch(NodeRef(child));
                }
            }

            // Pops children, and deals with the leaves, until an inner node is to be opened.
            loop {
                let Some(below) = top.checked_sub(1) else {
                    self.outcome.steps *= policy.step_cost;
                    return;
                };
                top = below;
                let child = &stack.0[top];
                packets = culling.reaching(child);
                if packets == 0 {
                    continue;
                }
                let (row, lane, wide) =
                    (child.place as usize, child.place as usize % 8, packets & child.wide);
                let parent =
                    self.bvh.node(NodeRef::new(NodeKind::Inner, row / NODE_ROWS * NODE_ROWS));
                node_ref = NodeRef(child.node);
                self.outcome.steps += 1;
                self.outcome.visits += L::WIDTH * (packets & !wide).count_ones() as usize;
                packets &= !self.test_rays((wide, few), (node_ref, &parent.one_box(lane)), tally);
                match node_ref.kind() {
                    _ if packets == 0 => {}
                    NodeKind::Inner => break,
                    NodeKind::Spheres => {
                        self.visit::<Sphere, L>(node_ref, [packets, wide], &mut culling, tally);
                    }
                    _ => self.visit::<Triangle, L::Eight>(
                        node_ref,
                        [packets, wide],
                        &mut culling,
                        tally,
                    ),
                }
            }
        }
    }

    /// Tests the rays of some packets against the box of a node. Returns the packets that are done
    /// with it, because no ray enters or because those that do have put it off.
    #[inline(always)]
    fn test_rays(
        &mut self,
        (packets, few): (u32, usize),
        (node, boxes): (NodeRef, &Boxes<L>),
        tally: &mut impl Tally,
    ) -> u32 {
        let (mut missed, mut sparse) = (0, 0);
        for at in set_bits(packets.into()) {
            let active = self.packets[at].through(boxes).exists();
            tally.add(|| Work::node(0, active.count(), L::WIDTH));
            self.active[at] = active;
            self.outcome.steps += 1;
            self.outcome.visits += active.count();
            missed |= u32::from(!active.any()) << at;
            sparse |= u32::from(active.count() <= few) << at;
        }
        let Some(root) = self.bvh.large.rest_above(node).filter(|_| N > 1) else { return missed };
        for at in set_bits((sparse & !missed).into()) {
            if self.deferred_by[at].is_none() {
                self.deferred_by[at] = Some(self.deferred.len() as u8);
                self.deferred.push(Deferred::new());
            }
            let deferred = &mut self.deferred[self.deferred_by[at].map_or(0, usize::from)];
            self.outcome.visits -= self.active[at].count();
            let full = deferred.push(self.active[at], node, self.packets[at].through(boxes).enter);
            if full.any() {
                deferred.restart(full, root);
                self.packets[at].retire(full);
            }
        }
        sparse
    }

    /// Intersects some packets with a leaf. The rays of the `tested` ones have tested its box. `W`
    /// is the widest lanes that the leaf fills.
    #[inline(always)]
    fn visit<P: Primitive, W: Lanes>(
        &mut self,
        leaf: NodeRef,
        [packets, tested]: [u32; 2],
        culling: &mut Culling<L::Eight>,
        tally: &mut impl Tally,
    ) {
        let leaf: Leaf<P> = self.bvh.leaf(leaf);
        let (mut chosen, mut busy) = ([0; N], 0);
        for first in (0..P::LANES).step_by(W::WIDTH) {
            culling.meeting(
                P::bounds::<W>(&leaf.shapes(first)),
                packets,
                inlined!(|at, met| {
                    chosen[at] |= met << first;
                    busy |= u64::from(met != 0) << at;
                }),
            );
        }
        // Each pass takes all the packets, so that their long chains of arithmetic overlap.
        let (mut candidates, mut with_candidates) = ([Int::splat(0); N], 0);
        for at in set_bits(busy) {
            let packet = &self.packets[at];
            let active = if tested >> at & 1 == 1 { self.active[at] } else { packet.live() };
            candidates[at] = packet.candidates((&leaf, chosen[at]), active, tally);
            with_candidates |= u64::from(candidates[at].has(!0).any()) << at;
            self.outcome.steps += 1 + active.count().min(chosen[at].count_ones() as usize);
        }
        if with_candidates == 0 {
            return;
        }
        let mut unfinished = with_candidates;
        while unfinished != 0 {
            for at in set_bits(std::mem::take(&mut unfinished)) {
                unfinished |=
                    u64::from((candidates[at] & (candidates[at] - 1)).has(!0).any()) << at;
                self.packets[at].intersect_first(&leaf, &mut candidates[at]);
            }
        }
        culling.shorten(with_candidates, inlined!(|at| self.packets[at].shorten(self.query)));
    }
}

//! Large-packet traversal (Overbeck, Ramamoorthi and Mark 2008): several SIMD packets share one
//! stack, and leave to the ray stream what too few of their rays need.
//!
//! A box is culled in up to three steps, each dearer and tighter than the last:
//!
//! 1. One [`Beam`] around the bundle tests the eight children of a node.
//! 2. The packets' beams, a lane each, test a child as it is popped.
//! 3. Where a packet's beam is wider than the box, its rays test the box one by one. If only a few
//!    enter an inner node, they put it off, and the stream traverses it for them afterward.
//!
//! So the choice between packets and the stream is made for each packet at each node.

use super::beam::{Beam, BeamKind, Beams, BoundsRows, NO_RAYS, RayBounds, facing};
use super::handoff::{Deferred, Handoff};
use super::packet::Packet;
use super::triage::{BundleOutcome, Policy, Route, is_too_wide};
use crate::accel::boxes::{Boxes, Span};
use crate::accel::leaf::Leaf;
use crate::accel::primitive::Primitive;
use crate::accel::ray::Batch;
use crate::accel::tree::{NODE_ROWS, Node, NodeKind, NodeRef, Row};
use crate::accel::work::Tally;
use crate::accel::{Bvh, Hit, Query, Triangle, Work};
use crate::geometry::Sphere;
use crate::simd::{Float, Int, Lanes, Mask, Octet, Record, from_rows, inlined, set_bits};
use arrayvec::ArrayVec;
use std::ops::Range;

/// The most packets in a bundle: one for each of eight lanes.
pub const PACKETS: usize = 8;

/// Up to `N` packets of consecutive rays. A bundle of one never hands rays off.
pub struct Bundle<'a, L: Lanes, const N: usize> {
    bvh: &'a Bvh,
    query: Query,
    packets: ArrayVec<Packet<L>, N>,
    /// The two rows of each packet's bounds.
    bounds: [[Row; PACKETS]; 2],
    /// For each packet, the rays that enter the present node. It is set only where they were tested.
    active: [Mask<L>; N],
    deferred: ArrayVec<Deferred<L>, N>,
    /// Which of those each packet has.
    deferred_by: [Option<u8>; N],
    outcome: BundleOutcome,
}

/// The beams of a traversal, and how far they still reach.
struct Culling<E: Lanes> {
    bundle: Beam<E>,
    bundle_far: f32,
    packets: Beams,
    packet_fars: Float<E>,
    /// That of the first ray, and whether the bundle's beam and any packet's turn against it.
    octant: u32,
    bundle_turns: bool,
    packets_turn: bool,
}

/// Children that wait, with the nearest on top.
pub struct BundleStack(Vec<Waiting>);

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Waiting {
    /// The bits of the parameter at which each packet's beam enters it.
    enter: Row,
    node: u32,
    /// The row of its parent, plus its lane there.
    place: u32,
    /// A bit for each packet whose beam meets it, and for each whose beam is wide beside it.
    packets: u32,
    wide: u32,
}

impl BundleStack {
    pub fn new(bvh: &Bvh) -> Self {
        Self(vec![Waiting::default(); bvh.stack_depth + 1])
    }
}

impl<E: Octet> Culling<E> {
    /// Stacks the children of a node that the beams of some `packets` meet. Returns how many.
    #[inline(always)]
    fn push_children<const N: usize>(
        &self,
        (node, node_ref): (&Node, NodeRef),
        packets: u32,
        policy: &Policy,
        stack: &mut [Waiting],
    ) -> usize {
        let planes = node.facing(self.octant, inlined!(|row| Int::load(row)));
        let span = self.bundle.through(planes, self.bundle_far.into(), self.bundle_turns);
        let children = Int::<E>::load(&node.children);
        let entered = span.exists() & !children.eq(NodeRef::NONE.0);
        let order = Int::<E>::load(&node.order) >> (Node::ORDER_BITS * self.octant) & 7;
        let entered = entered.select(Int::splat(!0), 0.into()).permute(order).lt(0);
        let is_inner = (children & NodeRef::KIND_BITS).eq(NodeKind::Inner as u32);
        let share = is_inner.select(Float::splat(policy.node), policy.leaf.into());
        let narrow = ((planes[1] - planes[0]).abs().largest() * share).to_array();

        let (beams, mut count) = (self.packets.all::<E>(), 0);
        let (enter, leave) = (span.enter.to_array(), span.leave.to_array());
        for rank in entered.lanes() {
            let lane = node.lane(rank % 8, self.octant);
            // The beam of a bundle of one is that of its packet.
            let mut span = Span { enter: enter[lane].into(), leave: leave[lane].into() };
            if N > 1 {
                let planes = node.facing(self.octant, inlined!(|row| Int::splat(row[lane])));
                span = beams.through(planes, self.packet_fars, self.packets_turn);
            }
            let child = &mut stack[count];
            span.enter.bits().store(&mut child.enter);
            (child.node, child.place) = (node.children[lane], (node_ref.row() + lane) as u32);
            child.packets = packets & span.exists().bits();
            child.wide = !beams.width_at(span.leave).le(narrow[lane]).bits();
            count += usize::from(child.packets != 0);
        }
        count
    }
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
    fn culling(&self) -> Culling<L::Eight> {
        let (kind, mut joined): (BeamKind, BoundsRows) = (self.packets[0].kind, NO_RAYS);
        for (joined, rows) in joined.iter_mut().zip(&self.bounds) {
            let mut least = Int::<L::Eight>::load(joined).as_float();
            for row in &rows[..self.packets.len()] {
                least = least.min(Int::load(row).as_float());
            }
            least.bits().store(joined);
        }
        let bundle = RayBounds::<L::Eight>::broadcast(joined.as_flattened());
        let (octant, used) = (self.packets[0].octant(), Mask::first(self.packets.len()));
        let beam = bundle.beam(kind, octant);
        let (mut packets, mut beams) = (bundle, beam);
        if N > 1 {
            let columns = [from_rows(&self.bounds[0]), from_rows(&self.bounds[1])];
            packets = RayBounds::read(inlined!(|word| columns[word / 8][word % 8]));
            beams = packets.beam(kind, octant);
        }
        Culling {
            bundle: beam,
            bundle_far: bundle.far().to_array()[0],
            packets: Beams::new(beams),
            packet_fars: used.select(packets.far(), f32::MIN.into()),
            octant,
            bundle_turns: beam.turns().any(),
            packets_turn: (used & beams.turns()).any(),
        }
    }

    #[inline(always)]
    fn traverse(&mut self, stack: &mut BundleStack, tally: &mut impl Tally) {
        let mut culling = self.culling();
        let (mut node_ref, mut packets, mut top) =
            (NodeRef::ROOT, (1 << self.packets.len()) - 1, 0);
        let policy = Policy::of(self.packets[0].kind, culling.bundle.widens().any());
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
                packets = child.packets
                    & Int::load(&child.enter).as_float().le(culling.packet_fars).bits();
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
        let (mut chosen, mut busy, fars) = ([0; N], 0, culling.packet_fars.to_array());
        for first in (0..P::LANES).step_by(W::WIDTH) {
            let Boxes { least, greatest } = P::bounds::<W>(&leaf.shapes(first));
            let (planes, turns) = (facing([least, greatest], culling.octant), culling.packets_turn);
            for at in set_bits(packets.into()) {
                let met = culling.packets.one(at).through(planes, fars[at].into(), turns).exists();
                chosen[at] |= met.bits() << first;
                busy |= u64::from(met.any()) << at;
            }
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
        for at in set_bits(with_candidates) {
            let (own, far) =
                (Int::lane_numbers().eq(at as u32), self.packets[at].shorten(self.query));
            culling.packet_fars = own.select(far.into(), culling.packet_fars);
        }
        culling.bundle_far = culling.packet_fars.greatest();
    }
}

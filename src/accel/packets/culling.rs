//! Culling boxes for a bundle by its beams: one around all its rays, and one around each packet.

use super::beam::{Beam, BeamKind, Beams, NO_RAYS, RayBounds, facing};
use super::triage::Policy;
use crate::accel::Bvh;
use crate::accel::boxes::{Boxes, Span};
use crate::accel::tree::{Node, NodeKind, NodeRef, Row};
use crate::simd::{Float, Int, Lanes, Mask, Octet, Record, from_rows, inlined, set_bits};

/// The most packets in a bundle: one for each of eight lanes.
pub const PACKETS: usize = 8;

/// The beams of a traversal, and how far they still reach.
pub struct Culling<E: Lanes> {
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
pub struct BundleStack(pub(super) Vec<Waiting>);

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Waiting {
    /// The bits of the parameter at which each packet's beam enters it.
    enter: Row,
    pub node: u32,
    /// The row of its parent, plus its lane there.
    pub place: u32,
    /// A bit for each packet whose beam meets it, and for each whose beam is wide beside it.
    packets: u32,
    pub wide: u32,
}

impl BundleStack {
    pub fn new(bvh: &Bvh) -> Self {
        Self(vec![Waiting::default(); bvh.stack_depth + 1])
    }
}

impl<E: Octet> Culling<E> {
    /// For the first `count` of up to `N` packets, which have these two rows of bounds each.
    #[inline(always)]
    pub fn new<const N: usize>(
        (bounds, count): (&[[Row; PACKETS]; 2], usize),
        kind: BeamKind,
        octant: u32,
    ) -> Self {
        let mut joined = NO_RAYS;
        for (joined, rows) in joined.iter_mut().zip(bounds) {
            let mut least = Int::<E>::load(joined).as_float();
            for row in &rows[..count] {
                least = least.min(Int::load(row).as_float());
            }
            least.bits().store(joined);
        }
        let bundle = RayBounds::<E>::broadcast(joined.as_flattened());
        let (beam, used) = (bundle.beam(kind, octant), Mask::first(count));
        let (mut packets, mut beams) = (bundle, beam);
        if N > 1 {
            let columns = [from_rows(&bounds[0]), from_rows(&bounds[1])];
            packets = RayBounds::read(inlined!(|word| columns[word / 8][word % 8]));
            beams = packets.beam(kind, octant);
        }
        Self {
            bundle: beam,
            bundle_far: bundle.far().to_array()[0],
            packets: Beams::new(beams),
            packet_fars: used.select(packets.far(), f32::MIN.into()),
            octant,
            bundle_turns: beam.turns().any(),
            packets_turn: (used & beams.turns()).any(),
        }
    }

    /// Whether the bundle's beam grows wider along its way.
    #[inline(always)]
    pub fn fans_out(&self) -> bool {
        self.bundle.widens().any()
    }

    /// The packets that still reach a child from the stack.
    #[inline(always)]
    pub fn reaching(&self, child: &Waiting) -> u32 {
        child.packets & Int::load(&child.enter).as_float().le(self.packet_fars).bits()
    }

    /// A bit for each of some boxes that the beam of each of some packets meets.
    #[inline(always)]
    pub fn meeting<W: Lanes>(
        &self,
        boxes: Boxes<W>,
        packets: u32,
        mut put: impl FnMut(usize, u32),
    ) {
        let (planes, fars) =
            (facing([boxes.least, boxes.greatest], self.octant), self.packet_fars.to_array());
        for at in set_bits(packets.into()) {
            put(
                at,
                self.packets
                    .one(at)
                    .through(planes, fars[at].into(), self.packets_turn)
                    .exists()
                    .bits(),
            );
        }
    }

    /// Ends the beams of some packets, each at the parameter that `far` gives for it.
    #[inline(always)]
    pub fn shorten(&mut self, packets: u64, mut far: impl FnMut(usize) -> f32) {
        for at in set_bits(packets) {
            self.packet_fars =
                Int::lane_numbers().eq(at as u32).select(far(at).into(), self.packet_fars);
        }
        self.bundle_far = self.packet_fars.greatest();
    }

    /// Stacks the children of a node that the beams of some `packets` meet. Returns how many.
    #[inline(always)]
    pub fn push_children<const N: usize>(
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

//! Large-packet traversal (Overbeck, Ramamoorthi and Mark 2008): several SIMD packets share one
//! stack.
//!
//! The bundle tests each node with one [`Beam`]. At a leaf, each packet's own beam culls the boxes
//! of the primitives, and only those that remain are tested ray by ray.

use super::beam::{Beam, RayBounds};
use super::packet::Packet;
use super::primitive::Primitive;
use super::ray::Batch;
use super::tree::{Node, NodeKind, NodeRef};
use super::work::Tally;
use super::{Bvh, Hit, Query, Triangle, Work};
use crate::geometry::Sphere;
use crate::math::Vector;
use crate::simd::{Float, Int, Lanes, Record, inlined, set_bits};
use arrayvec::ArrayVec;
use std::ops::Range;

/// A packet is worth its while up to a beam this many leaves wide, and a bundle up to this many.
const WIDEST_PACKET: f32 = 1.5;
const WIDEST: f32 = 3.5;

/// Up to `N` packets of consecutive rays. Only if `N` is 1 may their rays part.
pub struct Bundle<'a, L: Lanes, const N: usize> {
    bvh: &'a Bvh,
    query: Query,
    packets: ArrayVec<Packet<L>, N>,
    /// There is none around rays that part.
    bounds: Option<RayBounds<L::Eight>>,
}

/// What became of rays that were offered to a bundle.
pub enum Offer {
    Taken,
    /// They stay together, but not with this bundle.
    Later,
    /// They part from one another.
    Refused,
}

impl<'a, L: Lanes, const N: usize> Bundle<'a, L, N> {
    #[inline(always)]
    pub fn new(bvh: &'a Bvh, query: Query) -> Self {
        Self { bvh, query, packets: ArrayVec::new(), bounds: None }
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.packets.is_full()
    }

    /// Offers the next packet of rays to a bundle that is not full.
    #[inline(always)]
    pub fn offer(&mut self, batch: &Batch, rays: Range<usize>) -> Offer {
        let (at, leaf) = (self.packets.len(), self.bvh.typical_leaf);
        // It is built in its place, as nearly all are taken and moving one is slow.
        self.packets.push(Packet::load(batch, rays.clone()));
        let (packet, lead) = (&mut self.packets[at], &batch.rays[rays.start - at * L::WIDTH]);
        let refusal = if !packet.follows(&batch.rays[rays.start], WIDEST_PACKET, leaf) {
            if N == 1 { return Offer::Taken } else { Offer::Refused }
        } else if at > 0 && !packet.follows(lead, WIDEST, leaf) {
            Offer::Later
        } else {
            let own = packet.bounds();
            packet.beam = own.beam();
            self.bounds =
                Some(if let Some(bounds) = &self.bounds { bounds.join(&own) } else { own });
            return Offer::Taken;
        };
        self.packets.truncate(at);
        refusal
    }

    /// Finds the hits of the rays that were taken, and makes room for more. `stack` has room for
    /// the deepest stack and eight more.
    #[inline(always)]
    pub fn cast(&mut self, hits: &mut [Hit], stack: &mut [u32], tally: &mut impl Tally) {
        if self.packets.is_empty() {
            return;
        }
        #[expect(clippy::manual_map, reason = "`map` may be compiled outside the kernel")]
        let beam = if let Some(bounds) = &self.bounds { Some(bounds.beam()) } else { None };
        self.traverse(beam.as_ref(), stack, tally);
        for (at, packet) in self.packets.iter().enumerate() {
            packet.store(&mut hits[at * L::WIDTH..]);
        }
        self.packets.clear();
        self.bounds = None;
    }

    #[inline(always)]
    fn traverse(
        &mut self,
        beam: Option<&Beam<L::Eight>>,
        stack: &mut [u32],
        tally: &mut impl Tally,
    ) {
        let (octant, mut top, mut far) = (self.packets[0].octant(), 1, self.far());
        stack[0] = NodeRef::ROOT.0;
        while top > 0 {
            top -= 1;
            let node_ref = NodeRef(stack[top]);
            if node_ref.kind() == NodeKind::Inner {
                let node = self.bvh.node(node_ref);
                let lengths = match beam {
                    Some(beam) => {
                        tally.add(|| Work::node(L::WIDTH * self.packets.len(), node.len(), 8));
                        lengths_in(node, beam, octant, far)
                    }
                    None => self.packets[0].entering(node, self.query, tally),
                };
                let order = Int::<L::Eight>::load(&node.order) >> (Node::ORDER_BITS * octant);
                let met = lengths.bits().permute(order).as_float().ge(0.0);
                Int::load(&node.children).permute(order).compress(met).store(&mut stack[top..]);
                top += met.count();
                // The children that this bundle misses are mostly those that the next one meets.
                for child in node.children {
                    self.bvh.prefetch(NodeRef(child));
                }
                continue;
            }
            match node_ref.kind() {
                NodeKind::Spheres => self.visit::<Sphere>(node_ref, beam, tally),
                _ => self.visit::<Triangle>(node_ref, beam, tally),
            }
            far = self.far();
            if self.query == Query::Any && far == f32::MIN {
                break;
            }
        }
    }

    #[inline(always)]
    fn far(&self) -> f32 {
        self.packets.iter().fold(f32::MIN, |far, p| if p.far > far { p.far } else { far })
    }

    #[inline(always)]
    fn visit<P: Primitive>(
        &mut self,
        leaf: NodeRef,
        beam: Option<&Beam<L::Eight>>,
        tally: &mut impl Tally,
    ) {
        let leaf = self.bvh.leaf::<P>(leaf);
        let (mut chosen, mut busy) = ([0; N], 0);
        if let Some(beam) = beam {
            for first in (0..P::LANES).step_by(8) {
                let planes = beam.planes_of(&P::bounds(&leaf.shapes(first)));
                for (at, packet) in self.packets.iter().enumerate() {
                    let met = packet.beam.length_between(planes, packet.far).ge(0.0);
                    chosen[at] |= met.bits() << first;
                    busy |= u64::from(met.any()) << at;
                }
            }
        } else {
            (chosen[0], busy) = ((1 << leaf.len()) - 1, 1);
        }
        for at in set_bits(busy) {
            self.packets[at].test(&leaf, chosen[at], self.query, tally);
        }
    }
}

#[inline(always)]
fn lengths_in<E: Lanes>(node: &Node, beam: &Beam<E>, octant: u32, far: f32) -> Float<E> {
    let [first, last] = node.planes_facing(octant);
    let first = Vector::read(inlined!(|axis| Int::load(first[axis])));
    beam.length_between((first, Vector::read(inlined!(|axis| Int::load(last[axis])))), far)
}

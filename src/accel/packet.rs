//! A ray in each lane, all walking the tree together.
//!
//! Rays that stay close first try eight boxes or primitives as one [`Beam`], and only what the
//! beam meets is tested ray by ray.

use super::beam::Beam;
use super::boxes::Boxes;
use super::primitive::Primitive;
use super::probe::{Probe, Window};
use super::tree::{Kind, Node, Step, all_of, lanes_used, one_of};
use super::work::Tally;
use super::{Bvh, Query, Triangle, Work};
use crate::geometry::Sphere;
use crate::simd::{Int, Lanes, Mask, set_bits};

pub struct Packet<'a, L: Lanes> {
    pub bvh: &'a Bvh,
    pub probe: Probe<L>,
    pub window: Window<L>,
    pub beam: Option<Beam<L::Eight>>,
    pub query: Query,
}

impl<L: Lanes> Packet<'_, L> {
    /// Narrows the window to each ray's hit. `stack` has room for the deepest stack and eight more;
    /// an entry is a node's step with the lane of one of its children added.
    #[inline(always)]
    pub fn walk(&mut self, stack: &mut [u32], tally: &mut impl Tally) {
        let octant = self.probe.slabs.octant().to_array()[0];
        let (mut step, mut top, mut rays) = (Step::ROOT, 0, L::WIDTH);
        let mut far = self.window.far.greatest();
        loop {
            match step.kind() {
                Kind::Node => {
                    let node = self.bvh.node(step);
                    let order = Int::<L::Eight>::load(&node.order) >> (3 * octant) & 7;
                    let met = self.children_met(node, far, rays, tally);
                    let met = Int::splat(met).has(Int::load(&LANE_BITS).permute(order));
                    (order + step.0).compress(met).store(&mut stack[top..]);
                    top += met.count();
                }
                Kind::Spheres => self.visit::<Sphere>(step, &mut far, rays, tally),
                Kind::Triangles => self.visit::<Triangle>(step, &mut far, rays, tally),
                Kind::Done => {}
            }
            (step, rays) = loop {
                let Some(below) = top.checked_sub(1) else { return };
                top = below;
                let (parent, lane) =
                    (self.bvh.node(Step(stack[top] & !7)), stack[top] as usize & 7);
                let entering = self.entering(&one_of(&parent.planes, lane));
                if entering.any() {
                    break (Step(parent.children[lane]), entering.count());
                }
            };
        }
    }

    /// The rays that still need to look in a box.
    #[inline(always)]
    fn entering(&self, bounds: &Boxes<L>) -> Mask<L> {
        let span = self.probe.slabs.through(bounds, self.window.span());
        let satisfied = self.window.found() & Mask::splat(self.query == Query::Any);
        span.enter.le(span.leave) & !satisfied
    }

    /// A bit for each child that some ray may enter.
    #[inline(always)]
    fn children_met(&self, node: &Node, far: f32, rays: usize, tally: &mut impl Tally) -> u32 {
        let children = || lanes_used(&node.planes[0]);
        if let Some(beam) = &self.beam {
            tally.add(|| Work::node(rays, children() + rays, 8 + L::WIDTH));
            return beam.meets(&all_of(&node.planes), far).bits();
        }
        tally.add(|| Work::node(rays, children() * rays, 8 * L::WIDTH));
        let mut met = 0;
        for lane in 0..8 {
            met |= u32::from(self.entering(&one_of(&node.planes, lane)).any()) << lane;
        }
        met
    }

    #[inline(always)]
    fn visit<P: Primitive>(
        &mut self,
        leaf: Step,
        far: &mut f32,
        rays: usize,
        tally: &mut impl Tally,
    ) {
        let rows = P::rows(self.bvh, leaf);
        let met = match &self.beam {
            Some(beam) => beam.meets(&P::bounds(&all_of(rows)), *far).bits(),
            None => (1 << lanes_used(&rows[0])) - 1,
        };
        for lane in set_bits(met.into()) {
            tally.add(|| Work::primitives(rays, L::WIDTH));
            let shape = one_of(rows, lane);
            if P::may_cross(&shape, &self.probe, &self.window).any() {
                let number = Int::splat(P::numbers(self.bvh, leaf)[lane % 8]);
                self.window.narrow(P::cross(&shape, &self.probe, &self.window, number));
            }
        }
        *far = self.window.far.greatest();
    }
}

const LANE_BITS: [u32; 8] = [1, 2, 4, 8, 16, 32, 64, 128];

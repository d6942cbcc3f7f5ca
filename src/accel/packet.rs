//! A ray in each lane, all walking the tree together.
//!
//! Rays that stay close first try eight boxes or primitives as one [`Beam`], and only what the
//! beam meets is tested ray by ray.

use super::beam::Beam;
use super::primitive::Primitive;
use super::probe::{Probe, Window};
use super::sift::sift;
use super::tree::{Kind, Node, Step};
use super::work::Tally;
use super::{Bvh, Query, Triangle, Work};
use crate::geometry::Sphere;
use crate::math::Vector;
use crate::simd::{Float, Int, Lanes, Mask, Record, inlined};

pub struct Packet<'a, L: Lanes> {
    pub bvh: &'a Bvh,
    pub probe: Probe<L>,
    pub window: Window<L>,
    pub beam: Option<Beam<L::Eight>>,
    pub query: Query,
}

impl<L: Lanes> Packet<'_, L> {
    /// Narrows the window to each ray's hit. `stack` has room for the deepest stack and eight more.
    #[inline(always)]
    pub fn walk(&mut self, stack: &mut [u32], tally: &mut impl Tally) {
        let octant = self.probe.slabs.octant().to_array()[0];
        let (mut top, mut far) = (1, self.window.far.greatest());
        stack[0] = Step::ROOT.0;
        while top > 0 {
            top -= 1;
            let step = Step(stack[top]);
            if step.kind() == Kind::Node {
                let node = self.bvh.node(step);
                let order = Int::<L::Eight>::load(&node.order) >> (3 * octant);
                let met = self
                    .spans_in(node, octant, far, tally)
                    .bits()
                    .permute(order)
                    .as_float()
                    .ge(0.0);
                Int::load(&node.children).permute(order).compress(met).store(&mut stack[top..]);
                top += met.count();
                // The child after the next has that one's whole visit to arrive in.
                self.bvh.ask_for(Step(stack[top.max(2) - 2]));
                continue;
            }
            let may_have_hit = match step.kind() {
                Kind::Spheres => self.visit::<Sphere>(step, far, tally),
                _ => self.visit::<Triangle>(step, far, tally),
            };
            if !may_have_hit {
                continue;
            }
            far = self.searching().select(self.window.far, f32::MIN.into()).greatest();
            if self.query == Query::Any && !self.searching().any() {
                break;
            }
        }
    }

    #[inline(always)]
    fn searching(&self) -> Mask<L> {
        self.window.searching(self.query)
    }

    /// For each child, a number that is at least 0 if some ray may enter it.
    #[inline(always)]
    fn spans_in(
        &self,
        node: &Node,
        octant: u32,
        far: f32,
        tally: &mut impl Tally,
    ) -> Float<L::Eight> {
        if let Some(beam) = &self.beam {
            tally.add(|| Work::node(L::WIDTH, node.len(), 8));
            let [first, last] = node.planes_facing(octant);
            let first = Vector::read(inlined!(|axis| Int::load(first[axis])));
            return beam.length_between(
                first,
                Vector::read(inlined!(|axis| Int::load(last[axis]))),
                far,
            );
        }
        let (mut met, mut rays) = (0, Mask::splat(false));
        for lane in 0..8 {
            let span = self.probe.slabs.through(&node.one_box(lane), self.window.span());
            let entering = span.enter.le(span.leave) & self.searching();
            (met, rays) = (met | u32::from(entering.any()) << lane, rays | entering);
        }
        tally.add(|| Work::node(rays.count(), node.len() * rays.count(), 8 * L::WIDTH));
        Int::load(&LANE_BITS).has(met).select(1.0.into(), (-1.0).into())
    }

    #[inline(always)]
    fn visit<P: Primitive>(&mut self, leaf: Step, far: f32, tally: &mut impl Tally) -> bool {
        let leaf = self.bvh.leaf::<P>(leaf);
        let met = match &self.beam {
            Some(beam) => leaf.boxes_passing(inlined!(|boxes| beam.length_in(boxes, far).ge(0.0))),
            None => (1 << leaf.len()) - 1,
        };
        sift(&leaf, met, (&self.probe, &mut self.window, Mask::splat(true)), tally)
    }
}

const LANE_BITS: [u32; 8] = [1, 2, 4, 8, 16, 32, 64, 128];

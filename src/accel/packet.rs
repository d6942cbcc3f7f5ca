//! A ray in each lane, all walking the tree together.
//!
//! Rays that stay close first try eight boxes or primitives as one [`Beam`], and only what the
//! beam meets is tested ray by ray.

use super::beam::Beam;

use super::primitive::Primitive;
use super::probe::{Probe, Window};
use super::tree::{Kind, Node, Step, all_of, lanes_used, one_of};
use super::work::Tally;
use super::{Bvh, Query, Triangle, Work};
use crate::geometry::Sphere;
use crate::math::Vector;
use crate::simd::{Float, Int, Lanes, Mask, Record, inlined, set_bits};

pub struct Packet<'a, L: Lanes> {
    pub bvh: &'a Bvh,
    pub probe: Probe<L>,
    pub window: Window<L>,
    pub beam: Option<Beam<L::Eight>>,
    pub query: Query,
    /// The work that it may still do, in tests of a primitive. A node counts as three.
    pub allowance: isize,
}

impl<L: Lanes> Packet<'_, L> {
    /// Narrows the window to each ray's hit, unless it gives up and returns false. `stack` has room
    /// for the deepest stack and eight more.
    #[inline(always)]
    pub fn walk(&mut self, stack: &mut [u32], tally: &mut impl Tally) -> bool {
        let octant = self.probe.slabs.octant().to_array()[0];
        let (mut top, mut far) = (1, self.window.far.greatest());
        stack[0] = Step::ROOT.0;
        while top > 0 {
            if self.allowance < 0 {
                return false;
            }
            top -= 1;
            let step = Step(stack[top]);
            if step.kind() == Kind::Node {
                let node = self.bvh.node(step);
                self.allowance -= 3;
                let order = Int::<L::Eight>::load(&node.order) >> (3 * octant);
                let met = self
                    .spans_in(node, octant, far, tally)
                    .bits()
                    .permute(order)
                    .as_float()
                    .ge(0.0);
                Int::load(&node.children).permute(order).compress(met).store(&mut stack[top..]);
                top += met.count();
                if step == Step::ROOT {
                    walls_first(&mut stack[..top]);
                }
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
        true
    }

    #[inline(always)]
    fn searching(&self) -> Mask<L> {
        !(self.window.found() & Mask::splat(self.query == Query::Any))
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
        let children = || lanes_used(&node.planes[0]);
        if let Some(beam) = &self.beam {
            tally.add(|| Work::node(L::WIDTH, children(), 8));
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
            let span = self.probe.slabs.through(&one_of(&node.planes, lane), self.window.span());
            let entering = span.enter.le(span.leave) & self.searching();
            (met, rays) = (met | u32::from(entering.any()) << lane, rays | entering);
        }
        tally.add(|| Work::node(rays.count(), children() * rays.count(), 8 * L::WIDTH));
        Int::load(&LANE_BITS).has(met).select(1.0.into(), (-1.0).into())
    }

    #[inline(always)]
    fn visit<P: Primitive>(&mut self, leaf: Step, far: f32, tally: &mut impl Tally) -> bool {
        let rows = P::rows(self.bvh, leaf);
        let met = match &self.beam {
            Some(beam) => beam.length_in(&P::bounds(&all_of(rows)), far).ge(0.0).bits(),
            None => (1 << lanes_used(&rows[0])) - 1,
        };
        self.allowance -= met.count_ones() as isize;
        let mut may_have_hit = false;
        for lane in set_bits(met.into()) {
            let shape = one_of(rows, lane);
            tally.add(|| {
                let span = self.probe.slabs.through(&P::bounds(&shape), self.window.span());
                Work {
                    primitives: L::WIDTH as u64,
                    ..Work::primitives(span.enter.le(span.leave).count(), L::WIDTH)
                }
            });
            if P::may_cross(&shape, &self.probe, &self.window).any() {
                let number = Int::splat(P::numbers(self.bvh, leaf)[lane % 8]);
                self.window.narrow(P::cross(&shape, &self.probe, &self.window, number));
                may_have_hit = true;
            }
        }
        may_have_hit
    }
}

/// Moves triangles that hang from the root to the top of the stack. They are the walls and floors
/// of a scene, which hide much, and whose centres say little of when a ray meets them.
#[inline(always)]
fn walls_first(stack: &mut [u32]) {
    let is_wall = |&step: &u32| Step(step).kind() == Kind::Triangles;
    if stack.iter().any(is_wall) {
        stack.sort_by_key(is_wall);
    }
}

const LANE_BITS: [u32; 8] = [1, 2, 4, 8, 16, 32, 64, 128];

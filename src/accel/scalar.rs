//! One ray, one box and one primitive at a time: the baseline.

use super::primitive::Primitive;
use super::probe::{Probe, Window};
use super::ray::Batch;
use super::tree::{Kind, Row, Step};
use super::work::Tally;
use super::{Bvh, Crossing, Query, Triangle, Work};
use crate::geometry::Sphere;
use crate::math::Vector;
use crate::simd::{Int, Lanes, Record, inlined};

/// Casts a batch on lanes of width one.
#[inline(always)]
pub fn cast<L: Lanes>(bvh: &Bvh, batch: &mut Batch, tally: &mut impl Tally) {
    let mut stack = Vec::with_capacity(bvh.deepest_stack);
    for ray in 0..batch.rays.len() {
        let (probe, mut window) =
            Probe::<L>::new(&batch.rays[ray..], Crossing::from_bits(batch.after(ray).into()));
        let octant = probe.slabs.octant().to_array()[0];
        stack.clear();
        stack.push((Step::ROOT, window.near));
        while let Some((step, enter)) = stack.pop() {
            if enter.gt(window.far).any() {
                continue;
            }
            match step.kind() {
                Kind::Node => {
                    let node = bvh.node(step);
                    let [first, last] = node.planes_facing(octant);
                    tally.add(|| Work::node(1, 1, 1));
                    for rank in 0..8 {
                        let lane = node.lane(rank, octant);
                        let child = Step(node.children[lane]);
                        if child == Step::DONE {
                            continue;
                        }
                        let span = probe.slabs.between(
                            planes(first, lane),
                            planes(last, lane),
                            window.span(),
                        );
                        if span.enter.le(span.leave).any() {
                            stack.push((child, span.enter));
                        }
                    }
                }
                Kind::Spheres => visit::<L, Sphere>(bvh, step, &probe, &mut window, tally),
                Kind::Triangles => visit::<L, Triangle>(bvh, step, &probe, &mut window, tally),
                Kind::Done => {}
            }
            if batch.query == Query::Any && window.found().any() {
                break;
            }
        }
        window.store(&mut batch.hits[ray..]);
    }
}

#[inline(always)]
fn planes<L: Lanes>(rows: [&Row; 3], lane: usize) -> Vector<L> {
    Vector::read(inlined!(|axis| Int::splat(rows[axis][lane])))
}

#[inline(always)]
fn visit<L: Lanes, P: Primitive>(
    bvh: &Bvh,
    leaf: Step,
    probe: &Probe<L>,
    window: &mut Window<L>,
    tally: &mut impl Tally,
) {
    let leaf = bvh.leaf::<P>(leaf);
    for lane in (0..P::LANES).take_while(|&lane| leaf.is_used(lane)) {
        tally.add(|| Work::primitives(1, 1));
        let (shape, number) = leaf.one(lane);
        if P::may_cross(&shape, probe).any() {
            window.narrow(P::cross(&shape, probe, window, number));
        }
    }
}

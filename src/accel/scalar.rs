//! One ray, one box and one primitive at a time: the baseline.

use super::primitive::Primitive;
use super::probe::{Probe, Window};
use super::ray::Batch;
use super::tree::{Kind, Step, one_of};
use super::work::Tally;
use super::{Bvh, Query, Triangle, Work};
use crate::geometry::Sphere;
use crate::math::Vector;
use crate::simd::{Float, Int, Lanes};

/// Casts a batch on lanes of width one.
#[inline(always)]
pub fn cast<L: Lanes>(bvh: &Bvh, batch: &mut Batch, tally: &mut impl Tally) {
    let mut stack = Vec::with_capacity(bvh.deepest_stack);
    for ray in 0..batch.rays.len() {
        let (probe, mut window) = Probe::<L>::new(&batch.rays[ray..], batch.after(ray).into());
        let octant = probe.slabs.octant().to_array()[0];
        let first_row = |axis: usize| axis + 3 * (octant as usize >> axis & 1);
        let first = [first_row(0), first_row(1), first_row(2)];
        let last = [(first[0] + 3) % 6, (first[1] + 3) % 6, (first[2] + 3) % 6];
        stack.clear();
        stack.push((Step::ROOT, window.near));
        while let Some((step, enter)) = stack.pop() {
            if enter.gt(window.far).any() {
                continue;
            }
            match step.kind() {
                Kind::Node => {
                    let node = bvh.node(step);
                    tally.add(|| Work::node(1, 1, 1));
                    for rank in 0..8 {
                        let lane = node.lane(rank, octant);
                        let child = Step(node.children[lane]);
                        if child == Step::DONE {
                            continue;
                        }
                        let (first, last) =
                            (planes(&node.planes, first, lane), planes(&node.planes, last, lane));
                        let span = probe.slabs.between(first, last, window.span());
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
fn planes<L: Lanes>(planes: &[[u32; 8]; 6], [x, y, z]: [usize; 3], lane: usize) -> Vector<L> {
    let plane = |row: usize| Float::splat(f32::from_bits(planes[row][lane]));
    Vector::new(plane(x), plane(y), plane(z))
}

#[inline(always)]
fn visit<L: Lanes, P: Primitive>(
    bvh: &Bvh,
    leaf: Step,
    probe: &Probe<L>,
    window: &mut Window<L>,
    tally: &mut impl Tally,
) {
    let rows = P::rows(bvh, leaf);
    for lane in 0..8 {
        if f32::from_bits(rows[0][lane]).is_nan() {
            break;
        }
        tally.add(|| Work::primitives(1, 1));
        let shape = one_of(rows, lane);
        if P::may_cross(&shape, probe, window).any() {
            window.narrow(P::cross(&shape, probe, window, Int::splat(P::numbers(bvh, leaf)[lane])));
        }
    }
}

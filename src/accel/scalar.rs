//! Scalar stack traversal: one ray, one box and one primitive at a time. It is the baseline.

use super::primitive::Primitive;
use super::ray::Batch;
use super::traversal_ray::{Interval, TraversalRay};
use super::tree::{NodeKind, NodeRef, Row};
use super::work::Tally;
use super::{Bvh, Crossing, Query, Triangle, Work};
use crate::geometry::Sphere;
use crate::math::Vector;
use crate::simd::{Int, Lanes, Record, inlined};

/// Casts a batch on lanes of width one.
#[inline(always)]
pub fn cast<L: Lanes>(bvh: &Bvh, batch: &mut Batch, tally: &mut impl Tally) {
    let mut stack = Vec::with_capacity(bvh.stack_depth);
    for at in 0..batch.rays.len() {
        let (ray, mut interval) =
            TraversalRay::<L>::new(&batch.rays[at..], Crossing::from_bits(batch.after(at).into()));
        let octant = ray.slabs.octant().to_array()[0];
        stack.clear();
        stack.push((NodeRef::ROOT, interval.near));
        while let Some((node_ref, enter)) = stack.pop() {
            if enter.gt(interval.far).any() {
                continue;
            }
            match node_ref.kind() {
                NodeKind::Inner => {
                    let node = bvh.node(node_ref);
                    let [first, last] = node.planes_facing(octant);
                    tally.add(|| Work::node(1, 1, 1));
                    for rank in 0..8 {
                        let lane = node.lane(rank, octant);
                        let child = NodeRef(node.children[lane]);
                        if child == NodeRef::NONE {
                            continue;
                        }
                        let span = ray.slabs.between(
                            planes(first, lane),
                            planes(last, lane),
                            interval.span(),
                        );
                        if span.exists().any() {
                            stack.push((child, span.enter));
                        }
                    }
                }
                NodeKind::Spheres => visit::<L, Sphere>(bvh, node_ref, &ray, &mut interval, tally),
                NodeKind::Triangles => {
                    visit::<L, Triangle>(bvh, node_ref, &ray, &mut interval, tally)
                }
                NodeKind::None => {}
            }
            if batch.query == Query::Any && interval.found().any() {
                break;
            }
        }
        interval.store(&mut batch.hits[at..]);
    }
}

#[inline(always)]
fn planes<L: Lanes>(rows: [&Row; 3], lane: usize) -> Vector<L> {
    Vector::read(inlined!(|axis| Int::splat(rows[axis][lane])))
}

#[inline(always)]
fn visit<L: Lanes, P: Primitive>(
    bvh: &Bvh,
    leaf: NodeRef,
    ray: &TraversalRay<L>,
    interval: &mut Interval<L>,
    tally: &mut impl Tally,
) {
    let leaf = bvh.leaf::<P>(leaf);
    for lane in (0..P::LANES).take_while(|&lane| leaf.is_used(lane)) {
        tally.add(|| Work::primitives(1, 1));
        let (shape, id) = leaf.one(lane);
        if P::may_hit(&shape, ray).any() {
            interval.narrow(P::intersect(&shape, ray, interval, id));
        }
    }
}

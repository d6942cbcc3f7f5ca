//! Intersecting a ray packet with the primitives of one leaf.

use crate::accel::leaf::Leaf;
use crate::accel::primitive::Primitive;
use crate::accel::traversal_ray::{Interval, TraversalRay};
use crate::accel::work::{Tally, Work};
use crate::simd::{Int, Lanes, Mask, One, Record, inlined, set_bits};

/// Narrows the intervals of the `active` rays by the primitives that `chosen` has bits for.
///
/// All rays take the rough test of each primitive. The exact test is several times as long, so for
/// that each ray picks its own candidate, and one test mostly serves the whole leaf.
#[inline(always)]
pub fn intersect_leaf<L: Lanes, P: Primitive>(
    leaf: &Leaf<P>,
    chosen: u32,
    (ray, interval, active): (&TraversalRay<L>, &mut Interval<L>, Mask<L>),
    tally: &mut impl Tally,
) {
    let candidates = candidates_by_primitive(leaf, chosen, (ray, interval), tally);
    let mut candidates = active.select(candidates, 0.into());
    while candidates.has(!0).any() {
        intersect_first(leaf, &mut candidates, (ray, interval));
    }
}

/// For each ray, a bit for each of the `chosen` primitives that passes the rough test. The lanes
/// hold the rays, so it suits a packet with many active ones.
#[inline(always)]
pub fn candidates_by_primitive<L: Lanes, P: Primitive>(
    leaf: &Leaf<P>,
    chosen: u32,
    (ray, interval): (&TraversalRay<L>, &Interval<L>),
    tally: &mut impl Tally,
) -> Int<L> {
    let mut candidates = Int::<L>::splat(0);
    for lane in set_bits(chosen.into()) {
        let (shape, id) = leaf.one(lane);
        tally.add(|| {
            let useful = ray.slabs.through(&P::bounds(&shape), interval.span()).exists().count();
            Work { primitives: L::WIDTH as u64, ..Work::primitives(useful, L::WIDTH) }
        });
        let passes = P::may_hit(&shape, ray) & !P::is_behind(interval, id);
        candidates = passes.select(candidates | 1 << lane, candidates);
    }
    candidates
}

/// The same for the rays that `active` has bits for. The lanes hold the primitives, so it suits a
/// packet with few active rays. Lanes twice as wide as the leaf take two rays at a time.
#[inline(always)]
pub fn candidates_by_ray<L: Lanes, P: Primitive>(
    leaf: &Leaf<P>,
    mut active: u32,
    ray: &TraversalRay<L>,
    tally: &mut impl Tally,
) -> Int<L> {
    let (lanes, mut candidates) = (Int::<L>::lane_numbers(), Int::splat(0));
    while active != 0 {
        let mut rays = [active.trailing_zeros(); 2];
        active &= active - 1;
        if L::WIDTH > P::LANES {
            rays[1] = active.trailing_zeros();
            active &= active.wrapping_sub(1);
        }
        let which = lanes.lt(P::LANES as u32).select(Int::splat(rays[0]), rays[1].into());
        let (own, mut passed) = (permuted(*ray, which), 0);
        for first in (0..P::LANES).step_by(L::WIDTH) {
            let shapes =
                if L::WIDTH > P::LANES { leaf.picked(lanes).0 } else { leaf.shapes(first) };
            passed |= P::may_hit(&shapes, &own).bits() << first;
        }
        tally.add(|| Work::primitives(leaf.len(), P::LANES.max(L::WIDTH)));
        if L::WIDTH > P::LANES {
            candidates = lanes.eq(rays[1]).select((passed >> P::LANES).into(), candidates);
        }
        candidates = lanes.eq(rays[0]).select((passed % (1 << P::LANES)).into(), candidates);
    }
    candidates
}

/// Narrows each ray's interval by the exact test of its first candidate, and removes that.
#[inline(always)]
pub fn intersect_first<L: Lanes, P: Primitive>(
    leaf: &Leaf<P>,
    candidates: &mut Int<L>,
    (ray, interval): (&TraversalRay<L>, &mut Interval<L>),
) {
    // A ray with none tests some primitive of the leaf, which can do no harm.
    let (shape, id) = leaf.picked(candidates.lowest_bit());
    interval.narrow(P::intersect(&shape, ray, interval, id));
    *candidates = *candidates & (*candidates - 1);
}

#[inline(always)]
fn permuted<L: Lanes>(ray: TraversalRay<L>, lanes: Int<L>) -> TraversalRay<L> {
    let mut words = [Int::splat(0); TraversalRay::<One>::WORDS];
    ray.write(inlined!(|word, value| words[word] = value));
    Record::read(inlined!(|word| words[word].permute(lanes)))
}

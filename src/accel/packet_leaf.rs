//! Intersecting a ray packet with the primitives of one leaf.

use super::leaf::Leaf;
use super::primitive::Primitive;
use super::traversal_ray::{Interval, TraversalRay};
use super::work::{Tally, Work};
use crate::simd::{Int, Lanes, Mask, set_bits};

/// Narrows the intervals of the `active` rays by the primitives that `chosen` has bits for. Returns
/// whether any ray passed a rough test.
///
/// All rays take the rough test of each primitive. The exact test is several times as long, so for
/// that each ray picks its own candidate, and one test mostly serves the whole leaf.
#[inline(always)]
pub fn intersect_leaf<L: Lanes, P: Primitive>(
    leaf: &Leaf<P>,
    chosen: u32,
    (ray, interval, active): (&TraversalRay<L>, &mut Interval<L>, Mask<L>),
    tally: &mut impl Tally,
) -> bool {
    let mut candidates = Int::<L>::splat(0);
    for lane in set_bits(chosen.into()) {
        let (shape, id) = leaf.one(lane);
        tally.add(|| {
            let span = ray.slabs.through(&P::bounds(&shape), interval.span());
            let useful = span.enter.le(span.leave).count();
            Work { primitives: L::WIDTH as u64, ..Work::primitives(useful, L::WIDTH) }
        });
        let passes = P::may_hit(&shape, ray) & !P::is_behind(interval, id);
        candidates = passes.select(candidates | 1 << lane, candidates);
    }
    candidates = active.select(candidates, 0.into());
    let any_candidate = candidates.has(!0).any();
    while candidates.has(!0).any() {
        let (shape, id) = leaf.picked(candidates.lowest_bit());
        interval.narrow(P::intersect(&shape, ray, interval, id));
        candidates = candidates & (candidates - 1);
    }
    any_candidate
}

//! A ray in each lane against one leaf.

use super::leaf::Leaf;
use super::primitive::Primitive;
use super::probe::{Probe, Window};
use super::work::{Tally, Work};
use crate::simd::{Int, Lanes, Mask, set_bits};

/// Narrows the windows of some `rays` by the primitives that `chosen` has bits for. Returns
/// whether any ray came near one.
///
/// All rays take the quick test of each primitive. The full test is several times as long, so for
/// that each ray picks its own primitive, and one test mostly serves the whole leaf.
#[inline(always)]
pub fn sift<L: Lanes, P: Primitive>(
    leaf: &Leaf<P>,
    chosen: u32,
    (probe, window, rays): (&Probe<L>, &mut Window<L>, Mask<L>),
    tally: &mut impl Tally,
) -> bool {
    let mut near = Int::<L>::splat(0);
    for lane in set_bits(chosen.into()) {
        let (shape, number) = leaf.one(lane);
        tally.add(|| {
            let span = probe.slabs.through(&P::bounds(&shape), window.span());
            let useful = span.enter.le(span.leave).count();
            Work { primitives: L::WIDTH as u64, ..Work::primitives(useful, L::WIDTH) }
        });
        let promising = P::may_cross(&shape, probe) & !P::is_behind(window, number);
        near = promising.select(near | 1 << lane, near);
    }
    near = rays.select(near, 0.into());
    let came_near = near.has(!0).any();
    while near.has(!0).any() {
        let (shape, number) = leaf.picked(near.lowest_bit());
        window.narrow(P::cross(&shape, probe, window, number));
        near = near & (near - 1);
    }
    came_near
}

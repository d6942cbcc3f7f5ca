//! What the walks need to know of a kind of primitive.

use super::Bvh;
use super::boxes::Boxes;
use super::probe::{Probe, Window};
use super::tree::{Kind, Row, Step};
use crate::simd::{Float, Int, Lanes, Mask, One, Record};

/// The tests are lane-wise, so they serve one ray against eight primitives, many rays against
/// one, and one against one.
pub trait Primitive {
    type In<L: Lanes>: Record<L>;
    const KIND: Kind;
    const ROWS: usize = <Self::In<One> as Record<One>>::WORDS;

    /// The shapes of a leaf.
    #[inline(always)]
    fn rows(bvh: &Bvh, leaf: Step) -> &[Row] {
        &bvh.rows[leaf.row()..][..Self::ROWS]
    }

    /// The primitive numbers of a leaf.
    fn numbers(bvh: &Bvh, leaf: Step) -> &Row;

    fn bounds<L: Lanes>(shape: &Self::In<L>) -> Boxes<L>;

    /// A quick test that passes wherever there is a crossing in the window.
    fn may_cross<L: Lanes>(shape: &Self::In<L>, probe: &Probe<L>, window: &Window<L>) -> Mask<L>;

    /// The primitives of a leaf that a ray is done with. `number` is called only if it is needed.
    fn is_behind<L: Lanes>(window: &Window<L>, number: impl FnOnce() -> Int<L>) -> Mask<L>;

    /// The first crossing that is not before the window. Its distance is NaN if there is none.
    fn cross<L: Lanes>(
        shape: &Self::In<L>,
        probe: &Probe<L>,
        window: &Window<L>,
        number: Int<L>,
    ) -> (Float<L>, Int<L>);
}

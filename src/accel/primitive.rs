//! What a traversal needs to know of a kind of primitive.

use super::boxes::Boxes;
use super::crossing::Crossing;
use super::leaf::{LEAF_WORDS, LeafId};
use super::traversal_ray::{Interval, TraversalRay};
use super::tree::NodeKind;
use crate::math::Vector;
use crate::simd::{Float, Lanes, Mask, One, Record};
use ultraviolet::DVec3;

/// The tests are lane-wise, so they serve one ray against a leaf, many rays against one
/// primitive, and one against one.
pub trait Primitive {
    type In<L: Lanes>: Record<L>;
    const KIND: NodeKind;
    const WORDS: usize = <Self::In<One> as Record<One>>::WORDS;
    /// How many a leaf holds.
    const LANES: usize = LEAF_WORDS / (Self::WORDS + 1);

    /// How often one ray can cross one.
    const MOST_CROSSINGS: usize;

    fn closest_point(shape: &Self::In<One>, to: DVec3) -> DVec3;

    /// At most the distance to a point, but for rounding. It need not be finite.
    fn least_distance<L: Lanes>(shape: &Self::In<L>, to: Vector<L>) -> Float<L>;

    fn bounds<L: Lanes>(shape: &Self::In<L>) -> Boxes<L>;

    /// A rough test that passes wherever the ray has a crossing.
    fn may_hit<L: Lanes>(shape: &Self::In<L>, ray: &TraversalRay<L>) -> Mask<L>;

    /// The primitives that a ray is done with.
    fn is_behind<L: Lanes>(interval: &Interval<L>, id: LeafId<L>) -> Mask<L>;

    /// The first crossing that is not before the interval. Its distance is NaN if there is none.
    fn intersect<L: Lanes>(
        shape: &Self::In<L>,
        ray: &TraversalRay<L>,
        interval: &Interval<L>,
        id: LeafId<L>,
    ) -> (Float<L>, Crossing<L>);
}

//! Interval-arithmetic culling (Boulos, Wald and Shirley 2006): a beam around many rays, which
//! tests eight boxes for all of them at once.

use super::boxes::{Boxes, PADDING};
use super::traversal_ray::{Interval, TraversalRay};
use crate::math::Vector;
use crate::simd::{Float, Lanes, record};

record! {
    /// The ranges that some rays span, the same in every lane.
    pub struct RayBounds<L> {
        inverses: Boxes<L>,
        origins: Boxes<L>,
        near: Float<L>,
    }
}

record! {
    /// Interval arithmetic over rays of one octant (Boulos et al. 2006).
    pub struct Beam<L> {
        least: Side<L>,
        greatest: Side<L>,
        near: Float<L>,
    }
}

record! {
    /// One end of the inverse directions, with offsets as in `Slabs` from the foremost origin and
    /// the hindmost.
    struct Side<L> {
        inverse: Vector<L>,
        enter: Vector<L>,
        leave: Vector<L>,
    }
}

#[inline(always)]
fn range<L: Lanes>(v: Vector<L>) -> Boxes<L::Eight> {
    Boxes {
        least: Vector::new(v.x.least(), v.y.least(), v.z.least()),
        greatest: Vector::new(v.x.greatest(), v.y.greatest(), v.z.greatest()),
    }
}

impl<E: Lanes> RayBounds<E> {
    /// The rays must be valid and of one octant.
    #[inline(always)]
    pub fn around<L: Lanes<Eight = E>>(ray: &TraversalRay<L>, interval: &Interval<L>) -> Self {
        let first = ray.origin.lane(0);
        let is_pinhole = (ray.origin - first).abs().largest().eq(0.0).all();
        let origins = if is_pinhole {
            Boxes { least: first.into(), greatest: first.into() }
        } else {
            range(ray.origin)
        };
        let near = interval.near.least().into();
        Self { inverses: range(ray.slabs.inverse), origins, near }
    }

    #[inline(always)]
    pub fn join(&self, other: &Self) -> Self {
        Self {
            inverses: self.inverses.join(&other.inverses),
            origins: self.origins.join(&other.origins),
            near: self.near.min(other.near),
        }
    }

    #[inline(always)]
    pub fn beam(&self) -> Beam<E> {
        // Padding twice keeps the beam outside every ray's own padded test.
        let origins = Boxes::padded(self.origins.least, self.origins.greatest);
        let Boxes { least, greatest } = self.inverses;
        let (hindmost, foremost) = Boxes::padded(origins.least, origins.greatest).facing(least);
        Beam {
            least: Side { inverse: least, enter: -foremost * least, leave: -hindmost * least },
            greatest: Side {
                inverse: greatest,
                enter: -foremost * greatest,
                leave: -hindmost * greatest,
            },
            near: self.near,
        }
    }
}

impl<E: Lanes> Beam<E> {
    /// The planes of boxes that the beam meets first, and those that it meets last.
    #[inline(always)]
    pub fn planes_of(&self, boxes: &Boxes<E>) -> (Vector<E>, Vector<E>) {
        boxes.facing(self.least.inverse)
    }

    /// How long the beam is between such planes, up to `far`. It is negative or NaN where no ray
    /// enters.
    #[inline(always)]
    pub fn length_between(&self, (first, last): (Vector<E>, Vector<E>), far: f32) -> Float<E> {
        let (a, b) = (&self.least, &self.greatest);
        let enter =
            first.mul_add(a.inverse, a.enter).min(first.mul_add(b.inverse, b.enter)).largest();
        let leave =
            last.mul_add(a.inverse, a.leave).max(last.mul_add(b.inverse, b.leave)).smallest();
        enter.abs().mul_add(PADDING, leave.min(far)) - self.near.max(enter)
    }
}

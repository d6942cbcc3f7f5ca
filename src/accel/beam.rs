//! A bound on a whole packet of rays, which tests eight boxes for all of them at once.

use super::boxes::{Boxes, PADDING};
use super::probe::{Probe, Window};
use super::tree::TypicalLeaf;
use crate::math::Vector;
use crate::simd::{Float, Lanes, Octet};

/// A packet is worth its while up to a beam this many leaves wide.
const WIDEST: f32 = 1.5;

/// Interval arithmetic over rays of one octant (Boulos et al. 2006).
pub struct Beam<E: Octet> {
    /// The least and the greatest inverse direction.
    inverse: [Vector<E>; 2],
    /// The offsets that go with each, as in `Slabs`, from the foremost and the hindmost origin.
    enter: [Vector<E>; 2],
    leave: [Vector<E>; 2],
    near: Float<E>,
}

#[inline(always)]
fn range<L: Lanes>(v: Vector<L>) -> Boxes<L::Eight> {
    Boxes {
        least: Vector::new(v.x.least(), v.y.least(), v.z.least()),
        greatest: Vector::new(v.x.greatest(), v.y.greatest(), v.z.greatest()),
    }
}

impl<E: Octet> Beam<E> {
    /// The beam around valid rays of one octant that stay close for the size of the leaves.
    #[inline(always)]
    pub fn around<L: Lanes<Eight = E>>(
        probe: &Probe<L>,
        window: &Window<L>,
        leaf: TypicalLeaf,
    ) -> Option<Self> {
        let octant = probe.slabs.octant();
        if !(octant.eq(octant.to_array()[0]) & window.near.le(window.far)).all() {
            return None;
        }
        let heading = probe.direction * probe.inverse_length_squared.sqrt();
        let reach = (probe.origin - leaf.centre).length().to_array()[0];
        let from_first = (heading - heading.lane(0))
            .abs()
            .mul_add(reach, (probe.origin - probe.origin.lane(0)).abs());
        if !from_first.largest().le(WIDEST * leaf.width).all() {
            return None;
        }
        let (Boxes { least, greatest }, first) = (range(probe.slabs.inverse), probe.origin.lane(0));
        let is_pinhole = (probe.origin - first).abs().largest().eq(0.0).all();
        let origins = if is_pinhole {
            Boxes { least: first.into(), greatest: first.into() }
        } else {
            range(probe.origin)
        };
        // Padding twice keeps the beam outside every ray's own padded test.
        let origins = Boxes::padded(origins.least, origins.greatest);
        let (hindmost, foremost) = Boxes::padded(origins.least, origins.greatest).facing(least);
        Some(Self {
            inverse: [least, greatest],
            enter: [-foremost * least, -foremost * greatest],
            leave: [-hindmost * least, -hindmost * greatest],
            near: window.near.least().into(),
        })
    }

    /// How long the beam is in each box, up to `far`. It is negative or NaN where no ray enters.
    #[inline(always)]
    pub fn length_in(&self, boxes: &Boxes<E>, far: f32) -> Float<E> {
        let (first, last) = boxes.facing(self.inverse[0]);
        self.length_between(first, last, far)
    }

    /// The same, for the planes that the beam meets first and those that it meets last.
    #[inline(always)]
    pub fn length_between(&self, first: Vector<E>, last: Vector<E>, far: f32) -> Float<E> {
        let [a, b] = self.inverse;
        let enter = first.mul_add(a, self.enter[0]).min(first.mul_add(b, self.enter[1])).largest();
        let leave = last.mul_add(a, self.leave[0]).max(last.mul_add(b, self.leave[1])).smallest();
        enter.abs().mul_add(PADDING, leave.min(far)) - self.near.max(enter)
    }
}

//! Orthonormal frames over lanes.

use super::Vector;
use crate::simd::{Float, Lanes, record};

record! {
    /// Three unit vectors at right angles.
    pub struct Frame<L> {
        pub x: Vector<L>,
        pub y: Vector<L>,
        pub z: Vector<L>,
    }
}

impl<L: Lanes> Frame<L> {
    /// A frame around a unit vector, with no branch (Duff et al. 2017).
    #[inline(always)]
    pub fn around(z: Vector<L>) -> Self {
        let sign = Float::splat(1.0).times_sign(z.z);
        let a = -1.0 / (sign + z.z);
        let b = z.x * z.y * a;
        Self {
            x: Vector::new((sign * z.x).mul_add(z.x * a, 1.0), sign * b, -(sign * z.x)),
            y: Vector::new(b, z.y.mul_add(z.y * a, sign), -z.y),
            z,
        }
    }

    #[inline(always)]
    pub fn to_local(self, v: Vector<L>) -> Vector<L> {
        Vector::new(v.dot(self.x), v.dot(self.y), v.dot(self.z))
    }

    #[inline(always)]
    pub fn to_world(self, v: Vector<L>) -> Vector<L> {
        self.x.mul_add(v.x, self.y.mul_add(v.y, self.z * v.z))
    }
}

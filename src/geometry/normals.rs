//! Geometric normals, shading normals, and the matrix that transforms normals.

use crate::math::single;
use ultraviolet::{DMat3, DVec3, Vec3};

/// Points out of the triangle's front, and is twice as long as its area.
pub fn area_normal([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

/// A direction as a shading normal. One with no usable length gives zero, which means flat.
pub fn unit_normal(direction: DVec3) -> Vec3 {
    if direction.mag().is_normal() { single(direction.normalized()).into() } else { Vec3::zero() }
}

/// The matrix that transforms normals when `linear` transforms points: its inverse transpose,
/// times its determinant.
pub fn cofactors(linear: DMat3) -> DMat3 {
    let [x, y, z] = linear.cols;
    DMat3::new(y.cross(z), z.cross(x), x.cross(y))
}

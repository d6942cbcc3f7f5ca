//! Warps: from the unit square to discs, triangles and directions around +z.

use crate::math::Vector;
use crate::simd::{Float, Lanes};

/// Uniform on the unit disc in the xy plane.
#[inline(always)]
pub fn disc<L: Lanes>([u, v]: [Float<L>; 2]) -> Vector<L> {
    let (radius, (sin, cos)) = (u.sqrt(), v.sin_cos_turns());
    Vector::new(radius * cos, radius * sin, 0.0)
}

/// A direction with pdf z / pi.
#[inline(always)]
pub fn cosine<L: Lanes>(square: [Float<L>; 2]) -> Vector<L> {
    Vector { z: (1.0 - square[0]).sqrt(), ..disc(square) }
}

/// A direction uniform over z >= 1 - `depth`, whose solid angle is 2 pi `depth`. A depth of 2
/// is the whole sphere. Depths stay precise for narrow cones, where cosines do not.
#[inline(always)]
pub fn cone<L: Lanes>([u, v]: [Float<L>; 2], depth: Float<L>) -> Vector<L> {
    let drop = u * depth;
    Vector { z: 1.0 - drop, ..disc([drop * (2.0 - drop), v]) }
}

/// The depth of the cone that a sphere fills, or 2 from inside it.
#[inline(always)]
pub fn cone_depth<L: Lanes>(radius: Float<L>, distance_squared: Float<L>) -> Float<L> {
    let sin_squared = radius.squared() / distance_squared;
    sin_squared.lt(1.0).select(sin_squared / ((1.0 - sin_squared).sqrt() + 1.0), 2.0.into())
}

/// The weights of a triangle's second and third corners, uniform over its area.
#[inline(always)]
pub fn triangle<L: Lanes>([u, v]: [Float<L>; 2]) -> [Float<L>; 2] {
    let root = u.sqrt();
    [root * (1.0 - v), root * v]
}

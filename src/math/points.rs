//! Points in f64.

use super::doubles::{Points, Truths};
use ultraviolet::DVec3;

/// Rounds a point to f32.
pub fn single(point: DVec3) -> [f32; 3] {
    [point.x as f32, point.y as f32, point.z as f32]
}

/// Widens a point to f64.
pub fn double(point: [f32; 3]) -> DVec3 {
    point.map(f64::from).into()
}

/// The point of a triangle that is nearest to `point`. The triangle may have no area.
pub fn nearest_on_triangle(point: DVec3, corners: [DVec3; 3]) -> DVec3 {
    Points::<1>::splat(point).nearest_on_triangle(corners.map(Points::splat), Truths::ALL).first()
}

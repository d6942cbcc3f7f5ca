//! Single points: converting between f32 and f64, and the nearest point of a triangle.

use super::doubles::Points;
use ultraviolet::DVec3;

/// Rounds a point to f32.
pub fn single(point: DVec3) -> [f32; 3] {
    [point.x as f32, point.y as f32, point.z as f32]
}

/// Widens a point to f64.
#[inline]
pub fn double([x, y, z]: [f32; 3]) -> DVec3 {
    DVec3::new(x.into(), y.into(), z.into())
}

/// The point of a triangle that is nearest to `point`. The triangle may have no area.
pub fn nearest_on_triangle(point: DVec3, corners: [DVec3; 3]) -> DVec3 {
    let corners = corners.map(|corner| Points(corner.into()));
    Points::<f64>(point.into()).nearest_on_triangle(corners, true).0.into()
}

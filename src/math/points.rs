//! Points in f64.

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
pub fn nearest_on_triangle(point: DVec3, [a, b, c]: [DVec3; 3]) -> DVec3 {
    let (normal, edges) = ((b - a).cross(c - a), [[a, b], [b, c], [c, a]]);
    if edges.iter().all(|&[from, to]| (to - from).cross(point - from).dot(normal) > 0.0) {
        return point - normal * ((point - a).dot(normal) / normal.mag_sq());
    }
    let on_edge = |[from, to]: [DVec3; 2]| {
        let share = (point - from).dot(to - from) / (to - from).mag_sq().max(f64::MIN_POSITIVE);
        from + (to - from) * share.clamp(0.0, 1.0)
    };
    let nearer =
        |a: DVec3, b: DVec3| if (b - point).mag_sq() < (a - point).mag_sq() { b } else { a };
    edges.into_iter().map(on_edge).fold(a, nearer)
}

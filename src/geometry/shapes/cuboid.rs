//! Boxes: sharp, rounded or melted.
//!
//! A rounded box is the set of points at one distance from a smaller, sharp box. Each of its six
//! patches holds a flat face and the nearer half of the curves around it.

use super::patches::{PatchMesh, Vertex};
use super::waves::{Warp, Waves};
use crate::geometry::Mesh;
use std::f64::consts::FRAC_PI_4;
use ultraviolet::DVec3;

/// Steps in half of a rounded edge.
const ARC_STEPS: usize = 6;
const STEPS_PER_WAVE: f64 = 8.0;
/// The most steps along the longest edge, however small the waves.
const MAX_STEPS: f64 = 256.0;

/// A grid line across one axis.
#[derive(Clone, Copy)]
struct GridLine {
    /// The coordinate on the sharp box within.
    inner: f64,
    /// This axis's part of the direction from there to the surface, from -1 to 1.
    tilt: f64,
}

/// A box with these full edge lengths, whose edges have the radius `rounding`, up to half the
/// least of them. A texture covers each face once.
pub fn cuboid(size: DVec3, rounding: f64, waves: Option<Waves>) -> Mesh {
    let rounding = rounding.min(size.component_min() / 2.0);
    let waves = waves.filter(|waves| waves.height > 0.0);
    let step = waves.map_or(f64::INFINITY, |waves| waves.size / STEPS_PER_WAVE);
    let step = step.max(size.component_max() / MAX_STEPS);
    let grid_lines = [0, 1, 2].map(|axis| grid_lines(size[axis] / 2.0 - rounding, rounding, step));
    let warp = waves.map(Warp::new);

    let mut patches = PatchMesh::default();
    let [x, y, z] = [DVec3::unit_x(), DVec3::unit_y(), DVec3::unit_z()];
    for (right, up) in [(x, y), (-x, y), (z, y), (-z, y), (x, z), (x, -z)] {
        let front = right.cross(up);
        let along = |side: DVec3| &grid_lines[side.abs().dot(DVec3::new(0.0, 1.0, 2.0)) as usize];
        let (columns, rows, face) = (along(right), along(up), along(front)[0]);
        patches.patch([columns.len(), rows.len()], |i, j| {
            let inner = right * columns[i].inner + up * rows[j].inner - front * face.inner;
            let normal = (right * columns[i].tilt + up * rows[j].tilt + front).normalized();
            let position = inner + normal * rounding;
            let uv = [right, up].map(|side| 0.5 + position.dot(side) / size.dot(side.abs()));
            let (position, normal) =
                warp.as_ref().map_or((position, normal), |warp| warp.apply(position, normal));
            Vertex { position, normal, uv }
        });
    }
    if rounding > 0.0 || warp.is_some() { patches.smooth() } else { patches.flat() }
}

/// The grid lines along an axis on which the inner box reaches `half` either way. They are exactly
/// symmetric and end at a tilt of exactly 1, so that neighbouring patches agree to the bit.
fn grid_lines(half: f64, rounding: f64, step: f64) -> Vec<GridLine> {
    let steps = |length: f64, least: usize| ((length / step).ceil() as usize).max(least);
    let arc = if rounding > 0.0 { steps(rounding * FRAC_PI_4, ARC_STEPS) } else { 0 };
    let curve = (1..=arc).map(|k| GridLine {
        inner: half,
        tilt: if k == arc { 1.0 } else { libm::tan(FRAC_PI_4 * k as f64 / arc as f64) },
    });
    let flat = steps(2.0 * half, 1);
    let face = (0..=flat).map(|k| GridLine {
        inner: (2.0 * k as f64 - flat as f64) / flat as f64 * half,
        tilt: 0.0,
    });
    let mirrored = curve.clone().rev().map(|at| GridLine { inner: -at.inner, tilt: -at.tilt });
    mirrored.chain(face).chain(curve).collect()
}

//! Sheets in the xz plane that face +y. Seen from above, u runs toward +x and v toward -z.

use super::patches::{PatchMesh, Vertex};
use crate::geometry::Mesh;
use ultraviolet::DVec3;

/// The most by which a ring of the floor is wider than the one within it.
const RING_GROWTH: f64 = 8.0;

/// Two triangles with these full edge lengths along x and z. A texture covers them once.
pub fn rectangle(size: [f64; 2]) -> Mesh {
    let mut patches = PatchMesh::default();
    patches.patch([2, 2], |i, j| {
        let [u, v] = [i as f64, j as f64];
        vertex([(u - 0.5) * size[0], (v - 0.5) * size[1]], [u, v])
    });
    patches.flat()
}

/// A square floor of half-width `reach`, made of rings around a square of half-width `inner`.
/// No triangle is much larger than its distance from the middle, and so neither is its rounding
/// error. A texture repeats every unit of length.
pub fn plane(inner: f64, reach: f64) -> Mesh {
    let inner = inner.min(reach);
    let rings = (libm::log(reach / inner) / libm::log(RING_GROWTH)).ceil() as usize;
    let half_width = |ring: usize| match ring {
        _ if ring == rings => reach,
        _ => inner * libm::pow(reach / inner, ring as f64 / rings as f64),
    };
    let corner = |ring: usize, turn: usize| {
        let signs = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]][turn % 4];
        let place = signs.map(|sign| sign * half_width(ring));
        vertex(place, place)
    };
    let mut patches = PatchMesh::default();
    patches.patch([2, 2], |i, j| corner(0, [[0, 1], [3, 2]][j][i]));
    patches.patch([rings + 1, 5], corner);
    patches.flat()
}

fn vertex([right, up]: [f64; 2], uv: [f64; 2]) -> Vertex {
    Vertex { position: DVec3::new(right, 0.0, -up), normal: DVec3::unit_y(), uv }
}

//! Sheets in the xz plane that face +y. Seen from above, u runs toward +x and v toward -z.

use super::patches::{PatchMesh, Vertex};
use crate::geometry::Mesh;
use ultraviolet::DVec3;

/// Two triangles with these full edge lengths along x and z. A texture covers them once.
pub fn rectangle(size: [f64; 2]) -> Mesh {
    let mut patches = PatchMesh::default();
    patches.patch([2, 2], |i, j| {
        let [u, v] = [i as f64, j as f64];
        vertex([(u - 0.5) * size[0], (v - 0.5) * size[1]], [u, v])
    });
    patches.flat()
}

/// A square floor of concentric rings, out to each of these rising half-widths. The triangles near
/// the middle are small, and so is their rounding error. A texture repeats every unit of length.
pub fn plane(half_widths: &[f64]) -> Mesh {
    let corner = |ring: usize, turn: usize| {
        let signs = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]][turn % 4];
        let place = signs.map(|sign| sign * half_widths[ring]);
        vertex(place, place)
    };
    let mut patches = PatchMesh::default();
    patches.patch([2, 2], |i, j| corner(0, [[0, 1], [3, 2]][j][i]));
    patches.patch([half_widths.len(), 5], corner);
    patches.flat()
}

fn vertex([right, up]: [f64; 2], uv: [f64; 2]) -> Vertex {
    Vertex { position: DVec3::new(right, 0.0, -up), normal: DVec3::unit_y(), uv }
}

//! A mesh built from rectangular patches of vertices, welded where they meet.

use crate::geometry::edit::bits;
use crate::geometry::{Corners, Mesh, unit_normal};
use std::collections::HashMap;
use ultraviolet::{DVec3, Vec2, Vec3};

pub struct Vertex {
    pub position: DVec3,
    /// Of any length.
    pub normal: DVec3,
    pub uv: [f64; 2],
}

/// Patches share the vertices whose positions are exactly equal, and keep their own normals and
/// texture coordinates there.
#[derive(Default)]
pub struct PatchMesh {
    mesh: Mesh,
    numbers: HashMap<[u64; 3], u32>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    corners: Vec<[u32; 3]>,
}

impl PatchMesh {
    /// Adds a grid whose front is the side from which the first index runs right and the second
    /// up. Triangles that collapse, as at a pole, are left out.
    pub fn patch(&mut self, [columns, rows]: [usize; 2], vertex: impl Fn(usize, usize) -> Vertex) {
        let first = self.normals.len();
        let shared: Vec<u32> =
            (0..columns * rows).map(|at| self.add(vertex(at % columns, at / columns))).collect();
        for at in (0..columns * (rows - 1)).filter(|at| at % columns < columns - 1) {
            let above = at + columns;
            for triangle in [[at, at + 1, above + 1], [at, above + 1, above]] {
                let [a, b, c] = triangle.map(|at| shared[at]);
                if a != b && b != c && c != a {
                    self.mesh.triangles.push([a, b, c]);
                    self.corners.push(triangle.map(|at| (first + at) as u32));
                }
            }
        }
    }

    fn add(&mut self, vertex: Vertex) -> u32 {
        self.normals.push(unit_normal(vertex.normal));
        self.uvs.push(vertex.uv.map(|x| x as f32).into());
        *self.numbers.entry(bits(vertex.position)).or_insert_with(|| {
            self.mesh.positions.push(vertex.position);
            self.mesh.positions.len() as u32 - 1
        })
    }

    /// The mesh, with the patches' normals.
    pub fn smooth(self) -> Mesh {
        let normals = Corners { values: self.normals, indices: self.corners.clone() };
        let uvs = Corners { values: self.uvs, indices: self.corners };
        Mesh { normals: Some(normals), uvs: Some(uvs), ..self.mesh }
    }

    /// The mesh, shaded flat.
    pub fn flat(self) -> Mesh {
        Mesh { normals: None, ..self.smooth() }
    }
}

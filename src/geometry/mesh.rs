//! The indexed triangle mesh.

use super::area_normal;
use crate::math::Bounds;
use rayon::prelude::*;
use ultraviolet::{DVec3, Vec2, Vec3};

/// An indexed triangle mesh. The front of a triangle is the side from which its corners run
/// counter-clockwise.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// The vertices. Some may be unused.
    pub positions: Vec<DVec3>,
    /// Three indices into `positions` for each triangle.
    pub triangles: Vec<[u32; 3]>,
    /// Unit shading normals. A triangle with a zero normal at any corner is shaded flat.
    pub normals: Option<Corners<Vec3>>,
    /// Texture coordinates.
    pub uvs: Option<Corners<Vec2>>,
}

/// A value for each corner of each triangle.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Corners<T> {
    /// The distinct values.
    pub values: Vec<T>,
    /// Three indices into `values` for each triangle of the mesh.
    pub indices: Vec<[u32; 3]>,
}

impl<T: Copy + Default> Corners<T> {
    /// Value 0, which is zero, at every corner.
    pub(crate) fn zeros(triangles: usize) -> Self {
        Self { values: vec![T::default()], indices: vec![[0; 3]; triangles] }
    }
}

impl<T: Copy> Corners<T> {
    /// The values at the corners of one triangle.
    pub fn of(&self, triangle: usize) -> [T; 3] {
        self.indices[triangle].map(|index| self.values[index as usize])
    }
}

impl Mesh {
    /// The corners of one triangle.
    pub fn corners(&self, triangle: usize) -> [DVec3; 3] {
        self.triangles[triangle].map(|index| self.positions[index as usize])
    }

    /// The box around the vertices that triangles use.
    pub fn bounds(&self) -> Bounds {
        let triangles = (0..self.triangles.len()).into_par_iter();
        Bounds::around(triangles.map(|triangle| Bounds::of(self.corners(triangle))))
    }

    /// The summed area of the triangles.
    pub fn area(&self) -> f64 {
        let area = |triangle| area_normal(self.corners(triangle)).mag() / 2.0;
        (0..self.triangles.len()).map(area).sum()
    }
}

//! Meshes made from other meshes.

use super::normals::{cofactors, unit_normal};
use super::{Corners, Mesh};
use crate::math::{Affine, double};
use rayon::prelude::*;
use ultraviolet::{DVec3, Vec3};

impl Mesh {
    /// The mesh moved by an invertible map. What faced outward still does, even in a mirror.
    pub fn transformed(&self, by: &Affine) -> Mesh {
        let handedness = by.linear.determinant().signum();
        let wound = |indices: &[[u32; 3]]| {
            let wind = |&[a, b, c]: &[u32; 3]| if handedness < 0.0 { [a, c, b] } else { [a, b, c] };
            indices.iter().map(wind).collect()
        };
        let turn = cofactors(by.linear) * handedness;
        let turned = |&normal: &Vec3| unit_normal(turn * double(normal.into()));
        Mesh {
            positions: self.positions.par_iter().map(|&position| by.point(position)).collect(),
            triangles: wound(&self.triangles),
            normals: self.normals.as_ref().map(|normals| Corners {
                values: normals.values.par_iter().map(turned).collect(),
                indices: wound(&normals.indices),
            }),
            uvs: (self.uvs.as_ref())
                .map(|uvs| Corners { values: uvs.values.clone(), indices: wound(&uvs.indices) }),
        }
    }

    /// The triangles whose numbers `keep` accepts, in order, with only the values that they use.
    pub fn subset(&self, keep: impl Fn(usize) -> bool) -> Mesh {
        let kept: Vec<usize> = (0..self.triangles.len()).filter(|&t| keep(t)).collect();
        let Corners { values, indices } = pick(&self.positions, &self.triangles, &kept);
        Mesh {
            positions: values,
            triangles: indices,
            normals: self.normals.as_ref().map(|all| pick(&all.values, &all.indices, &kept)),
            uvs: self.uvs.as_ref().map(|all| pick(&all.values, &all.indices, &kept)),
        }
    }

    /// The triangles, with every vertex replaced by the first one at the same position.
    pub(super) fn welded_triangles(&self) -> Vec<[u32; 3]> {
        let mut order: Vec<_> = self.positions.iter().map(|&p| bits(p)).zip(0u32..).collect();
        order.par_sort_unstable();
        let mut first = vec![0; order.len()];
        for equal in order.chunk_by(|a, b| a.0 == b.0) {
            equal.iter().for_each(|&(_, vertex)| first[vertex as usize] = equal[0].1);
        }
        self.triangles.par_iter().map(|corners| corners.map(|v| first[v as usize])).collect()
    }
}

fn pick<T: Copy>(values: &[T], indices: &[[u32; 3]], triangles: &[usize]) -> Corners<T> {
    // Numbers count from 1, so that the table starts as untouched zero pages.
    let mut numbers = vec![0; values.len()];
    let mut picked = Vec::new();
    let mut renumber = |old: u32| {
        if numbers[old as usize] == 0 {
            picked.push(values[old as usize]);
            numbers[old as usize] = picked.len() as u32;
        }
        numbers[old as usize] - 1
    };
    let indices = triangles.iter().map(|&t| indices[t].map(&mut renumber)).collect();
    Corners { values: picked, indices }
}

/// A key that equal positions share. Adding zero turns -0 into +0.
pub(super) fn bits(position: DVec3) -> [u64; 3] {
    [position.x, position.y, position.z].map(|x| (x + 0.0).to_bits())
}

//! Transforming, splitting and welding meshes.

use super::normals::{area_normal, cofactors, unit_normal};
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
        let normal_matrix = cofactors(by.linear) * handedness;
        let turned = |&normal: &Vec3| unit_normal(normal_matrix * double(normal.into()));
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

    /// Values that belong to the vertices, as values of the corners. None if there are none.
    pub(crate) fn per_vertex<T>(&self, values: Vec<T>) -> Option<Corners<T>> {
        (!values.is_empty()).then(|| Corners { values, indices: self.triangles.clone() })
    }

    /// Adds the triangles of another mesh. Where only one has normals or texture coordinates, the
    /// other's are zero.
    pub(crate) fn append(&mut self, other: Mesh) {
        if self.triangles.is_empty() {
            *self = other;
            return;
        }
        let counts = [self.triangles.len(), other.triangles.len()];
        append_corners(&mut self.normals, other.normals, counts);
        append_corners(&mut self.uvs, other.uvs, counts);
        let vertices = Corners { values: other.positions, indices: other.triangles };
        extend(&mut self.positions, &mut self.triangles, vertices);
    }

    /// Reverses each triangle whose shading normals point out of its back.
    pub(crate) fn wind_like_normals(&mut self) {
        for triangle in 0..self.triangles.len() {
            let front = area_normal(self.corners(triangle));
            let Some(normals) = &mut self.normals else { return };
            let [a, b, c] = normals.of(triangle);
            if double((a + b + c).into()).dot(front) < 0.0 {
                self.triangles[triangle].swap(1, 2);
                normals.indices[triangle].swap(1, 2);
                self.uvs.iter_mut().for_each(|uvs| uvs.indices[triangle].swap(1, 2));
            }
        }
    }

    /// The triangles whose numbers `keep` accepts, in order, with only the values that they use.
    pub fn subset(&self, keep: impl Fn(usize) -> bool) -> Mesh {
        self.split(1, |triangle| usize::from(!keep(triangle))).remove(0)
    }

    /// Sorts the triangles into `count` meshes, in order, each with only the values that it uses.
    /// A triangle whose `part` is not under `count` is left out.
    pub(crate) fn split(&self, count: usize, part: impl Fn(usize) -> usize) -> Vec<Mesh> {
        let mut parts = vec![Vec::new(); count];
        for triangle in 0..self.triangles.len() {
            parts.get_mut(part(triangle)).into_iter().for_each(|list| list.push(triangle));
        }
        let mut normals = self.normals.as_ref().map(|all| pick(&all.values, &all.indices, &parts));
        let mut uvs = self.uvs.as_ref().map(|all| pick(&all.values, &all.indices, &parts));
        let mesh = |Corners { values, indices }| Mesh {
            positions: values,
            triangles: indices,
            normals: normals.as_mut().and_then(Iterator::next),
            uvs: uvs.as_mut().and_then(Iterator::next),
        };
        pick(&self.positions, &self.triangles, &parts).map(mesh).collect()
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

/// For each list of triangles, the values that it uses, renumbered in order of first use.
fn pick<T: Copy>(
    values: &[T],
    indices: &[[u32; 3]],
    parts: &[Vec<usize>],
) -> impl Iterator<Item = Corners<T>> {
    // New numbers count from 1, so that 0 means unused.
    let mut numbers = vec![0; values.len()];
    parts.iter().map(move |triangles| {
        let mut used = Vec::new();
        let mut renumber = |old: u32| {
            if numbers[old as usize] == 0 {
                used.push(old as usize);
                numbers[old as usize] = used.len() as u32;
            }
            numbers[old as usize] - 1
        };
        let indices = triangles.iter().map(|&t| indices[t].map(&mut renumber)).collect();
        used.iter().for_each(|&old| numbers[old] = 0);
        Corners { values: used.iter().map(|&old| values[old]).collect(), indices }
    })
}

/// Appends one mesh's corner values to another's. `counts` are their numbers of triangles.
fn append_corners<T: Copy + Default>(
    own: &mut Option<Corners<T>>,
    more: Option<Corners<T>>,
    counts: [usize; 2],
) {
    if own.is_some() || more.is_some() {
        let own = own.get_or_insert_with(|| Corners::zeros(counts[0]));
        extend(
            &mut own.values,
            &mut own.indices,
            more.unwrap_or_else(|| Corners::zeros(counts[1])),
        );
    }
}

fn extend<T>(values: &mut Vec<T>, indices: &mut Vec<[u32; 3]>, more: Corners<T>) {
    let first = values.len() as u32;
    indices.extend(more.indices.iter().map(|corners| corners.map(|index| first + index)));
    values.extend(more.values);
}

/// A key that equal positions share. Adding zero turns -0 into +0.
pub(super) fn bits(position: DVec3) -> [u64; 3] {
    [position.x, position.y, position.z].map(|x| (x + 0.0).to_bits())
}

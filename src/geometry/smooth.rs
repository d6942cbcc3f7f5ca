//! Area-weighted vertex normals with a crease angle, for meshes that have none.

use super::{Corners, Mesh, area_normal, unit_normal};
use crate::math::double;
use rayon::prelude::*;
use ultraviolet::{DVec3, Vec3};

/// How many faces to either side, in file order, a corner looks at. It keeps the tip of a fine
/// cone from costing the square of its faces.
const FAN_REACH: usize = 32;

impl Mesh {
    /// Gives normals to the triangles that have none. Each corner averages the faces at its
    /// position that lie within `crease_degrees` of its own, by area, so large faces stay flat.
    pub fn smoothed(mut self, crease_degrees: f64) -> Mesh {
        let count = self.triangles.len();
        let mut normals = self.normals.take().unwrap_or_else(|| Corners::zeros(count));
        let bare: Vec<bool> = (0..count).map(|t| normals.of(t).contains(&Vec3::zero())).collect();
        if bare.contains(&true) {
            self.fill_in(&mut normals, &bare, libm::cos(crease_degrees.to_radians()));
        }
        Mesh { normals: Some(normals), ..self }
    }

    fn fill_in(&self, normals: &mut Corners<Vec3>, bare: &[bool], least_cosine: f64) {
        let mut corners: Vec<(u32, u32)> =
            self.welded_triangles().into_iter().flatten().zip(0..).collect();
        corners.par_sort_unstable();
        let weighted: Vec<DVec3> =
            (0..bare.len()).into_par_iter().map(|t| area_normal(self.corners(t))).collect();
        let mut faces: Vec<(DVec3, DVec3)> = Vec::new();
        for fan in corners.chunk_by(|a, b| a.0 == b.0) {
            faces.clear();
            faces.extend(fan.iter().map(|&(_, corner)| {
                let weighted = weighted[corner as usize / 3];
                (double(unit_normal(weighted).into()), weighted)
            }));
            for (place, &(_, corner)) in fan.iter().enumerate() {
                let triangle = corner as usize / 3;
                if !bare[triangle] {
                    continue;
                }
                let near = faces.iter().skip(place.saturating_sub(FAN_REACH)).take(2 * FAN_REACH);
                let alike = near.filter(|face| face.0.dot(faces[place].0) >= least_cosine);
                let normal = unit_normal(alike.map(|face| face.1).sum());
                if normals.values.last() != Some(&normal) {
                    normals.values.push(normal);
                }
                normals.indices[triangle][corner as usize % 3] = normals.values.len() as u32 - 1;
            }
        }
    }
}

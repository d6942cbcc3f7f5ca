//! Mesh repair: from any triangle soup to a closed solid that faces outward.
//!
//! The steps, in order: weld equal positions, drop duplicate faces, stitch cracks, gather the
//! faces into consistently oriented shells, cap their holes, and tell solids from cavities.

mod caps;
mod cracks;
mod duplicates;
mod nesting;
mod report;
mod shells;
#[cfg(test)]
mod tests;
mod topology;
mod union_find;

pub use report::Repairs;

use super::{Corners, Mesh, area_normal};
use crate::error::Result;
use crate::math::double;
use crate::progress::Progress;
use topology::{Origin, Topology};
use ultraviolet::Vec3;

/// A closed mesh whose fronts face out of the volume that it bounds. Each edge is traversed equally
/// often in both directions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Solid {
    /// The surface. It has no triangles if it encloses nothing.
    pub mesh: Mesh,
    /// For each triangle, the closed piece that it belongs to, counted from 0.
    pub shells: Vec<u32>,
    /// The volume of the shells less that of the cavities; where shells overlap, each counts.
    /// It is 0 if the mesh encloses nothing.
    pub volume: f64,
    /// What had to be done.
    pub repairs: Repairs,
}

/// Makes a solid of a mesh. Triangles keep their order, normals and texture coordinates; those
/// that close holes come last and are shaded flat.
pub fn repair(mesh: Mesh) -> Solid {
    repair_watched(mesh, &()).expect("only a watcher can stop a repair")
}

/// As [`repair`], but stops at the next step once `progress` asks it to.
pub fn repair_watched(mesh: Mesh, progress: &dyn Progress) -> Result<Solid> {
    let mut repairs = Repairs::default();
    let mut surface = Topology::new(&mesh);
    repairs.collapsed_faces = mesh.triangles.len() - surface.triangles.len();
    progress.go_on()?;
    repairs.repeated_faces = duplicates::remove(&mut surface);
    progress.go_on()?;
    repairs.cracks = cracks::sew(&mut surface);
    progress.go_on()?;
    let mut shells = shells::gather(&mut surface);
    progress.go_on()?;
    repairs.holes = caps::close(&mut surface, &mut shells);
    let (volume, flat_pieces) = nesting::face_outward(&mut surface, &mut shells, progress)?;
    repairs.flat_pieces = flat_pieces;
    repairs.turned_faces = surface.origins.iter().filter(|origin| origin.is_turned()).count();

    let Topology { triangles, origins, .. } = surface;
    let mut mesh = Mesh {
        positions: mesh.positions,
        triangles,
        normals: mesh.normals.map(|normals| carry(normals, &origins)),
        uvs: mesh.uvs.map(|uvs| carry(uvs, &origins)),
    };
    mesh.normals = mesh.normals.take().map(|normals| turn_to_front(normals, &mesh));
    Ok(Solid { mesh, shells, volume, repairs })
}

/// The corner values of the repaired triangles. New triangles get zeros.
fn carry<T: Default>(
    Corners { mut values, indices }: Corners<T>,
    origins: &[Origin],
) -> Corners<T> {
    let zero = values.len() as u32;
    if origins.iter().any(|origin| origin.triangle.is_none()) {
        values.push(T::default());
    }
    let corners = |origin: &Origin| {
        let [a, b, c] = origin.triangle.map_or([zero; 3], |triangle| indices[triangle as usize]);
        if origin.reversed { [a, c, b] } else { [a, b, c] }
    };
    Corners { values, indices: origins.iter().map(corners).collect() }
}

fn turn_to_front(mut normals: Corners<Vec3>, mesh: &Mesh) -> Corners<Vec3> {
    let count = normals.values.len();
    for triangle in 0..mesh.triangles.len() {
        let [a, b, c] = normals.of(triangle);
        if double((a + b + c).into()).dot(area_normal(mesh.corners(triangle))) < 0.0 {
            if normals.values.len() == count {
                normals.values.extend_from_within(..);
                normals.values[count..].iter_mut().for_each(|normal| *normal = -*normal);
            }
            normals.indices[triangle] = normals.indices[triangle].map(|n| n + count as u32);
        }
    }
    normals
}

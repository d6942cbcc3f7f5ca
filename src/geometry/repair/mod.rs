//! Mesh repair: from any triangle soup to a closed solid that faces outward.
//!
//! The steps, in order: weld equal positions, drop duplicate faces, stitch cracks, gather the
//! faces into consistently oriented shells, cap their holes, set aside the open sheets that caps
//! cannot close, and tell solids from cavities.

mod caps;
mod cracks;
mod duplicates;
mod extrude;
mod nesting;
mod report;
mod retriangulated;
mod sheets;
mod shells;
#[cfg(test)]
mod tests;
mod topology;
mod union_find;

pub use extrude::extrude;
pub use report::Repairs;

use super::{Corners, Mesh, area_normal};
use crate::error::Result;
use crate::math::double;
use crate::progress::Progress;
use topology::{Origin, Topology, keep};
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
/// that close holes come last and are shaded flat. Open sheets that cannot be closed are left out.
pub fn repair(mesh: Mesh) -> Solid {
    repair_watched(mesh, &()).expect("only a watcher can stop a repair")
}

/// As [`repair`], but stops at the next step once `progress` asks it to.
pub fn repair_watched(mesh: Mesh, progress: &dyn Progress) -> Result<Solid> {
    Ok(repair_with_sheets(mesh, progress)?.solid)
}

/// A mesh divided into what can be made solid and what cannot.
#[derive(Clone)]
pub struct Repaired {
    /// Its `repairs` count the sheets as flat pieces, and their outlines as holes.
    pub solid: Solid,
    /// The open pieces whose caps would enclose nothing or pass through them.
    pub sheets: Mesh,
    /// What was done to the solid alone.
    pub solid_repairs: Repairs,
}

/// As [`repair_watched`], but keeps the sheets.
pub fn repair_with_sheets(mesh: Mesh, progress: &dyn Progress) -> Result<Repaired> {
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
    let may_be_sheet = sheets::with_free_edges(&surface, &shells);
    let holes = caps::close(&mut surface, &mut shells);
    let is_sheet = sheets::find(&surface, &shells, may_be_sheet);
    let sheet_count = is_sheet.iter().filter(|&&is_sheet| is_sheet).count();
    repairs.holes = holes.iter().filter(|&&shell| !is_sheet[shell as usize]).count();
    let mut sheets = Mesh::default();
    if sheet_count > 0 {
        let in_solid: Vec<bool> = shells.iter().map(|&shell| !is_sheet[shell as usize]).collect();
        sheets = carry(mesh.clone(), surface.triangles.clone(), &surface.origins)
            .subset(|t| !in_solid[t] && surface.origins[t].triangle.is_some());
        surface.keep(&in_solid);
        keep(&mut shells, &in_solid);
    }
    let (volume, flat_pieces) = nesting::face_outward(&mut surface, &mut shells, progress)?;
    repairs.flat_pieces = flat_pieces;
    repairs.turned_faces = surface.origins.iter().filter(|origin| origin.is_turned()).count();

    let Topology { triangles, origins, .. } = surface;
    let all = Repairs { holes: holes.len(), flat_pieces: flat_pieces + sheet_count, ..repairs };
    let solid = Solid { mesh: carry(mesh, triangles, &origins), shells, volume, repairs: all };
    Ok(Repaired { solid, sheets, solid_repairs: repairs })
}

/// The mesh with new triangles, each of which keeps the corner values of its origin.
fn carry(mesh: Mesh, triangles: Vec<[u32; 3]>, origins: &[Origin]) -> Mesh {
    let mut mesh = Mesh {
        positions: mesh.positions,
        triangles,
        normals: mesh.normals.map(|normals| carry_corners(normals, origins)),
        uvs: mesh.uvs.map(|uvs| carry_corners(uvs, origins)),
    };
    mesh.normals = mesh.normals.take().map(|normals| turn_to_front(normals, &mesh));
    mesh
}

/// The corner values of the repaired triangles. New triangles get zeros.
fn carry_corners<T: Default>(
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

/// Negates the shading normals of each triangle where they point out of its back.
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

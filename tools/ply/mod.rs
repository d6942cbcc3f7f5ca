//! PLY files (Turk 1994), text and binary: meshes, and points with a radius as sphere lists.
//!
//! `header` finds the elements, `rows` and `table` decode their numbers, and `mesh` makes a mesh
//! of them.

mod header;
mod mesh;
mod rows;
mod table;

pub use mesh::{Ply, read};

use crate::error::{Error, Result};
use crate::progress::Progress;
use header::PlyFile;
use std::path::Path;

const RADIUS: &[&str] = &["radius", "pscale"];

/// Whether a file is a PLY of points with a radius, and no faces.
pub fn is_sphere_list(path: &Path) -> bool {
    has_extension(path) && PlyFile::open(path).is_ok_and(|file| file.is_sphere_list())
}

pub fn has_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ply"))
}

/// Hands over the x, y, z and radius of each vertex. `take` may refuse one, with the reason.
pub fn read_spheres(
    path: &Path,
    progress: &dyn Progress,
    mut take: impl FnMut([f64; 4]) -> Result<(), String>,
) -> Result<()> {
    let file = PlyFile::open(path)?;
    let [x, y, z] = file.position_columns()?;
    let radius = file.column("vertex", RADIUS).ok_or_else(|| {
        Error::in_file(path, "its vertices have no `radius`, so they are not spheres")
    })?;
    let mut rows = file.rows(progress)?;
    for element in file.header.elements.values() {
        rows.read(element, |row| match element.name.as_str() {
            "vertex" => take([x, y, z, radius].map(|column| row.scalar(column))),
            _ => Ok(()),
        })?;
    }
    Ok(())
}

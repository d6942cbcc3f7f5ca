//! Reading a sphere list of any format into single precision.

use super::npy::NpyArray;
use super::{COLUMNS, SphereFormat, rows};
use crate::error::{Error, Result};
use crate::geometry::{MAX_PRIMITIVES, Sphere, SphereList};
use crate::math::{Bounds, single};
use crate::progress::Progress;
use crate::tools::limits::check_growth;
use crate::tools::ply;
use crate::tools::text::within_limit;
use std::path::Path;
use ultraviolet::DVec3;

/// Reads x, y, z and radius from a `.npy` or `.ply` file, or from CSV under any other name.
pub fn read_spheres(
    path: &Path,
    warnings: &mut Vec<String>,
    progress: &dyn Progress,
) -> Result<SphereList> {
    // The f64 rows would take twice the memory of the list, so they are not kept: the rare list
    // that turns out to lie far from zero is read again.
    let mut list = SphereList::default();
    list.origin = fill(&mut list, path, warnings, progress)?.recentring_origin();
    if list.origin != DVec3::zero() {
        list.spheres.clear();
        fill(&mut list, path, &mut Vec::new(), progress)?;
    }
    if list.spheres.is_empty() {
        return Err(Error::in_file(path, "no spheres: each needs a row of x, y, z and radius"));
    }
    list.spheres.shrink_to_fit();
    Ok(list)
}

/// Appends the spheres of a file, and returns their true bounds.
fn fill(
    list: &mut SphereList,
    path: &Path,
    warnings: &mut Vec<String>,
    progress: &dyn Progress,
) -> Result<Bounds> {
    let mut bounds = Bounds::EMPTY;
    let mut append = |rows: &[[f64; 4]]| {
        let before = list.spheres.len();
        check_growth(path, "spheres", [before, before + rows.len()], size_of::<Sphere>())?;
        list.spheres.extend(rows.iter().map(|&[x, y, z, radius]| {
            let centre = DVec3::new(x, y, z);
            bounds = bounds.join(Bounds { min: centre, max: centre }.grown(radius));
            Sphere { centre: single(centre - list.origin), radius: radius as f32 }
        }));
        Ok(())
    };
    match SphereFormat::of(path) {
        Some(SphereFormat::Npy) => read_npy(path, progress, &mut append)?,
        _ if ply::has_extension(path) => ply::read_spheres(path, progress, |row| {
            check(&row)?;
            append(&[row]).map_err(|why| why.to_string())
        })?,
        _ => warnings.extend(rows::read(path, progress, &mut append)?),
    }
    Ok(bounds)
}

fn read_npy(
    path: &Path,
    progress: &dyn Progress,
    mut take: impl FnMut(&[[f64; 4]]) -> Result<()>,
) -> Result<()> {
    let table = NpyArray::open(path, &COLUMNS.join(", "), MAX_PRIMITIVES)?;
    let mut done = 0;
    table.read(|rows| {
        for (index, row) in (done..).zip(rows) {
            let place = |why| format!("row {} (index {index}): {why}", index + 1);
            check(row).map_err(|why| Error::in_file(path, place(why)))?;
        }
        done += rows.len() as u64;
        progress.report("reading spheres", done, table.rows as u64);
        progress.go_on()?;
        take(rows)
    })
}

/// Whether a row is a sphere.
pub fn check(row: &[f64; 4]) -> Result<(), String> {
    for (name, &value) in COLUMNS.iter().zip(row) {
        within_limit(name, value)?;
    }
    match row[3] {
        radius if radius as f32 > 0.0 => Ok(()),
        radius if radius > 0.0 => Err(format!("radius {radius:e} is too small to store")),
        radius => Err(format!("radius {radius} must be above zero")),
    }
}

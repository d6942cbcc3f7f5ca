//! Rays in and hits out, as `.npy` files.

use super::npy::{self, NpyArray};
use crate::accel::{Hit, Ray};
use crate::error::{Error, Result};
use crate::math::double;
use crate::memory::check_room;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use ultraviolet::DVec3;

const MAX_RAYS: usize = 4_000_000_000;

/// Reads an array of shape (n, 8): origin, near, direction, far. `origin` is subtracted from each
/// ray's own before it is rounded to f32.
pub fn read_rays(path: &Path, origin: DVec3) -> Result<Vec<[f32; 8]>> {
    let table = NpyArray::<8>::open(path, "origin, near, direction, far", MAX_RAYS)?;
    let shift = [origin.x, origin.y, origin.z, 0.0, 0.0, 0.0, 0.0, 0.0];
    check_room(format_args!("{} rays", table.rows), (table.rows * size_of::<(Ray, Hit)>()) as u64)?;
    let mut rays = Vec::with_capacity(table.rows);
    table.read(|rows| {
        rays.extend(rows.iter().map(|row| std::array::from_fn(|i| (row[i] - shift[i]) as f32)));
        Ok(())
    })?;
    if let Some(index) = rays.iter().position(is_out_of_scale) {
        let (least, most) = Ray::LENGTHS.into_inner();
        let why = format!("the length of its direction must be from {least:e} to {most:e}");
        return Err(Error::in_file(path, format!("row {} (index {index}): {why}", index + 1)));
    }
    Ok(rays)
}

/// A ray with no direction, or with one that is not finite, simply misses.
fn is_out_of_scale(&[.., x, y, z, _]: &[f32; 8]) -> bool {
    let length = double([x, y, z]).mag();
    length.is_normal() && !Ray::LENGTHS.contains(&(length as f32))
}

/// Writes a structured array with the fields `distance` and `primitive`, and with `surfaces` also
/// `u`, `v` and `normal`.
pub fn write_hits(
    hits: impl ExactSizeIterator<Item = (f32, u32)>,
    mut surfaces: Option<impl Iterator<Item = [f32; 5]>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let more =
        surfaces.as_ref().map_or("", |_| ", ('u', '<f4'), ('v', '<f4'), ('normal', '<f4', (3,))");
    let fields = format!("[('distance', '<f4'), ('primitive', '<u4'){more}]");
    npy::write_header(&fields, &[hits.len() as u64], &mut out)?;
    for (distance, primitive) in hits {
        out.write_all([distance.to_le_bytes(), primitive.to_le_bytes()].as_flattened())?;
        if let Some(surface) = surfaces.as_mut().and_then(Iterator::next) {
            out.write_all(surface.map(f32::to_le_bytes).as_flattened())?;
        }
    }
    out.flush()
}

//! Writing a sphere list, so that both formats read back to the same bits.

use super::{COLUMNS, SphereFormat, npy};
use crate::geometry::{Sphere, SphereList};
use rayon::prelude::*;
use std::io::{self, Write};
use ultraviolet::DVec3;

const BLOCK_ROWS: usize = 1 << 12;

/// Writes x, y, z and radius: in f32 where that is what reading gives, and in f64 for a list with
/// an origin of its own, or one that reading will recentre.
pub fn write_spheres(
    list: &SphereList,
    format: SphereFormat,
    out: &mut dyn Write,
) -> io::Result<()> {
    let single = list.origin == DVec3::zero() && list.bounds().recentring_origin() == list.origin;
    let shape = [list.spheres.len() as u64, 4];
    match format {
        SphereFormat::Csv => writeln!(out, "{}", COLUMNS.join(","))?,
        SphereFormat::Npy => {
            npy::write_header(if single { "'<f4'" } else { "'<f8'" }, &shape, out)?
        }
    }
    let encode = |spheres: &[Sphere]| {
        let mut bytes = Vec::with_capacity(spheres.len() * 32);
        for sphere in spheres {
            let narrow: [f32; 4] = bytemuck::cast(*sphere);
            let centre = list.centre(sphere);
            let wide = [centre.x, centre.y, centre.z, sphere.radius.into()];
            match (format, single) {
                (SphereFormat::Csv, true) => push_line(narrow, &mut bytes),
                (SphereFormat::Csv, false) => push_line(wide, &mut bytes),
                (SphereFormat::Npy, true) => {
                    bytes.extend(narrow.map(f32::to_le_bytes).as_flattened())
                }
                (SphereFormat::Npy, false) => {
                    bytes.extend(wide.map(f64::to_le_bytes).as_flattened())
                }
            }
        }
        bytes
    };
    for batch in list.spheres.chunks(4 * rayon::current_num_threads() * BLOCK_ROWS) {
        let blocks: Vec<_> = batch.par_chunks(BLOCK_ROWS).map(encode).collect();
        blocks.iter().try_for_each(|block| out.write_all(block))?;
    }
    out.flush()
}

/// Each number gets the fewest digits that read back as itself.
fn push_line(row: [impl ryu::Float; 4], bytes: &mut Vec<u8>) {
    for (value, end) in row.into_iter().zip(*b",,,\n") {
        bytes.extend(ryu::Buffer::new().format(value).as_bytes());
        bytes.push(end);
    }
}

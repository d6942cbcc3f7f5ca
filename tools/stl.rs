//! STL meshes, binary and text. The facets' normals are ignored: the winding gives the front.

use super::labels::Labels;
use super::limits::{check_count, check_growth};
use super::text::{self, number, quoted, unreadable, within_limit};
use crate::error::{Error, Result};
use crate::geometry::Mesh;
use crate::progress::Progress;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use ultraviolet::DVec3;

const HEADER_BYTES: usize = 84;
/// A normal, three corners, and two spare bytes.
const FACET_BYTES: usize = 50;
/// What a triangle takes in memory, if it shares a vertex or two with its neighbours.
const TRIANGLE_BYTES: usize = 68;
const BATCH: usize = 1 << 12;

pub struct Stl {
    pub mesh: Mesh,
    /// The names of its solids, and an index into them for each triangle.
    pub solids: (Vec<String>, Vec<u32>),
}

pub fn read(path: &Path, progress: &dyn Progress) -> Result<Stl> {
    let mut start = Vec::new();
    let opened = File::open(path).and_then(|file| {
        (&file).take((HEADER_BYTES + FACET_BYTES) as u64).read_to_end(&mut start)?;
        Ok(file.metadata()?.len())
    });
    let size = opened.map_err(|why| unreadable(path, why))?;
    let (mut facets, mut solids) = (Facets::new(), Labels::default());
    match binary_count(&start, size) {
        Some(count) => read_binary(path, count, size, &mut facets, progress)?,
        None => read_text(path, &mut facets, &mut solids, progress)?,
    }
    let mesh = facets.mesh;
    if mesh.triangles.is_empty() {
        return Err(Error::in_file(path, "no faces: it holds no STL facet"));
    }
    Ok(Stl { solids: solids.finish(mesh.triangles.len()), mesh })
}

/// The count in a binary file's header. Many binary files start with `solid` as text does, but
/// their count has a zero byte or matches their size. UTF-16 text has zeros too, after its mark.
fn binary_count(start: &[u8], size: u64) -> Option<u64> {
    let count = u64::from(u32::from_le_bytes(*start.get(HEADER_BYTES - 4..)?.first_chunk()?));
    let fits = size == HEADER_BYTES as u64 + count * FACET_BYTES as u64;
    let is_marked = encoding_rs::Encoding::for_bom(start).is_some();
    (fits || (start[HEADER_BYTES - 4..].contains(&0) && !is_marked)).then_some(count)
}

fn read_binary(
    path: &Path,
    count: u64,
    size: u64,
    facets: &mut Facets,
    progress: &dyn Progress,
) -> Result<()> {
    let held = (size - HEADER_BYTES as u64) / FACET_BYTES as u64;
    // Programs that stream their output leave the count at zero.
    let count = if count == 0 { held } else { count };
    if held < count {
        return Err(Error::in_file(path, format!("it is cut short: {held} of {count} facets")));
    }
    check_count(path, "triangles", count, TRIANGLE_BYTES)?;
    facets.mesh.triangles.reserve_exact(count as usize);
    let mut file = File::open(path).map_err(|why| unreadable(path, why))?;
    file.read_exact(&mut [0; HEADER_BYTES]).map_err(|why| unreadable(path, why))?;
    let mut bytes = Vec::new();
    for first in (0..count).step_by(BATCH) {
        progress.go_on()?;
        progress.report("reading triangles", first, count);
        bytes.resize((count - first).min(BATCH as u64) as usize * FACET_BYTES, 0);
        file.read_exact(&mut bytes).map_err(|why| unreadable(path, why))?;
        for (facet, index) in bytes.as_chunks::<FACET_BYTES>().0.iter().zip(first + 1..) {
            let mut coordinates = [0.0; 9];
            for (coordinate, &word) in coordinates.iter_mut().zip(facet[12..].as_chunks().0) {
                *coordinate = within_limit("coordinate", f32::from_le_bytes(word).into())
                    .map_err(|why| Error::in_file(path, format!("facet {index}: {why}")))?;
            }
            let corners = coordinates.as_chunks::<3>().0;
            facets.add([corners[0], corners[1], corners[2]].map(DVec3::from));
        }
    }
    Ok(())
}

fn read_text(
    path: &Path,
    facets: &mut Facets,
    solids: &mut Labels,
    progress: &dyn Progress,
) -> Result<()> {
    let mut corners: Vec<DVec3> = Vec::new();
    for (text, line) in text::lines(&text::read(path)?).zip(1..) {
        let here = |why: String| Error::at_line(path, line, why);
        let mut words = text.split_ascii_whitespace();
        let (keyword, count) = (words.next().unwrap_or_default(), facets.mesh.triangles.len());
        let is = |known: &str| keyword.eq_ignore_ascii_case(known);
        if is("vertex") {
            let coordinates = words.map(|word| within_limit("coordinate", number(word)?));
            let coordinates: Vec<f64> = coordinates.collect::<Result<_, _>>().map_err(here)?;
            let point = <[f64; 3]>::try_from(coordinates).map_err(|found| {
                here(format!("a vertex needs three coordinates, and this has {}", found.len()))
            })?;
            corners.push(point.into());
        } else if is("endloop") {
            if corners.len() < 3 {
                let found = corners.len();
                return Err(here(format!("a facet needs three corners, and this has {found}")));
            }
            corners[1..].windows(2).for_each(|next| facets.add([corners[0], next[0], next[1]]));
            corners.clear();
            check_growth(path, "triangles", [count, facets.mesh.triangles.len()], TRIANGLE_BYTES)?;
            progress.go_on()?;
        } else if is("solid") {
            solids.switch(words.collect::<Vec<_>>().join(" "), count);
        } else if !["", "facet", "outer", "endfacet", "endsolid", "end", "color"]
            .into_iter()
            .any(is)
            && keyword.contains(char::is_alphanumeric)
        {
            return Err(here(format!("{} is not an STL keyword", quoted(keyword))));
        }
    }
    if !corners.is_empty() {
        return Err(Error::in_file(path, "it is cut short in the middle of a facet"));
    }
    Ok(())
}

/// A mesh under construction. STL repeats a vertex for each of its facets, which are mostly close
/// together in the file, so a small cache of recent vertices shares nearly all of them.
struct Facets {
    mesh: Mesh,
    /// Indices of vertices, by a hash of their positions.
    recent: Vec<u32>,
}

impl Facets {
    const HASH_BITS: u32 = 16;

    fn new() -> Self {
        Self { mesh: Mesh::default(), recent: vec![0; 1 << Self::HASH_BITS] }
    }

    fn add(&mut self, corners: [DVec3; 3]) {
        let triangle = corners.map(|corner| {
            let mix = |hash: u64, x: f64| {
                (hash.rotate_left(29) ^ x.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            };
            let hash = [corner.x, corner.y, corner.z].into_iter().fold(0, mix);
            let slot = &mut self.recent[(hash >> (64 - Self::HASH_BITS)) as usize];
            if self.mesh.positions.get(*slot as usize) != Some(&corner) {
                *slot = self.mesh.positions.len() as u32;
                self.mesh.positions.push(corner);
            }
            *slot
        });
        self.mesh.triangles.push(triangle);
    }
}

//! STL meshes, binary and text. The facets' normals are ignored: the winding gives the front.

use super::labels::Labels;
use super::limits::{check_count, check_growth};
use super::text::{self, number, quoted, unreadable, within_limit};
use crate::error::{Error, Result};
use crate::geometry::{MAX_COORDINATE, Mesh};
use crate::progress::Progress;
use rayon::prelude::*;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use ultraviolet::DVec3;

const HEADER_BYTES: usize = 84;
/// A normal, three corners, and two spare bytes.
const FACET_BYTES: usize = 50;
/// What a triangle takes in memory, if it shares a vertex or two with its neighbours.
const TRIANGLE_BYTES: usize = 68;
/// The facets that one thread decodes at a time.
const BATCH: usize = 1 << 16;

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
    let mut solids = Labels::default();
    let mesh = match binary_count(&start, size) {
        Some(count) => read_binary(path, count, size, progress)?,
        None => read_text(path, &mut solids, progress)?,
    };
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

fn read_binary(path: &Path, count: u64, size: u64, progress: &dyn Progress) -> Result<Mesh> {
    let held = (size - HEADER_BYTES as u64) / FACET_BYTES as u64;
    // Programs that stream their output leave the count at zero.
    let count = if count == 0 { held } else { count };
    if held < count {
        return Err(Error::in_file(path, format!("it is cut short: {held} of {count} facets")));
    }
    check_count(path, "triangles", count, TRIANGLE_BYTES)?;
    let mut file = File::open(path).map_err(|why| unreadable(path, why))?;
    file.read_exact(&mut [0; HEADER_BYTES]).map_err(|why| unreadable(path, why))?;
    let (mut mesh, mut bytes) = (Mesh::default(), Vec::new());
    let at_once = BATCH * rayon::current_num_threads();
    for first in (0..count as usize).step_by(at_once) {
        progress.go_on()?;
        progress.report("reading triangles", first as u64, count);
        bytes.resize((count as usize - first).min(at_once) * FACET_BYTES, 0);
        file.read_exact(&mut bytes).map_err(|why| unreadable(path, why))?;
        let batches = bytes.as_chunks().0.par_chunks(BATCH).enumerate();
        let parts: Vec<_> = batches.map(|(n, batch)| decode(batch, first + n * BATCH)).collect();
        for part in parts {
            mesh.append(part.map_err(|why| Error::in_file(path, why))?);
        }
    }
    Ok(mesh)
}

/// The mesh of some binary facets, of which the first has this index.
fn decode(batch: &[[u8; FACET_BYTES]], first: usize) -> Result<Mesh, String> {
    let mut facets = Facets::new();
    facets.mesh.triangles.reserve_exact(batch.len());
    for (facet, number) in batch.iter().zip(first + 1..) {
        let words = &facet[12..48].as_chunks().0[..9];
        let value = |at: usize| f64::from(f32::from_le_bytes(words[at]));
        let corner = |at: usize| DVec3::new(value(at), value(at + 1), value(at + 2));
        if !(0..9).fold(true, |is_sound, at| is_sound & (value(at).abs() <= MAX_COORDINATE)) {
            let fault = (0..9).find_map(|at| within_limit("coordinate", value(at)).err());
            return Err(format!("facet {number}: {}", fault.unwrap_or_default()));
        }
        facets.add([corner(0), corner(3), corner(6)]);
    }
    Ok(facets.mesh)
}

fn read_text(path: &Path, solids: &mut Labels, progress: &dyn Progress) -> Result<Mesh> {
    let (mut facets, mut corners) = (Facets::new(), Vec::<DVec3>::new());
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
    Ok(facets.mesh)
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

    #[inline(always)]
    fn add(&mut self, [a, b, c]: [DVec3; 3]) {
        let triangle = [self.vertex(a), self.vertex(b), self.vertex(c)];
        self.mesh.triangles.push(triangle);
    }

    #[inline(always)]
    fn vertex(&mut self, at: DVec3) -> u32 {
        let bits = at.x.to_bits().rotate_left(21) ^ at.y.to_bits().rotate_left(42) ^ at.z.to_bits();
        let hash = (bits ^ bits >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let slot = &mut self.recent[(hash >> (64 - Self::HASH_BITS)) as usize];
        if self.mesh.positions.get(*slot as usize) != Some(&at) {
            *slot = self.mesh.positions.len() as u32;
            self.mesh.positions.push(at);
        }
        *slot
    }
}

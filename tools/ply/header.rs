//! The header of a PLY file: which elements follow, and which properties each has.

use super::RADIUS;
use super::rows::Rows;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::tools::limits::check_count;
use crate::tools::text::unreadable;
use ply_rs_bw::parser::Parser;
use ply_rs_bw::ply::{DefaultElement, Header};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

const MAX_HEADER_BYTES: u64 = 1 << 20;

pub struct PlyFile<'a> {
    pub path: &'a Path,
    pub header: Header,
    /// The bytes and the lines that the header takes.
    pub header_bytes: usize,
    pub header_lines: usize,
    /// The picture that MeshLab's `TextureFile` comment names.
    pub texture: Option<String>,
}

impl<'a> PlyFile<'a> {
    pub fn open(path: &'a Path) -> Result<Self> {
        let file = File::open(path).map_err(|why| unreadable(path, why))?;
        let mut reader = BufReader::new(file.take(MAX_HEADER_BYTES));
        let (mut text, mut texture) = (String::new(), None);
        let (mut header_bytes, mut header_lines) = (0, 0);
        // Comments come in any encoding, so the parser is given the other lines alone.
        while !text.ends_with("end_header\n") {
            let mut bytes = Vec::new();
            reader.read_until(b'\n', &mut bytes).map_err(|why| unreadable(path, why))?;
            let line = encoding_rs::UTF_8.decode(&bytes).0;
            if header_lines == 0 && line.trim() != "ply" {
                return Err(Error::in_file(path, "it is not a PLY file: it must start with `ply`"));
            } else if bytes.is_empty() {
                return Err(Error::in_file(path, "its header is cut short: no `end_header`"));
            }
            (header_bytes, header_lines) = (header_bytes + bytes.len(), header_lines + 1);
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["comment", "TextureFile", ref name @ ..] => texture = Some(name.join(" ")),
                ref words @ ["ply" | "format" | "element" | "property" | "end_header", ..] => {
                    text += &(words.join(" ") + "\n");
                }
                _ => {}
            }
        }
        let header = Parser::<DefaultElement>::new()
            .read_ply_header(&mut text.as_bytes())
            .map_err(|why| Error::in_file(path, format!("its header is not valid: {why}")))?;
        Ok(Self { path, header, header_bytes, header_lines, texture })
    }

    pub fn count(&self, element: &str) -> usize {
        self.header.elements.get(element).map_or(0, |element| element.count)
    }

    /// The place, among an element's properties, of the first of these that it has.
    pub fn column(&self, element: &str, names: &[&str]) -> Option<usize> {
        let properties = &self.header.elements.get(element)?.properties;
        names.iter().find_map(|name| properties.keys().position(|it| it.eq_ignore_ascii_case(name)))
    }

    pub fn position_columns(&self) -> Result<[usize; 3]> {
        match ["x", "y", "z"].map(|axis| self.column("vertex", &[axis])) {
            [Some(x), Some(y), Some(z)] => Ok([x, y, z]),
            _ => Err(Error::in_file(self.path, "it has no `vertex` element with x, y and z")),
        }
    }

    pub fn has_faces(&self) -> bool {
        self.count("face") > 0 || self.count("tristrips") > 0
    }

    pub fn is_sphere_list(&self) -> bool {
        !self.has_faces() && self.column("vertex", RADIUS).is_some()
    }

    /// Reads the rest of the file, once its counts are known to be within the limits.
    pub fn rows(&'a self, progress: &'a dyn Progress) -> Result<Rows<'a>> {
        let size = self.path.metadata().map_err(|why| unreadable(self.path, why))?.len();
        for (element, things, bytes) in [("vertex", "vertices", 44), ("face", "triangles", 44)] {
            let count = self.count(element) as u64;
            if count > size {
                let why = format!("it is cut short: {size} bytes cannot hold {count} {things}");
                return Err(Error::in_file(self.path, why));
            }
            check_count(self.path, things, count, bytes)?;
        }
        let bytes = std::fs::read(self.path).map_err(|why| unreadable(self.path, why))?;
        Ok(Rows::new(self, bytes, progress))
    }
}

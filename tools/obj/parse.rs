//! Parsing one block of an OBJ file, with no knowledge of the blocks before it.

use super::statement::{name, statements, words};
use crate::error::{Error, Result};
use crate::geometry::unit_normal;
use crate::tools::text::{Block, number, quoted, within_limit};
use std::path::Path;
use ultraviolet::{DVec3, Vec2, Vec3};

/// What each of a corner's three indices points at.
pub const KINDS: [&str; 3] = ["vertex", "texture coordinate", "normal"];

/// The contents of a block.
#[derive(Default)]
pub struct ParsedBlock {
    pub positions: Vec<DVec3>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
    /// The corners of all the faces, with indices as written and 0 for one that is left out.
    pub corners: Vec<[i32; 3]>,
    pub faces: Vec<Face>,
    /// Every other statement, with its line.
    pub directives: Vec<(usize, Directive)>,
}

pub struct Face {
    pub line: usize,
    pub corners: u32,
    /// How many of each kind come before the face in its block, for negative indices to count from.
    pub seen: [u32; 3],
}

pub enum Directive {
    Object(String),
    Group(String),
    Material(String),
    Libraries(String),
    /// Group 0 is flat.
    Smoothing(u32),
    LinesOrPoints,
    FreeForm,
    LfsPointer,
    Unknown(String),
}

impl ParsedBlock {
    pub fn of(block: &Block, path: &Path) -> Result<Self> {
        let mut parsed = Self::default();
        for statement in statements(&block.text, block.first_line) {
            let (keyword, arguments) = statement.split();
            let added = parsed.add(keyword, arguments, statement.line);
            added.map_err(|why| Error::at_line(path, statement.line, why))?;
        }
        Ok(parsed)
    }

    fn add(&mut self, keyword: &str, arguments: &str, line: usize) -> Result<(), String> {
        match keyword.as_bytes() {
            [b'v' | b'V'] => self.positions.push(position(arguments)?),
            [b'v' | b'V', b't' | b'T'] => {
                self.uvs.push(attribute(arguments, 1)?.map(|value| value as f32).into())
            }
            [b'v' | b'V', b'n' | b'N'] => {
                self.normals.push(unit_normal(attribute(arguments, 3)?.into()))
            }
            [b'f' | b'F'] | b"fo" => self.add_face(arguments, line)?,
            _ => self.directives.extend(directive(keyword, arguments).map(|found| (line, found))),
        }
        Ok(())
    }

    fn add_face(&mut self, arguments: &str, line: usize) -> Result<(), String> {
        let first = self.corners.len();
        for word in words(arguments) {
            self.corners.push(corner(word)?);
        }
        let corners = (self.corners.len() - first) as u32;
        if corners < 3 {
            return Err(format!("a face needs three corners or more, and this has {corners}"));
        }
        let seen = [self.positions.len(), self.uvs.len(), self.normals.len()].map(|n| n as u32);
        self.faces.push(Face { line, corners, seen });
        Ok(())
    }
}

/// `x y z`, perhaps followed by a weight or a colour, neither of which moves the vertex.
fn position(arguments: &str) -> Result<DVec3, String> {
    let mut words = words(arguments);
    let mut position = [0.0; 3];
    for (found, coordinate) in position.iter_mut().enumerate() {
        let word = words
            .next()
            .ok_or_else(|| format!("a vertex needs three coordinates, and this has {found}"))?;
        *coordinate = within_limit("coordinate", number(word)?)?;
    }
    words.try_for_each(|word| number(word).map(drop))?;
    Ok(position.into())
}

/// A normal or a texture coordinate. Exporters print NaN for those of degenerate faces, in the
/// spelling of their C library. Such a value becomes zero.
fn attribute<const N: usize>(arguments: &str, least: usize) -> Result<[f64; N], String> {
    let mut values = [0.0; N];
    let mut found = 0;
    for (value, word) in values.iter_mut().zip(words(arguments)) {
        *value = match number(word) {
            Ok(number) => number,
            Err(_) if word.contains("1.#") || word.contains("nan(") => f64::NAN,
            Err(why) => return Err(why),
        };
        found += 1;
    }
    if found < least {
        return Err(format!("too few values: found {found}, and {least} are needed"));
    }
    Ok(if values.iter().all(|&value| (value as f32).is_finite()) { values } else { [0.0; N] })
}

/// `v`, `v/vt`, `v//vn` or `v/vt/vn`.
fn corner(word: &str) -> Result<[i32; 3], String> {
    let malformed = || format!("{} is not an index such as 7, 7/2, 7//3 or 7/2/3", quoted(word));
    let mut indices = [0; 3];
    let mut rest = word.as_bytes();
    for (kind, index) in indices.iter_mut().enumerate() {
        let (sign, mut digits) = match rest {
            [b'-', digits @ ..] => (-1, digits),
            [b'+', digits @ ..] => (1, digits),
            _ => (1, rest),
        };
        let before = digits.len();
        let mut size = 0i64;
        while let [digit @ b'0'..=b'9', later @ ..] = digits {
            size = size * 10 + i64::from(digit - b'0');
            if size > i32::MAX.into() {
                return Err(format!("{} holds an index past the limit of 2^31", quoted(word)));
            }
            digits = later;
        }
        let left_out = kind > 0 && digits.len() == rest.len();
        if size == 0 && !left_out {
            let zero = format!("{} index 0: indices start at 1", KINDS[kind]);
            return Err(if digits.len() < before { zero } else { malformed() });
        }
        *index = sign * size as i32;
        match digits {
            [] => return Ok(indices),
            [b'/', later @ ..] => rest = later,
            _ => break,
        }
    }
    Err(malformed())
}

fn directive(keyword: &str, arguments: &str) -> Option<Directive> {
    let name = name(arguments);
    Some(match keyword.to_ascii_lowercase().as_str() {
        "o" => Directive::Object(name.into()),
        "g" => Directive::Group(name.split_whitespace().collect::<Vec<_>>().join(" ")),
        "usemtl" => Directive::Material(name.into()),
        "mtllib" => Directive::Libraries(name.into()),
        "s" => {
            let group = words(arguments).next().unwrap_or("off");
            Directive::Smoothing(group.parse().unwrap_or(group.eq_ignore_ascii_case("on").into()))
        }
        "l" | "p" => Directive::LinesOrPoints,
        "curv" | "curv2" | "surf" => Directive::FreeForm,
        "version" if name.contains("git-lfs") => Directive::LfsPointer,
        // End-of-file marks, the details of free-form geometry, and hints for display.
        "" | "\0" | "\x1a" | "vp" | "cstype" | "deg" | "bmat" | "step" | "parm" | "trim"
        | "hole" | "scrv" | "sp" | "end" | "con" | "mg" | "ctech" | "stech" | "bevel"
        | "c_interp" | "d_interp" | "lod" | "maplib" | "usemap" | "shadow_obj" | "trace_obj"
        | "vc" => return None,
        _ => Directive::Unknown(quoted(keyword)),
    })
}

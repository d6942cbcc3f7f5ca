//! OBJ meshes and their MTL materials.
//!
//! Threads `parse` blocks of the file, `assemble` joins them and resolves their indices, and then
//! polygons are cut into triangles, smoothing groups become normals and materials are looked up.

mod assemble;
mod libraries;
mod model;
mod mtl;
mod parse;
mod skipped;
mod smoothing;
mod statement;
#[cfg(test)]
mod tests;

pub(crate) use libraries::locate;
pub use model::{MtlRecord, Obj, ObjMaterial, Tiling};

use super::text::{Block, Blocks};
use crate::error::Result;
use crate::progress::Progress;
use std::path::Path;

/// Reads an OBJ file and the MTL files that it names. A missing MTL file or texture is a warning.
pub fn read(path: &Path, progress: &dyn Progress) -> Result<Obj> {
    let mut assembly = assemble::Assembly::new(path);
    Blocks::open(path, statement::is_complete)?.parse(
        progress,
        |block| parse::ParsedBlock::of(block, path),
        |parsed| assembly.append(parsed?),
    )?;
    assembly.finish(progress)
}

/// Reads OBJ text that is already in memory. Messages call it `name`.
pub(crate) fn from_text(text: &str, name: &Path, progress: &dyn Progress) -> Result<Obj> {
    let mut assembly = assemble::Assembly::new(name);
    assembly
        .append(parse::ParsedBlock::of(&Block { text: text.to_owned(), first_line: 1 }, name)?)?;
    assembly.finish(progress)
}

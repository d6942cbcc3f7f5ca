//! OBJ meshes and their MTL materials.

mod model;

pub use model::{MtlRecord, Obj, ObjMaterial};

use crate::error::{Error, Result};
use crate::progress::Progress;
use std::path::Path;

/// Reads an OBJ file and the MTL files that it names.
pub fn read(path: &Path, _progress: &dyn Progress) -> Result<Obj> {
    Err(Error::in_file(path, "this build cannot read OBJ files"))
}

//! Looking over an OBJ file: a report on it, and a scene that shows it.

mod report;
mod scene;

pub use report::{Group, Report, Surface};

use crate::error::Result;
use crate::progress::Progress;
use crate::tools::obj::{self, Obj};
use std::path::{Path, PathBuf};

/// An OBJ file that has been read and examined.
pub struct Import {
    /// What it holds.
    pub report: Report,
    path: PathBuf,
    obj: Obj,
}

impl Import {
    /// Reads and examines the file.
    pub fn read(path: &Path, progress: &dyn Progress) -> Result<Self> {
        let obj = obj::read(path, progress)?;
        Ok(Self { report: Report::of(&obj, progress)?, path: path.into(), obj })
    }

    /// The OBJ file and those that it names.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.obj.files
    }
}

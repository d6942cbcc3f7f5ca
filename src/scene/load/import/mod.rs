//! Looking over a mesh file: a report on it, and a scene that shows it.

mod report;
mod scene;

pub use report::{GroupReport, ModelReport, SolidReport};

use crate::error::Result;
use crate::progress::Progress;
use crate::scene::Model;
use std::path::{Path, PathBuf};

/// A mesh file that has been read and examined.
pub struct Import {
    /// What it holds.
    pub report: ModelReport,
    path: PathBuf,
    model: Model,
}

impl Import {
    /// Reads and examines the file.
    pub fn read(path: &Path, progress: &dyn Progress) -> Result<Self> {
        let model = Model::read(path, progress)?;
        Ok(Self { report: ModelReport::of(&model, progress)?, path: path.into(), model })
    }

    /// The mesh file and those that it names.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.model.files
    }
}

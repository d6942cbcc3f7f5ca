//! The image files of `compare`.

use super::console::Console;
use super::options::Finishing;
use crate::error::Result;
use crate::film::Film;
use crate::output::Identity;
pub use crate::session::ImageFormat as Format;
use crate::session::Outputs;
use std::path::PathBuf;

pub struct Images(Outputs);

impl Images {
    pub fn new(paths: &[PathBuf], finishing: Finishing) -> Result<Self> {
        finishing.outputs(paths).map(Self)
    }

    pub fn check_spare(&self, inputs: &[PathBuf]) -> Result<()> {
        self.0.check_not_inputs(inputs)
    }

    pub fn finish(&mut self, film: &Film, of: Option<&Identity>, console: &Console) -> Result<()> {
        self.0.finish(film, of, console)
    }
}

//! `frazil._native`: the library as the Python package beside this folder calls it.
//!
//! That package checks the types and shapes of arguments, broadcasts them and documents them. This
//! crate reads the arrays, and runs the library with the GIL released.

mod attachments;
mod batches;
mod bubbles;
mod bvh;
mod hits;
mod image;
mod job;
mod rows;
mod scene;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use crate::job::raised;
    use pyo3::prelude::*;
    use std::ffi::OsString;
    use std::path::PathBuf;

    #[pymodule_export]
    use crate::{
        attachments::{Attachment, encode_exr, encode_png, read_mesh},
        bubbles::{bubbles, droplets},
        bvh::Bvh,
        image::Image,
        scene::Scene,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Refuses work that will not fit in memory.
    #[pyfunction]
    fn check_room(what: &str, bytes: u64) -> PyResult<()> {
        frazil::check_room(what, bytes).map_err(raised)
    }

    /// Runs the `frazil` command, and returns its exit status.
    #[pyfunction]
    fn command(py: Python, script: PathBuf, arguments: Vec<OsString>) -> u8 {
        py.detach(|| frazil::cli::main_of_script(script, arguments))
    }
}

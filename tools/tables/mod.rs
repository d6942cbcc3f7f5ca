//! Sphere lists, rays and hits as CSV and `.npy` files.

use crate::error::{Error, Result};
use crate::geometry::SphereList;
use crate::progress::Progress;
use std::io::{self, Write};
use std::path::Path;
use ultraviolet::DVec3;

/// How a sphere list is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SphereFormat {
    /// Text, a sphere to a row.
    Csv,
    /// A NumPy array of shape (n, 4).
    Npy,
}

impl SphereFormat {
    /// The format that a file's extension stands for, if any.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "csv" | "tsv" | "txt" => Some(Self::Csv),
            "npy" => Some(Self::Npy),
            _ => None,
        }
    }
}

pub fn read_spheres(path: &Path, _progress: &dyn Progress) -> Result<SphereList> {
    Err(Error::in_file(path, "this build cannot read sphere lists"))
}

pub fn write_spheres(_: &SphereList, _: SphereFormat, _: &mut dyn Write) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn read_rays(path: &Path, _origin: DVec3) -> Result<Vec<[f32; 8]>> {
    Err(Error::in_file(path, "this build cannot read rays"))
}

pub fn write_hits(
    _: impl ExactSizeIterator<Item = (f32, u32)>,
    _: &mut dyn Write,
) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

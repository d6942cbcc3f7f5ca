//! Sphere lists, rays and hits as CSV and `.npy` files.

mod cells;
mod decimals;
mod layout;
mod npy;
mod rays;
mod read;
mod rows;
#[cfg(test)]
mod tests;
mod write;

pub use rays::{read_rays, write_hits};
pub use read::read_spheres;
pub use write::write_spheres;

use std::path::Path;

/// The columns of a sphere list, in the order that needs no header.
const COLUMNS: [&str; 4] = ["x", "y", "z", "radius"];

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

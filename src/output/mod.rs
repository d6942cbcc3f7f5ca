//! PNG and EXR files, the denoiser, and the atomic write that every output goes through.

mod atomic;
mod denoise;
mod exr;
mod identity;
pub(crate) mod library;
mod png;
#[cfg(test)]
pub(crate) mod tests;

pub use atomic::{
    OnCancel, check_not_an_input, check_writable, resolved, write_atomically, write_cancellably,
};
pub use denoise::{Denoised, Denoiser};
pub use exr::{Exr, Part};
pub use identity::{Fingerprint, Identity};
pub use png::{PngLabel, write_png, write_rows_as_png};

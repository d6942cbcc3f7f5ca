//! A render from start to finish: progressive passes up to a number of samples, a deadline or a
//! level of noise, resuming, saved photon maps, and keeping image files up to date.
//!
//! [`Session`] needs no files. [`Outputs`] adds them, and an [`Observer`] hears what happens.

mod adaptive;
mod earlier;
mod finished;
mod image_file;
mod limit;
mod observer;
mod outputs;
mod pace;
mod passes;
mod preview;
mod sequence;
mod state;
mod stored;
#[cfg(test)]
mod tests;
mod warnings;

pub use image_file::ImageFormat;
pub use limit::{Limit, Sampling};
pub use observer::{Observer, Status};
pub use outputs::Outputs;
pub use sequence::Sequence;
pub use state::{MAX_BOUNCES, Session};
pub(crate) use warnings::warnings;

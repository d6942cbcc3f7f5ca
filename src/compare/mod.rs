//! Holding the backends to each other, and their hits to tracers that share no code with them.

mod agreement;
mod binary_bvh;
mod crossing;
mod images;
mod likeness;
mod opinion;
#[cfg(test)]
mod tests;
mod trial;

pub use agreement::{Agreement, Contender, Parting};
pub use binary_bvh::BinaryBvh;
pub use images::{ImageError, compare_images};
pub use likeness::Likeness;
pub use opinion::Opinion;
pub use trial::{Comparison, Trial, compare};

//! Checking that the backends agree bit for bit, and cross-checking their hits against tracers that
//! share no code with them.

mod agreement;
mod backends;
mod binary_bvh;
mod cross_check;
mod images;
mod reference;
mod statistical;
#[cfg(test)]
mod tests;

pub use agreement::{Agreement, Divergence, Variant};
pub use backends::{CompareOptions, Comparison, compare};
pub use binary_bvh::BinaryBvh;
pub use cross_check::CrossCheck;
pub use images::{ImageError, compare_images};
pub use statistical::StatisticalTest;

//! Renders in parts: resuming one, merging many, and spreading them over a cluster.

mod coverage;
mod farm;
mod merge;
mod resume;
mod scripts;
#[cfg(test)]
mod tests;

pub use farm::{Farm, Split};
pub use merge::Merge;
pub use resume::check_resumable;

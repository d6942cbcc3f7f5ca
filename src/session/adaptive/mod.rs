//! Adaptive sampling: planning each pass from the errors that the film has measured.
//!
//! There are two goals, which want different samples. To bring every part of the image under a
//! threshold takes samples in proportion to its variance. To leave the least squared error in a
//! given time takes them in proportion to its standard deviation.

mod allocation;
mod planning;
mod tiles;

pub use planning::PlannedPass;

//! Learning from a pilot render where photons should go and how many pay for themselves, after
//! Grittmann et al. 2018, "Efficient Caustic Rendering with Lightweight Photon Mapping".
//!
//! The first guess aims at what the camera's paths meet (`survey`). Each round then credits the
//! photons with the variance that they bring to the image (`credit`), and fits the emission to that
//! (`fit`). All sums are taken in a fixed order, so the result is the same on any number of
//! threads.

mod credit;
mod fit;
mod log;
mod survey;

pub use credit::{cache_credits, caustic_credits, caustic_variance, tiny_lights_share};
pub use log::{CameraLog, Deposit, Merge, Read, Visit};
pub use survey::{clouds, first_guess};

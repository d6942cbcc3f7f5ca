//! Where samples add up, and how they become a picture.

mod encode;
mod means;
mod plane;
mod samples;
mod strips;
mod sums;
mod tone;

pub use encode::{Rows, to_srgb8};
pub use samples::SampleBuffer;
pub use strips::{STRIP_SAMPLES, Strip, Strips};
pub use sums::{Film, Guide, MAX_SAMPLES, MAX_SIDE, Window};
pub use tone::{Look, ToneMap};

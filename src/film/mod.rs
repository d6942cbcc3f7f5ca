//! Where samples add up, and how they become a picture.

mod encode;
mod means;
mod sums;
mod tone;

pub use encode::to_srgb8;
pub use sums::{Film, Guide, MAX_SAMPLES, MAX_SIDE, Window};
pub use tone::{Look, ToneMap};

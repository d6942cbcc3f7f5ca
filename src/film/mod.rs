//! The film, where samples are accumulated in named channels, and tone mapping for display.

mod buffer;
mod channel;
mod composite;
mod encode;
mod means;
mod samples;
mod strips;
mod sums;
mod tone;
mod window;

pub use channel::Channel;
pub use encode::{Rows, to_srgb8};
pub use samples::SampleBuffer;
pub use strips::{STRIP_SAMPLES, Strip, Strips};
pub use sums::{Film, MAX_SAMPLES};
pub use tone::{Look, ToneMap};
pub use window::{MAX_SIDE, Window};

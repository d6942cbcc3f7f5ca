//! The film, where samples are accumulated in named channels, and tone mapping for display.

mod adaptive;
mod buffer;
mod channel;
mod composite;
mod encode;
mod means;
mod plan;
mod samples;
mod slots;
mod strips;
mod sums;
mod tally;
mod tone;
mod window;

pub use adaptive::{AdaptiveState, Holdings, TILE, Threshold};
pub use channel::Channel;
pub use encode::{Rows, to_srgb8};
pub use plan::{MAX_SAMPLES_PER_STEP, Pacing, Plan};
pub use samples::SampleBuffer;
pub use slots::divide;
pub use strips::{STRIP_SAMPLES, Strip, Strips};
pub use sums::{Film, MAX_SAMPLES};
pub use tally::{BATCH, PixelTally};
pub use tone::{Look, ToneMap};
pub use window::{MAX_SIDE, Window};

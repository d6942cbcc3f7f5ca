//! A film as an OpenEXR file, and back.
//!
//! Pixels are linear means. The display window is the whole image and the data window is the
//! film's. One text attribute holds a [`Label`] as JSON: the `exr` crate writes several attributes
//! in no fixed order, and equal renders should be equal files.

mod read;
mod write;

pub use read::Part;
pub use write::Exr;

use super::Identity;
use serde::{Deserialize, Serialize};
use std::ops::Range;

const ATTRIBUTE: &str = "frazil";
const VERSION: u32 = 1;
/// The blocks, each one row, that are packed or unpacked side by side.
const BATCH: usize = 32;

/// What a file must say of itself to be resumed or merged.
#[derive(Serialize, Deserialize)]
struct Label {
    version: u32,
    samples: Range<u32>,
    #[serde(flatten)]
    identity: Identity,
}

#[derive(Clone, Copy, PartialEq)]
enum Layer {
    /// What a viewer shows.
    Colour,
    /// The film's own means, present when `Colour` is denoised.
    Noisy,
    Albedo,
    Normal,
}

/// Each channel's name, layer and component, in the alphabetical order that the format demands.
const CHANNELS: [(&str, Layer, usize); 12] = [
    ("B", Layer::Colour, 2),
    ("G", Layer::Colour, 1),
    ("R", Layer::Colour, 0),
    ("albedo.B", Layer::Albedo, 2),
    ("albedo.G", Layer::Albedo, 1),
    ("albedo.R", Layer::Albedo, 0),
    ("noisy.B", Layer::Noisy, 2),
    ("noisy.G", Layer::Noisy, 1),
    ("noisy.R", Layer::Noisy, 0),
    ("normal.X", Layer::Normal, 0),
    ("normal.Y", Layer::Normal, 1),
    ("normal.Z", Layer::Normal, 2),
];

/// The layer and component of a channel, if it is one of ours.
fn meaning(channel: &exr::meta::attribute::ChannelDescription) -> Option<(Layer, usize)> {
    let known = CHANNELS.iter().find(|(name, ..)| channel.name.eq(name));
    known.map(|&(_, layer, component)| (layer, component))
}

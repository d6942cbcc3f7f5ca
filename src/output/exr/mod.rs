//! A film as an OpenEXR file, and back.
//!
//! Pixels are linear means. The display window is the whole image and the data window is the
//! film's. One text attribute holds a [`Label`] as JSON: the `exr` crate writes several attributes
//! in no fixed order, and equal renders should be equal files.

mod checksum;
mod read;
mod write;

pub use read::Part;
pub use write::Exr;

use super::{Fingerprint, Identity};
use crate::film::Channel;
use serde::{Deserialize, Serialize};
use std::ops::Range;

const ATTRIBUTE: &str = "frazil";
const VERSION: u32 = 1;
/// The rows that are compressed or decompressed in parallel.
const BATCH: usize = 32;
/// In a denoised file viewers show the denoised picture, and the film's radiance has this prefix.
const NOISY: &str = "noisy.";

/// What a file must say of itself to be resumed or merged.
#[derive(Serialize, Deserialize)]
struct Label {
    version: u32,
    samples: Range<u32>,
    #[serde(flatten)]
    identity: Identity,
    /// The files of frazil 0.1.0 have none.
    checksum: Option<Fingerprint>,
}

/// The names under which a file holds the components of one of the film's channels.
fn names(channel: &Channel, is_denoised: bool) -> impl Iterator<Item = String> + use<> {
    let prefix = if is_denoised && *channel == Channel::Radiance { NOISY } else { "" };
    channel.layout().components.iter().map(move |name| format!("{prefix}{name}"))
}

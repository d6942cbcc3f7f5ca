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
use crate::film::{Channel, Holdings};
use serde::{Deserialize, Serialize};

const ATTRIBUTE: &str = "frazil";
/// The format's version for a uniform film, and for an adaptive one, whose pixels each have their
/// own sample count.
const VERSIONS: [u32; 2] = [1, 2];
/// The channel of an adaptive film that has each pixel's standard error.
const ERROR: &str = "error";
/// The rows that are compressed or decompressed in parallel.
const BATCH: usize = 32;
/// Where `R`, `G`, `B` and `A` are denoised, or have shadow catchers resolved, the film's own
/// radiance and alpha have one of these prefixes.
const NOISY: &str = "noisy.";
const RAW: &str = "raw.";

/// What a file must say of itself to be resumed or merged.
#[derive(Serialize, Deserialize)]
struct Label {
    version: u32,
    #[serde(flatten)]
    holdings: Holdings,
    #[serde(flatten)]
    identity: Identity,
    /// The files of frazil 0.1.0 have none.
    checksum: Option<Fingerprint>,
}

/// The names under which a file holds the components of one of the film's channels. `prefix` goes
/// before those that viewers show.
fn names(channel: &Channel, prefix: &str) -> Vec<String> {
    let prefix = if matches!(channel, Channel::Radiance | Channel::Alpha) { prefix } else { "" };
    channel.names().iter().map(|name| format!("{prefix}{name}")).collect()
}

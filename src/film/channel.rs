//! The film's channels: radiance, and the arbitrary output variables (AOVs) beside it.
//!
//! This is the one place that lists them. The film, the sample buffer, EXR files, merging and the
//! denoiser loop over whatever a film holds, so a new channel is an entry here and a call of
//! [`SampleBuffer::set`](super::SampleBuffer::set) where its value is known.

use std::ffi::CStr;

/// A quantity that a film averages over the samples of each pixel.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Channel {
    /// Linear red, green and blue. Every film has it.
    Radiance,
    /// The colour of the first surface that a denoiser should follow, from 0 to 1.
    Albedo,
    /// That surface's shading normal, in the scene's axes.
    Normal,
}

/// How a channel is stored and used.
pub struct Layout {
    /// The name of each component in an EXR file.
    pub components: &'static [&'static str],
    /// Whether an EXR holds it as 16-bit floats.
    pub is_half: bool,
    /// Which input of Open Image Denoise it is, if any.
    pub denoiser_input: Option<&'static CStr>,
}

impl Channel {
    /// Every channel, in order.
    pub(crate) const ALL: [Self; 3] = [Self::Radiance, Self::Albedo, Self::Normal];
    /// The auxiliary images that guide a denoiser.
    pub const GUIDES: [Self; 2] = [Self::Albedo, Self::Normal];

    pub(crate) fn layout(&self) -> Layout {
        match self {
            Self::Radiance => Layout {
                components: &["R", "G", "B"],
                is_half: false,
                denoiser_input: Some(c"color"),
            },
            Self::Albedo => Layout {
                components: &["albedo.R", "albedo.G", "albedo.B"],
                is_half: true,
                denoiser_input: Some(c"albedo"),
            },
            Self::Normal => Layout {
                components: &["normal.X", "normal.Y", "normal.Z"],
                is_half: true,
                denoiser_input: Some(c"normal"),
            },
        }
    }

    /// The number of values that it has in each pixel.
    pub fn components(&self) -> usize {
        self.layout().components.len()
    }
}

/// One channel other than radiance, with its components interleaved. `S` holds the values: a
/// film's sums, a strip of them, or a thread's samples.
#[derive(Clone, Debug, PartialEq)]
pub struct Aov<S> {
    pub channel: Channel,
    pub values: S,
}

impl<S> Aov<S> {
    /// The same channel with other values.
    pub fn with<T>(&self, values: T) -> Aov<T> {
        Aov { channel: self.channel.clone(), values }
    }
}

//! The film's channels: radiance, and the arbitrary output variables (AOVs) beside it.
//!
//! This is the one place that lists them. The film, the sample buffer, EXR files, merging and the
//! denoiser loop over whatever a film holds, so a new channel is an entry here and a call of
//! [`SampleBuffer::set`](super::SampleBuffer::set) where its value is known.

use std::ffi::CStr;

const MASK_LAYER: &str = "mask.";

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
    /// How much of the background is hidden. Radiance is premultiplied by it.
    Alpha,
    /// Two components: the distance to the first surface, and 1; both are 0 if there is none.
    /// [`Film::depth`](super::Film::depth) gives the quotient of their means, which is right at
    /// edges too.
    Depth,
    /// Whether the first surface belongs to the object of this name.
    Mask(String),
    /// Four components: the radiance that comes from shadow catchers, and their coverage.
    Caught,
    /// The same in a render of the catchers and the lights alone.
    Plate,
    /// The background that the catchers hide.
    Behind,
}

/// How a channel is stored and used.
pub struct Layout {
    /// In an EXR file, each component's name is the layer's followed by its own.
    layer: &'static str,
    components: &'static [&'static str],
    /// Whether an EXR holds it as 16-bit floats.
    pub is_half: bool,
    /// Which input of Open Image Denoise it is, if it is a guide.
    pub denoiser_input: Option<&'static CStr>,
}

impl Channel {
    /// Every channel that has no name of the user's.
    pub(crate) const FIXED: [Self; 8] = [
        Self::Radiance,
        Self::Albedo,
        Self::Normal,
        Self::Alpha,
        Self::Depth,
        Self::Caught,
        Self::Plate,
        Self::Behind,
    ];
    /// The auxiliary images that guide a denoiser.
    pub const GUIDES: [Self; 2] = [Self::Albedo, Self::Normal];

    #[inline]
    pub(crate) fn layout(&self) -> Layout {
        const RGB: &[&str] = &["R", "G", "B"];
        const RGBA: &[&str] = &["R", "G", "B", "A"];
        let plain =
            |layer, components| Layout { layer, components, is_half: false, denoiser_input: None };
        let guide = |layer, components, input| Layout {
            layer,
            components,
            is_half: true,
            denoiser_input: Some(input),
        };
        match self {
            Self::Radiance => plain("", RGB),
            Self::Albedo => guide("albedo.", RGB, c"albedo"),
            Self::Normal => guide("normal.", &["X", "Y", "Z"], c"normal"),
            Self::Alpha => plain("", &["A"]),
            Self::Depth => plain("depth.", &["premultiplied", "coverage"]),
            Self::Mask(_) => plain(MASK_LAYER, &[""]),
            Self::Caught => plain("caught.", RGBA),
            Self::Plate => plain("plate.", RGBA),
            Self::Behind => plain("behind.", RGB),
        }
    }

    /// The number of values that it has in each pixel.
    #[inline]
    pub fn components(&self) -> usize {
        self.layout().components.len()
    }

    /// The name of each component in an EXR file.
    pub fn names(&self) -> Vec<String> {
        let Layout { layer, components, .. } = self.layout();
        let object = if let Self::Mask(object) = self { object.as_str() } else { "" };
        components.iter().map(|component| format!("{layer}{object}{component}")).collect()
    }

    /// The mask that an EXR holds under this name, if it is one.
    pub(crate) fn mask_named(name: &str) -> Option<Self> {
        name.strip_prefix(MASK_LAYER).map(|object| Self::Mask(object.into()))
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

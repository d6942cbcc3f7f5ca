//! The options of a render.

use crate::accel::Backend;
use crate::scene::{Camera, Settings};
use crate::simd::Isa;
use std::fmt;
use std::str::FromStr;

/// How to render.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// Where the world is seen from.
    pub camera: Camera,
    /// The width and height of the whole image.
    pub size: [u32; 2],
    /// Chooses the random numbers.
    pub seed: u64,
    /// The most true hits on one path.
    pub max_bounces: u32,
    /// It changes the speed and never the image.
    pub backend: Backend,
    /// AVX2 and AVX-512 give the same image, and the portable set one of its own.
    pub isa: Isa,
    /// Whether photons help with caustics and clouds.
    pub photons: Photons,
}

impl From<Settings> for Options {
    fn from(Settings { camera, size, seed, max_bounces, .. }: Settings) -> Self {
        Self {
            camera,
            size,
            seed,
            max_bounces,
            backend: Backend::Auto,
            isa: Isa::Auto,
            photons: Photons::Auto,
        }
    }
}

/// How many photons to trace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Photons {
    /// As many as pay for themselves in a pilot render, which may be none.
    #[default]
    Auto,
    /// None: plain, unbiased path tracing.
    Off,
    /// This many of each kind for every eight samples of the image.
    Count(u32),
}

impl Photons {
    const MOST: u32 = 100_000_000;
}

impl FromStr for Photons {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (text.to_lowercase().as_str(), text.parse()) {
            ("auto", _) => Ok(Self::Auto),
            ("off" | "0", _) => Ok(Self::Off),
            (_, Ok(count @ 1..=Self::MOST)) => Ok(Self::Count(count)),
            _ => Err("give `auto`, `off`, or a number of photons up to 100 million".into()),
        }
    }
}

impl fmt::Display for Photons {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Auto => out.pad("auto"),
            Self::Off => out.pad("off"),
            Self::Count(count) => count.fmt(out),
        }
    }
}

//! A render spread over a cluster: how it is cut into parts, and the memory that each needs.

use crate::error::{Error, Result};
use crate::film::{Channel, Film, TILE, Window};
use crate::output::Denoiser;
use std::ops::Range;

/// With fewer samples than this in each part, a pass over the image is too short to be efficient.
const LEAST_SAMPLES: u32 = 16;

/// How a render is cut into parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Split {
    /// By samples if each part gets 16 or more and there is no --noise, else by rows
    Auto,
    /// Each part takes some samples of every pixel, so all take equally long
    Samples,
    /// Each part takes a band of rows, so its file and its memory are small
    Rows,
}

/// What a job's parts are shares of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Samples,
    Rows,
    Frames,
}

impl Unit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Samples => "samples",
            Self::Rows => "rows",
            Self::Frames => "frames",
        }
    }
}

/// A render to spread over a cluster. Its paths are absolute, and hold on every node.
#[derive(Clone, Debug)]
pub struct Farm {
    /// The frazil binary.
    pub program: String,
    /// Where the scripts, logs, parts and images go.
    pub folder: String,
    /// The scene and the options that decide its samples, as words of a command.
    pub scene: Vec<String>,
    /// How the images, and so their errors, are displayed, as words of a command.
    pub look: Vec<String>,
    /// Whether they are denoised.
    pub denoise: bool,
    /// The memory that the scene and its photons take.
    pub scene_bytes: u64,
    /// The width and height of the image.
    pub size: [u32; 2],
    /// Its channels beside radiance.
    pub aovs: Vec<Channel>,
    /// Samples a pixel, or the most if there is a threshold of `noise`.
    pub spp: u32,
    pub noise: Option<f32>,
    /// The number of parts.
    pub parts: u32,
    /// How a still image is cut.
    pub split: Split,
    /// For a sequence, whose parts are runs of whole frames.
    pub frames: Option<Range<u32>>,
}

impl Farm {
    /// The script that submits the others.
    pub const SUBMIT: &str = "submit.sh";
    /// A file that is there once the job has run.
    pub const FIRST_PART: &str = "parts/0.exr";

    /// The folders that the scripts expect beside them.
    pub fn folders(&self) -> [&'static str; 2] {
        ["logs", if self.frames.is_some() { "frames" } else { "parts" }]
    }

    /// What the job writes in its folder.
    pub fn images(&self) -> [&'static str; 2] {
        match self.frames {
            Some(_) => ["frames/####.exr", "frames/####.png"],
            None => ["image.exr", "image.png"],
        }
    }

    /// What the parts are shares of.
    pub fn unit(&self) -> Unit {
        let suits_samples = self.spp / LEAST_SAMPLES >= self.parts || self.parts > self.size[1];
        match self.split {
            _ if self.frames.is_some() => Unit::Frames,
            Split::Samples => Unit::Samples,
            Split::Auto if suits_samples && self.noise.is_none() => Unit::Samples,
            Split::Auto | Split::Rows => Unit::Rows,
        }
    }

    /// The options that pick out each part.
    pub(super) fn shares(&self) -> Result<Vec<String>> {
        let (&Self { size: [width, height], spp, parts, .. }, unit) = (self, self.unit());
        let whole = match unit {
            Unit::Frames => self.frames.clone().unwrap_or_default(),
            Unit::Samples => 0..spp,
            Unit::Rows => 0..height,
        };
        let total = whole.len() as u64;
        if !(1..=total).contains(&parts.into()) {
            let fault =
                format!("{total} {} cannot make {parts} parts: change --parts", unit.name());
            return Err(Error::Invalid(fault));
        }
        // A band that cuts through the tiles of adaptive sampling has to render all of them.
        let is_tiled = unit == Unit::Rows && self.noise.is_some() && parts <= height / TILE;
        let grain = u64::from(if is_tiled { TILE } else { 1 });
        let grains = |part| total.div_ceil(grain) * u64::from(part) / u64::from(parts);
        let edge = |part| whole.start + total.min(grain * grains(part)) as u32;
        let options = |share: Range<u32>| match unit {
            Unit::Frames => format!("--spp {spp} --only-frames {share:?}"),
            Unit::Samples => format!("--samples {share:?}"),
            Unit::Rows => format!("--spp {spp} --crop 0,{},{width},{}", share.start, share.len()),
        };
        Ok((0..parts).map(|part| options(edge(part)..edge(part + 1))).collect())
    }

    pub(super) fn part_bytes(&self) -> u64 {
        let [width, height] = self.size;
        let film = |height| self.film_bytes(Window::whole([width, height]));
        let image = match self.unit() {
            Unit::Frames => self.whole_image_bytes(),
            Unit::Samples => film(height),
            // The band, and a copy that is padded to whole tiles.
            Unit::Rows if self.noise.is_some() => 2 * film(height.div_ceil(self.parts) + 2 * TILE),
            Unit::Rows => film(height.div_ceil(self.parts)),
        };
        self.scene_bytes + image
    }

    pub(super) fn whole_image_bytes(&self) -> u64 {
        let whole = Window::whole(self.size);
        let scratch = if self.denoise { Denoiser::scratch_bytes(whole) } else { 0 };
        self.film_bytes(whole) + scratch
    }

    fn film_bytes(&self, window: Window) -> u64 {
        Film::working_bytes(window, &self.aovs)
            + self.noise.map_or(0, |_| Film::adaptive_bytes(window))
    }
}

//! Groups of options that several commands share.

use super::values;
use crate::accel::Backend;
use crate::error::Result;
use crate::film::{Channel, Look, ToneMap};
use crate::output::Denoiser;
use crate::session::{Outputs, Sequence};
use crate::simd::Isa;
use clap::Args;
use std::ops::Range;
use std::path::PathBuf;

/// How rays are cast. No backend changes a result.
#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Tracing")]
pub struct Tracing {
    /// How rays traverse the BVH
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub backend: Backend,
    /// The instruction set
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub isa: Isa,
}

impl Tracing {
    /// Puts the instruction set that will run in place of `auto`, or refuses one that cannot.
    pub fn resolved(self) -> Result<Self> {
        Ok(Self { isa: self.isa.resolve()?, ..self })
    }
}

/// Adaptive sampling.
#[derive(Args, Clone, Copy)]
pub struct Adaptivity {
    /// Sample each part of the image until its displayed error is under this share of white, such
    /// as 0.01; --spp is then a cap
    #[arg(long, value_name = "X", value_parser = values::noise, help_heading = "Scene")]
    pub noise: Option<f32>,
}

/// What an EXR is to hold beside the picture.
#[derive(Args, Clone)]
#[command(next_help_heading = "Compositing")]
pub struct Aovs {
    /// Add the EXR channel Z: the distance to the first surface
    #[arg(long)]
    pub depth: bool,
    /// Add the EXR channel mask.NAME: the share of each pixel that an object covers; may be
    /// repeated
    #[arg(long, value_name = "NAME")]
    pub mask: Vec<String>,
}

impl Aovs {
    pub fn channels(&self) -> Vec<Channel> {
        let masks = self.mask.iter().cloned().map(Channel::Mask);
        self.depth.then_some(Channel::Depth).into_iter().chain(masks).collect()
    }
}

/// The frames of an animation.
#[derive(Args, Clone)]
#[command(next_help_heading = "Sequences")]
pub struct Animation {
    /// Render these frames; B is excluded. A run of # in an output, or in a file that the scene
    /// names, is the frame's number
    #[arg(long, value_name = "A..B", value_parser = frames)]
    pub frames: Option<Range<u32>>,
    /// Frames a second
    #[arg(long, value_name = "N", default_value = "24", value_parser = rate, requires = "frames")]
    pub fps: f64,
    /// Over the frames, turn the camera this far about the y axis through look_at; 360 makes a loop
    #[arg(long, value_name = "DEGREES", default_value = "0", value_parser = degrees)]
    #[arg(requires = "frames", allow_negative_numbers = true)]
    pub orbit: f64,
}

impl Animation {
    pub fn sequence(&self) -> Option<Sequence> {
        self.frames.clone().map(|frames| Sequence { frames, orbit: self.orbit })
    }
}

pub fn frames(text: &str) -> Result<Range<u32>, String> {
    const MOST: u32 = 1_000_000;
    match values::numbers(text, "..") {
        Some([start, end]) if start < end && end - start <= MOST => Ok(start..end),
        Some([start, end]) if start < end => Err(format!("a sequence has at most {MOST} frames")),
        _ => Err("write the first frame and one past the last, as in 0..96".into()),
    }
}

fn rate(text: &str) -> Result<f64, &'static str> {
    let rate = text.parse().ok().filter(|&rate: &f64| rate.is_finite() && rate > 0.0);
    rate.ok_or("write a number of frames a second, such as 24 or 29.97")
}

fn degrees(text: &str) -> Result<f64, &'static str> {
    let degrees = text.parse().ok().filter(|degrees: &f64| degrees.abs() < 1e9);
    degrees.ok_or("write an angle in degrees, such as 360 or -90")
}

/// What is done to an image once its samples are in.
#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Finishing")]
pub struct Finishing {
    /// Remove noise with Intel Open Image Denoise, which must be installed
    #[arg(long)]
    pub denoise: bool,
    /// Brighten a PNG by this many stops, or darken it
    #[arg(long, value_name = "EV", default_value = "0", value_parser = values::stops)]
    #[arg(allow_negative_numbers = true)]
    pub exposure: f32,
    /// How a PNG shows light; an EXR is always linear
    #[arg(long, value_name = "NAME", value_enum, ignore_case = true, default_value_t)]
    pub tonemap: ToneMap,
}

impl Finishing {
    /// Checks the paths, and loads the denoiser if it is wanted.
    pub fn outputs(self, paths: &[PathBuf]) -> Result<Outputs> {
        let outputs =
            Outputs::new(paths, Look { exposure: self.exposure, tone_map: self.tonemap })?;
        Ok(if self.denoise { outputs.with_denoiser(Denoiser::load()?) } else { outputs })
    }
}

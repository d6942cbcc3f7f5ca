//! Groups of options that several commands share.

use super::values;
use crate::accel::Backend;
use crate::error::Result;
use crate::film::{Look, ToneMap};
use crate::output::Denoiser;
use crate::session::Outputs;
use crate::simd::Isa;
use clap::Args;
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

//! `frazil render`. Everything that can be refused is refused before the first ray.

mod changes;
mod frames;
mod summary;
mod watch;

use super::photons;
use crate::cli::console::Console;
use crate::cli::options::{self, Adaptivity, Animation, Aovs, Finishing, Tracing};
use crate::cli::staging::Staging;
use crate::cli::values;
use crate::error::{Error, Result};
use crate::film::Window;
use crate::render::Options;
use crate::scene::{Scene, Settings, numbered};
use crate::session::{ImageFormat, Limit, Outputs};
use crate::simd::Isa;
use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const EXAMPLES: &str = "\
Examples:
  frazil render ice-in-glass
  frazil render statue.obj --spp 256 --denoise
  frazil render drink.toml --noise 0.01
  frazil render drink.toml --size 1920x1080 --time 10m -o drink.png -o drink.exr
  frazil render drink.toml --size 1920x1080 --spp 8192 --resume -o drink.exr
  frazil render drink.toml --crop 0,0,800,300 -o top.exr
  frazil render drink.toml --watch --set camera.fov=20
  frazil render drink.toml --frames 0..96 --orbit 360 -o turn-###.png";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// An image to write, refreshed as the render goes; may be repeated [default: NAME.png]
    #[arg(short, long, value_name = "FILE.png|.exr")]
    output: Vec<PathBuf>,
    /// Render again whenever the scene, or a file that it names, is saved
    #[arg(long, conflicts_with_all = ["frames", "resume", "photon_map"])]
    watch: bool,
    #[command(flatten)]
    staging: Staging,
    #[command(flatten)]
    adaptivity: Adaptivity,
    /// Use this saved photon map, which is made first if there is none
    #[arg(long, value_name = "FILE", help_heading = "Scene")]
    photon_map: Option<PathBuf>,
    #[command(flatten)]
    extent: Extent,
    #[command(flatten)]
    aovs: Aovs,
    #[command(flatten)]
    animation: Animation,
    /// Render only these of the frames, as one machine's share
    #[arg(long, value_name = "A..B", value_parser = options::frames, requires = "frames")]
    #[arg(help_heading = "Sequences")]
    only_frames: Option<Range<u32>>,
    #[command(flatten)]
    finishing: Finishing,
    #[command(flatten)]
    tracing: Tracing,
}

/// How much of the image this run is to make.
#[derive(clap::Args)]
#[command(next_help_heading = "Long renders")]
struct Extent {
    /// Stop after this long (90s, 10m, 2h); without --spp, spend all of it, where the error is
    #[arg(long, value_parser = values::duration)]
    time: Option<Duration>,
    /// Carry on from the samples that the output holds; --spp is the new total
    #[arg(long)]
    resume: bool,
    /// Render only these pixels, counted from the top left
    #[arg(long, value_name = "X,Y,W,H", value_parser = values::crop)]
    crop: Option<Window>,
    /// Render only these samples of each pixel; B is excluded
    #[arg(long, value_name = "A..B", value_parser = values::samples)]
    samples: Option<Range<u32>>,
}

impl Args {
    pub fn run(mut self, console: &Console) -> Result<()> {
        let started = Instant::now();
        if let Some(why) = Isa::why_not_avx512().filter(|_| self.tracing.isa == Isa::Auto) {
            console.note(why);
        }
        self.tracing = self.tracing.resolved()?;
        let outputs = self.finishing.outputs(&self.first_outputs()?)?;
        self.photon_map
            .iter()
            .try_for_each(|path| photons::check_map(path, self.staging.photons))?;
        let is_exr = |path: &PathBuf| ImageFormat::Exr.is_named_by(path);
        if !self.aovs.channels().is_empty() && !self.output.iter().any(is_exr) {
            return Err(Error::Invalid(
                "--depth and --mask are channels of an EXR: add -o NAME.exr".into(),
            ));
        }
        self.staging.size.map(|size| self.window(size, &outputs)).transpose()?;
        match self.watch {
            true => watch::run(&self, outputs, console),
            false => frames::run(&self, outputs, started, console),
        }
    }

    /// The paths that the first frame goes to, once it is clear that no frame would replace
    /// another.
    fn first_outputs(&self) -> Result<Vec<PathBuf>> {
        let Some(all) = &self.animation.frames else { return Ok(self.output.clone()) };
        let frames = self.only_frames.as_ref().unwrap_or(all);
        if frames.start < all.start || frames.end > all.end {
            return Err(Error::Invalid(format!(
                "--only-frames {frames:?} is not within --frames {all:?}"
            )));
        }
        let path = |path: &PathBuf| match numbered(path, frames.start) {
            None if all.len() > 1 => Err(Error::in_file(
                path,
                "every frame would replace this file: put #### in its name for the frame's number",
            )),
            numbered => Ok(numbered.unwrap_or_else(|| path.clone())),
        };
        self.output.iter().map(path).collect()
    }

    /// The pixels to render, if there is room for them.
    fn window(&self, size: [u32; 2], outputs: &Outputs) -> Result<Window> {
        let window = self.extent.crop.unwrap_or(Window::whole(size));
        window.check_inside(size)?;
        outputs.check_room(window).map(|()| window)
    }

    fn limit(&self, shot: &Shot, started: Instant) -> Limit {
        let deadline = self.extent.time.and_then(|time| started.checked_add(time));
        let end = self.extent.samples.as_ref().map(|samples| samples.end).or(self.staging.spp);
        Limit::choose(&shot.settings, end, self.adaptivity.noise, deadline)
    }
}

/// What to render, as the scene and the arguments together decide it.
struct Shot {
    name: String,
    options: Options,
    window: Window,
    settings: Settings,
    first_sample: u32,
    /// The files that the scene was read from.
    inputs: Vec<PathBuf>,
}

impl Shot {
    fn of(args: &Args, scene: &Scene, outputs: &Outputs) -> Result<Self> {
        let options = args.staging.render_options(scene, args.tracing);
        Ok(Self {
            name: scene.name.clone(),
            options,
            window: args.window(options.size, outputs)?,
            settings: scene.settings,
            first_sample: args.extent.samples.as_ref().map_or(0, |samples| samples.start),
            inputs: scene.inputs.clone(),
        })
    }

    fn default_output(&self, frame: Option<u32>) -> PathBuf {
        match frame {
            Some(_) => format!("{}-####.png", self.name.replace('#', "")).into(),
            None => format!("{}.png", self.name).into(),
        }
    }
}

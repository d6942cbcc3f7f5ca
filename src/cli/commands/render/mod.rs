//! `frazil render`. Everything that can be refused is refused before the first ray.

mod summary;

use super::photons;
use crate::cli::console::{Console, units};
use crate::cli::options::{Finishing, Tracing};
use crate::cli::staging::{Staging, build_world};
use crate::cli::{interrupt, values};
use crate::error::{Error, Result};
use crate::film::{MAX_SAMPLES, Window};
use crate::output::check_not_an_input;
use crate::scene::Scene;
use crate::session::{Limit, Outputs, Session};
use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use summary::Summary;

const EXAMPLES: &str = "\
Examples:
  frazil render ice-in-glass
  frazil render statue.obj --spp 256 --denoise
  frazil render drink.toml --size 1920x1080 --time 10m -o drink.png -o drink.exr
  frazil render drink.toml --size 1920x1080 --spp 8192 --resume -o drink.exr
  frazil render drink.toml --crop 0,0,800,300 -o top.exr";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// An image to write, refreshed as the render goes; may be repeated [default: NAME.png]
    #[arg(short, long, value_name = "FILE.png|.exr")]
    output: Vec<PathBuf>,
    #[command(flatten)]
    staging: Staging,
    /// Use this saved photon map, which is made first if there is none
    #[arg(long, value_name = "FILE", help_heading = "Scene")]
    photon_map: Option<PathBuf>,
    #[command(flatten)]
    extent: Extent,
    #[command(flatten)]
    finishing: Finishing,
    #[command(flatten)]
    tracing: Tracing,
}

/// How much of the image this run is to make.
#[derive(clap::Args)]
#[command(next_help_heading = "Long renders")]
struct Extent {
    /// Stop after this long (90s, 10m, 2h); without --spp, go on until then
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
    pub fn run(self, console: &Console) -> Result<()> {
        let started = Instant::now();
        let tracing = self.tracing.resolved()?;
        let mut outputs = self.finishing.outputs(&self.output)?;
        let map = self.photon_map.as_deref();
        map.map(|path| photons::check_map(path, self.staging.photons)).transpose()?;
        self.staging.size.map(|size| self.window(size, &outputs)).transpose()?;

        let scene = self.staging.load(console)?;
        let load_seconds = started.elapsed().as_secs_f64();
        let (name, options) = (scene.name.clone(), self.staging.render_options(&scene, tracing));
        let (window, samples) =
            (self.window(options.size, &outputs)?, self.samples(scene.settings.spp));
        if self.output.is_empty() {
            outputs.add(format!("{name}.png").as_ref())?;
        }
        let inputs = [&scene.inputs, self.photon_map.as_slice()].concat();
        outputs.companion().iter().try_for_each(|path| check_not_an_input(path, &inputs))?;
        outputs.check_not_inputs(&inputs)?;
        let saved = if self.extent.resume { outputs.find_saved(console)? } else { None };

        let building = Instant::now();
        let world = build_world(scene, console)?;
        let mut session = Session::for_part(&world, options, window, samples.start)?;
        session.set_scene_source(|| {
            Scene::load_at_size(&self.staging.scene, self.staging.size, console)
        });
        let build_seconds = building.elapsed().as_secs_f64();

        let _unsaved = interrupt::defer();
        map.map(|path| session.use_photon_map_at(path, console)).transpose()?;
        if let Some(saved) = saved {
            session.resume(&saved, console)?;
            let (path, end) = (saved.path.display(), saved.samples.end);
            console.note(match end < samples.end {
                true => format!("resuming {path} at sample {end}"),
                false => {
                    format!("{path} has reached sample {end} already: a higher --spp adds more")
                }
            });
        }
        let resumed = session.film().samples();
        let deadline = self.extent.time.and_then(|time| started.checked_add(time));
        let outcome =
            session.render_to(&mut outputs, Limit { end: samples.end, deadline }, console);
        let kept = outputs.saved_samples().unwrap_or(resumed);
        if kept.is_empty() {
            return outcome;
        }
        let summary = Summary {
            scene: name,
            size: options.size,
            crop: window,
            spp: kept.len(),
            samples: kept,
            counters: session.counters(),
            load_seconds,
            build_seconds,
            render_seconds: session.seconds(),
            backend: tracing.backend,
            isa: tracing.isa,
            threads: rayon::current_num_threads(),
            interrupted: matches!(outcome, Err(Error::Cancelled)),
            outputs: units::paths(&outputs.saved_paths()),
        };
        console.warn(session.warnings());
        outcome.and(console.print(&summary))
    }

    /// The pixels to render, if there is room for them.
    fn window(&self, size: [u32; 2], outputs: &Outputs) -> Result<Window> {
        let window = self.extent.crop.unwrap_or(Window::whole(size));
        window.check_inside(size)?;
        outputs.check_room(window).map(|()| window)
    }

    fn samples(&self, spp: u32) -> Range<u32> {
        let until_the_time_is_up = self.extent.time.is_some() && self.staging.spp.is_none();
        let end = if until_the_time_is_up { MAX_SAMPLES } else { spp };
        self.extent.samples.clone().unwrap_or(0..end)
    }
}

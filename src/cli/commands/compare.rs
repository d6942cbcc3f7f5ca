//! `frazil compare`: the backends against each other, or one image against another.

use crate::cli::console::units::{self, Count};
use crate::cli::console::{Console, Report, Table};
use crate::cli::options::Tracing;
use crate::cli::staging::{self, Staging};
use crate::cli::values;
use crate::compare::{
    self, Agreement, CompareOptions, Comparison, CrossCheck, Divergence, ImageError,
};
use crate::error::{Error, Result};
use crate::film::{Channel, Film, Look, ToneMap, Window};
use crate::session::{ImageFormat, Outputs};
use std::fmt::Display;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
A scene is rendered at most 96 pixels a side with 4 samples, unless --size and --spp say otherwise.
The exit status is 1 if anything differs.

Examples:
  frazil compare ice-in-glass                         Every backend, ray by ray
  frazil compare ice-cube --spp 64 -o where.png       Look harder, and show any difference
  frazil compare new.exr old.exr --tolerance 0.01     The error between two images";

const FIRST_HELP: &str = "A scene as for `render`, or the first of two images";
const LONGEST_SIDE: u32 = 96;
const SPP: u32 = 4;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("scene", |arg| arg.index(1).value_name("SCENE|A.exr").help(FIRST_HELP)))]
pub struct Args {
    #[command(flatten)]
    staging: Staging,
    /// The second image, which is the reference
    #[arg(index = 2, value_name = "B.exr")]
    #[arg(conflicts_with_all = ["size", "spp", "seed", "max_bounces", "photons", "rays", "set"])]
    reference: Option<PathBuf>,
    /// Write the difference as an image. A PNG is scaled so that the largest is white
    #[arg(short, long, value_name = "FILE.png|.exr")]
    output: Vec<PathBuf>,
    /// About how many rays the independent tracers check; brute force takes fewer in a large scene
    #[arg(long, value_name = "N", default_value_t = 20_000)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    rays: u32,
    /// Let two images pass if their root mean squared error is at most this
    #[arg(long, value_name = "RMSE", value_parser = values::tolerance, requires = "reference")]
    tolerance: Option<f64>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let (passes, fault) = match &self.reference {
            Some(reference) => (self.compare_images(reference, console)?, "the images differ"),
            None => (self.compare_backends(console)?, "the tracers differ"),
        };
        if passes { Ok(()) } else { Err(Error::Failed(fault.into())) }
    }

    fn compare_images(&self, reference: &Path, console: &Console) -> Result<bool> {
        let first = Path::new(&self.staging.scene);
        self.images(0.0)?.check_not_inputs(&[first.into(), reference.into()])?;
        let error = compare::compare_images(first, reference)?;
        console.print(&error)?;
        self.save(&error.difference, console)?;
        let is_tolerable = |most| error.rmse <= most && error.non_finite_pixels == 0;
        Ok(error.identical || self.tolerance.is_some_and(is_tolerable))
    }

    fn compare_backends(&self, console: &Console) -> Result<bool> {
        let first = Path::new(&self.staging.scene);
        if ImageFormat::of(first).is_ok() {
            return Err(Error::in_file(first, "is an image: name a second one to compare it with"));
        }
        let images = self.images(0.0)?;
        let scene = self.staging.load(console)?;
        images.check_not_inputs(&scene.inputs)?;
        let any = Tracing { backend: Default::default(), isa: Default::default() };
        let mut options = self.staging.render_options(&scene, any);
        if self.staging.size.is_none() {
            let longest = options.size[0].max(options.size[1]).max(LONGEST_SIDE);
            options.size = options.size.map(|side| (side * LONGEST_SIDE / longest).max(1));
        }
        Film::check_room(Window::whole(options.size), &Channel::GUIDES, 0)?;
        let spp = self.staging.spp.unwrap_or(SPP);
        let settings = CompareOptions { options, spp, sampled_rays: self.rays as usize };
        let comparison =
            compare::compare(&staging::build_world(scene, console)?, settings, console)?;
        console.print(&comparison)?;
        self.save(&comparison.difference, console)?;
        Ok(comparison.identical)
    }

    fn images(&self, exposure: f32) -> Result<Outputs> {
        Outputs::new(&self.output, Look { exposure, tone_map: ToneMap::Srgb })
    }

    fn save(&self, difference: &Film, console: &Console) -> Result<()> {
        let largest = difference.radiance.as_flattened().iter().copied().fold(1e-30, f64::max);
        self.images(-largest.log2() as f32)?.finish(difference, None, console)
    }
}

impl Report for Comparison {
    fn text(&self) -> impl Display {
        let (mut backends, mut tracers) = (Table::default(), Table::default());
        let mut findings = String::new();
        backends.cells(["backend", "held to", "rays", "samples that differ", "pixels that differ"]);
        for agreement @ Agreement { contender, reference, .. } in &self.backends {
            let counts = [agreement.rays, agreement.differing_samples, agreement.differing_pixels];
            backends.cells(
                [contender, reference].map(ToString::to_string).into_iter().chain(counted(counts)),
            );
            if let Some(parting) = &agreement.parting {
                findings += &diverged(parting, reference, contender);
            } else if let Some([x, y]) = agreement.first_pixel {
                findings += &format!(
                    "{reference} and {contender} cast the same rays, \
                     but first differ in pixel {x},{y}.\n"
                );
            }
        }
        tracers.cells(["independent tracer", "rays", "agree", "within rounding", "differ"]);
        for CrossCheck { tracer, rays, agreeing, grazing, differing, parting } in &self.tracers {
            tracers.cells(
                [tracer.to_string()]
                    .into_iter()
                    .chain(counted([*rays, *agreeing, *grazing, *differing])),
            );
            findings.extend(parting.iter().map(|parting| diverged(parting, tracer, "scalar")));
        }
        let statistical = self.statistical.as_ref().map_or(String::new(), |test| {
            let [best, portable] = test.between.map(|one| one.isa);
            let [a, b] = test.means.map(units::measure);
            let verdict =
                if test.holds() { "statistically equal" } else { "NOT statistically equal" };
            format!(
                "{best} and {portable} round differently, and are {verdict}: means {a} and {b}.\n\
                 The worst region is off by {:.1} standard errors; \
                 chance passes {:.1} at most once in {} runs.\n\n",
                test.score,
                test.limit,
                Count(test.false_alarm_rate.recip().round() as u64),
            )
        });
        let image = units::image(self.size, Window::whole(self.size), &(0..self.spp));
        let verdict = if self.identical { "Identical." } else { "Not identical." };
        format!("{image}\n\n{backends}\n{statistical}{tracers}\n{findings}{verdict}\n")
    }
}

fn counted<const N: usize>(counts: [u64; N]) -> [String; N] {
    counts.map(|count| Count(count).to_string())
}

fn diverged(parting: &Divergence, reference: impl Display, contender: impl Display) -> String {
    let Divergence { place, expected, found } = parting;
    format!(
        "{reference} and {contender} first part at {place}:\n  \
         {reference}: {expected}\n  {contender}: {found}\n"
    )
}

impl Report for ImageError {
    fn text(&self) -> impl Display {
        let at = |word: &str, pixel: Option<[u32; 2]>| {
            pixel.map_or(String::new(), |[x, y]| format!("{word} {x},{y}"))
        };
        let mut table = Table::default();
        table
            .row("size", format!("{}x{}", self.size[0], self.size[1]))
            .row(
                "pixels that differ",
                format!(
                    "{}{}",
                    Count(self.differing_pixels),
                    at(", the first at", self.first_pixel)
                ),
            )
            .row("pixels not finite", Count(self.non_finite_pixels))
            .row("means", self.means.map(units::measure).join(" and "))
            .row("RMSE", units::measure(self.rmse))
            .row("relative MSE", units::measure(self.relative_mse))
            .row("largest error", units::measure(self.max_error) + &at(" at", self.worst_pixel));
        table
    }
}

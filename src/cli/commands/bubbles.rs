//! `frazil bubbles`: the generator on its own.

use crate::cli::console::units::{self, Count};
use crate::cli::console::{Console, Report, Table};
use crate::cli::{interrupt, values};
use crate::error::{Error, Result};
use crate::geometry::{Mesh, repair_watched, shapes};
use crate::output::{check_not_an_input, check_writable, write_atomically};
use crate::scene::Model;
use crate::tools::bubbles::{self, Droplets, Filling, Host, Profile, Recipe};
use crate::tools::tables::{SphereFormat, write_spheres};
use serde::Serialize;
use std::fmt::Display;
use std::path::PathBuf;
use std::time::Instant;
use ultraviolet::DVec3;

const EXAMPLES: &str = "\
Examples:
  frazil bubbles --count 100000 -o cloud.npy
  frazil bubbles statue.obj --count 5000 --radius 0.002,0.008 --profile uniform -o cloud.csv
  frazil bubbles head.obj --profile foam --radius 0.05 -o foam.npy";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The solid to fill: .obj, .ply, .stl, .gltf or .glb [default: the box from -1 to 1]
    #[arg(value_name = "HOST")]
    host: Option<PathBuf>,
    /// The number of bubbles. A foam needs none
    #[arg(long, value_name = "N")]
    count: Option<usize>,
    /// The share of the host's volume that they take, in place of a count
    #[arg(long, value_name = "SHARE", conflicts_with = "count")]
    air_fraction: Option<f64>,
    /// Their radius, or those in the core and at the rim [default: smaller as the count grows]
    #[arg(long, value_name = "CORE,RIM", value_parser = values::radii)]
    radius: Option<[f64; 2]>,
    /// Make the radii log-normal, with this standard deviation of their logarithm
    #[arg(long, value_name = "SIGMA")]
    spread: Option<f64>,
    /// Write droplets on the outside of the host, in place of bubbles
    #[arg(long, conflicts_with_all = ["air_fraction", "profile", "core"])]
    droplets: bool,
    /// With --droplets, the y above which the host is dry
    #[arg(long, value_name = "Y", requires = "droplets", allow_negative_numbers = true)]
    below: Option<f64>,
    /// The frame, with which rising bubbles move
    #[arg(long, value_name = "N", default_value_t = 0)]
    frame: u32,
    /// Frames a second
    #[arg(long, value_name = "N", default_value_t = 24.0)]
    fps: f64,
    /// Where they are
    #[arg(long, value_enum, ignore_case = true, default_value = "core")]
    profile: Profile,
    /// The width of the dense core, as a share of the host's [default: about half]
    #[arg(long, value_name = "SHARE")]
    core: Option<f64>,
    /// Chooses the cloud
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The sphere list to write: x, y, z and radius
    #[arg(short, long, value_name = "FILE.csv|.npy")]
    output: PathBuf,
}

#[derive(Serialize)]
struct Filled {
    placed: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    air_fraction: Option<f64>,
    seconds: f64,
    output: String,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let output = &self.output;
        let format = SphereFormat::of(output).ok_or_else(|| {
            Error::in_file(output, "the name of a sphere list must end in .csv or .npy")
        })?;
        let recipe = self.recipe()?;
        check_writable(output)?;
        let host = self.host(console)?;

        let started = Instant::now();
        let (spheres, air_fraction) = if self.droplets {
            let Recipe { count, spread, seed, .. } = recipe;
            let radius = recipe.radius.map(|[a, b]| (a * b).sqrt());
            let droplets = Droplets { count, radius, spread, below: self.below, seed };
            (bubbles::condense(&[Host::Mesh(&host)], &droplets, &[], console)?, None)
        } else {
            let filling = Filling::new(Host::Mesh(&host), &[recipe], &[], console)?;
            let made = filling.at(f64::from(self.frame) / self.fps)?.remove(0);
            (made.bubbles, Some(made.air_fraction))
        };
        let seconds = started.elapsed().as_secs_f64();

        let _saving = interrupt::defer();
        write_atomically(output, |out| write_spheres(&spheres, format, out))?;
        console.print(&Filled {
            placed: spheres.spheres.len(),
            air_fraction,
            seconds,
            output: output.display().to_string(),
        })
    }

    fn recipe(&self) -> Result<Recipe> {
        let Self { count, air_fraction, radius, spread, profile, core, seed, fps, .. } = *self;
        if count.is_none() && air_fraction.is_none() && profile != Profile::Foam {
            let or_air = if self.droplets { "" } else { ", or --air-fraction SHARE" };
            return Err(Error::Invalid(format!("say how many with --count N{or_air}")));
        }
        if !(fps.is_finite() && fps > 0.0) {
            return Err(Error::Invalid(format!("--fps must be a number above zero, not {fps}")));
        }
        Ok(Recipe { radius, spread, profile, core, seed, ..Recipe::of_amount(count, air_fraction) })
    }

    fn host(&self, console: &Console) -> Result<Mesh> {
        let Some(path) = &self.host else {
            return Ok(shapes::cuboid(DVec3::broadcast(2.0), 0.0, None));
        };
        let model = Model::read(path, console)?;
        console.warn(model.warnings());
        check_not_an_input(&self.output, &model.files)?;
        if self.droplets {
            return Ok(model.into_mesh());
        }
        let solid = repair_watched(model.into_mesh(), console)?;
        if solid.volume == 0.0 {
            return Err(Error::in_file(path, "encloses nothing, so it cannot hold bubbles"));
        }
        if !solid.repairs.was_closed() {
            console.warn([format!("{} is not closed: {}", path.display(), solid.repairs)]);
        }
        Ok(solid.mesh)
    }
}

impl Report for Filled {
    fn text(&self) -> impl Display {
        let mut table = Table::default();
        table.row("placed", Count(self.placed as u64));
        if let Some(air) = self.air_fraction {
            table.row("air", format!("{:.3}% of the host", 100.0 * air));
        }
        table.row("time", units::seconds(self.seconds)).row("saved", &self.output);
        table
    }
}

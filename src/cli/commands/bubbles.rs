//! `frazil bubbles`: the generator on its own.

use crate::cli::console::units::{self, Count};
use crate::cli::console::{Console, Report, Table};
use crate::cli::{interrupt, values};
use crate::error::{Error, Result};
use crate::geometry::{Mesh, repair_watched, shapes};
use crate::output::{check_not_an_input, check_writable, write_atomically};
use crate::scene::Model;
use crate::tools::bubbles::{self, Host, Profile, Recipe};
use crate::tools::tables::{SphereFormat, write_spheres};
use serde::Serialize;
use std::fmt::Display;
use std::path::PathBuf;
use std::time::Instant;
use ultraviolet::DVec3;

const EXAMPLES: &str = "\
Examples:
  frazil bubbles --count 100000 -o cloud.npy
  frazil bubbles statue.obj --count 5000 --radius 0.002,0.008 --profile uniform -o cloud.csv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The solid to fill: .obj, .ply, .stl, .gltf or .glb [default: the box from -1 to 1]
    #[arg(value_name = "HOST")]
    host: Option<PathBuf>,
    /// The number of bubbles
    #[arg(long, value_name = "N")]
    count: usize,
    /// Their radius in the core and at the rim [default: smaller as the count grows]
    #[arg(long, value_name = "CORE,RIM", value_parser = values::radii)]
    radius: Option<[f64; 2]>,
    /// Where they are dense
    #[arg(long, value_enum, ignore_case = true, default_value = "core")]
    profile: ProfileName,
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

#[derive(Clone, Copy, clap::ValueEnum)]
enum ProfileName {
    /// Dense in the middle, and thinning quickly toward the surface
    Core,
    /// Along chords between random points of the surface
    Chords,
    /// The same everywhere
    Uniform,
}

#[derive(Serialize)]
struct Filled {
    placed: usize,
    air_fraction: f64,
    seconds: f64,
    output: String,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { count, radius, profile, core, seed, ref output, .. } = self;
        let format = SphereFormat::of(output).ok_or_else(|| {
            Error::in_file(output, "the name of a sphere list must end in .csv or .npy")
        })?;
        check_writable(output)?;
        let host = self.host(console)?;
        let profile = match profile {
            ProfileName::Core => Profile::Core,
            ProfileName::Chords => Profile::Chords,
            ProfileName::Uniform => Profile::Uniform,
        };

        let started = Instant::now();
        let recipe = Recipe { count, radius, profile, core, pockets: 0, seed };
        let population = bubbles::fill(Host::Mesh(&host), &[recipe], console)?.remove(0);
        let seconds = started.elapsed().as_secs_f64();

        let _saving = interrupt::defer();
        write_atomically(output, |out| write_spheres(&population.bubbles, format, out))?;
        console.print(&Filled {
            placed: population.bubbles.spheres.len(),
            air_fraction: population.air_fraction,
            seconds,
            output: output.display().to_string(),
        })
    }

    fn host(&self, console: &Console) -> Result<Mesh> {
        let Some(path) = &self.host else {
            return Ok(shapes::cuboid(DVec3::broadcast(2.0), 0.0, None));
        };
        let model = Model::read(path, console)?;
        console.warn(model.warnings());
        check_not_an_input(&self.output, &model.files)?;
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
        table
            .row("placed", Count(self.placed as u64))
            .row("air", format!("{:.3}% of the host", 100.0 * self.air_fraction))
            .row("time", units::seconds(self.seconds))
            .row("saved", &self.output);
        table
    }
}

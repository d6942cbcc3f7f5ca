//! `frazil photons`: a saved photon map, which `render --photon-map` also makes if it finds none.

use crate::cli::console::units::{self, Count};
use crate::cli::console::{Console, Report, Table};
use crate::cli::interrupt;
use crate::cli::options::Tracing;
use crate::cli::staging::{Staging, build_world};
use crate::error::{Error, Result};
use crate::output::{Fingerprint, check_not_an_input, check_writable, write_atomically};
use crate::render::{Photons, Renderer};
use serde::Serialize;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Instant;

const EXAMPLES: &str = "\
Examples:
  frazil photons drink.toml -o drink.map
  frazil render drink.toml --photon-map drink.map --crop 0,0,800,300 -o top.exr";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The photon map to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    staging: Staging,
    #[command(flatten)]
    tracing: Tracing,
}

#[derive(Serialize)]
struct Saved {
    rays: u64,
    seconds: f64,
    fingerprint: Fingerprint,
    output: String,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let tracing = self.tracing.resolved()?;
        check_wanted(self.staging.photons)?;
        check_writable(&self.output)?;
        let scene = self.staging.load(console)?;
        check_not_an_input(&self.output, &scene.inputs)?;
        let options = self.staging.render_options(&scene, tracing);
        let world = build_world(scene, console)?;
        let mut renderer = Renderer::new(&world, options)?;
        let started = Instant::now();
        let map = renderer.shoot_photon_map(console)?;
        let _saving = interrupt::defer();
        write_atomically(&self.output, |out| map.write(out))?;
        console.print(&Saved {
            rays: renderer.counters().rays,
            seconds: started.elapsed().as_secs_f64(),
            fingerprint: Fingerprint(map.fingerprint()),
            output: self.output.display().to_string(),
        })
    }
}

/// Refuses a map that a render could neither use nor make.
pub(super) fn check_map(path: &Path, photons: Photons) -> Result<()> {
    check_wanted(photons)?;
    if path.exists() { Ok(()) } else { check_writable(path) }
}

fn check_wanted(photons: Photons) -> Result<()> {
    match photons {
        Photons::Off => {
            Err(Error::Invalid("a photon map needs photons: drop --photons off".into()))
        }
        _ => Ok(()),
    }
}

impl Report for Saved {
    fn text(&self) -> impl Display {
        let mut table = Table::default();
        table
            .row("rays", Count(self.rays))
            .row("time", units::seconds(self.seconds))
            .row("saved", &self.output);
        table
    }
}

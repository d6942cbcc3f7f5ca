//! What a render says of itself at the end.

use crate::accel::Backend;
use crate::cli::console::units::{self, Count};
use crate::cli::console::{Report, Table};
use crate::film::Window;
use crate::render::Counters;
use crate::simd::Isa;
use serde::Serialize;
use std::fmt::Display;
use std::ops::Range;

#[derive(Serialize)]
pub struct Summary {
    pub scene: String,
    pub size: [u32; 2],
    pub crop: Window,
    /// With `spp`, what the image holds, earlier runs included.
    pub samples: Range<u32>,
    pub spp: usize,
    /// Of this run alone.
    #[serde(flatten)]
    pub counters: Counters,
    pub load_seconds: f64,
    pub build_seconds: f64,
    pub render_seconds: f64,
    pub backend: Backend,
    pub isa: Isa,
    pub threads: usize,
    pub interrupted: bool,
    pub outputs: Vec<String>,
}

impl Report for Summary {
    fn text(&self) -> impl Display {
        let Counters { paths, rays, .. } = self.counters;
        let rate = units::ray_rate(rays, self.render_seconds);
        let [load, build, render] =
            [self.load_seconds, self.build_seconds, self.render_seconds].map(units::seconds);
        let mut table = Table::default();
        table
            .row("scene", &self.scene)
            .row("image", units::image(self.size, self.crop, &self.samples))
            .row("time", format!("{render}, after {load} to load and {build} to build"))
            .row("rays", format!("{} on {} paths, {rate}", Count(rays), Count(paths)))
            .row("ran on", units::machine(self.backend, self.isa, self.threads))
            .row("saved", self.outputs.join(", "));
        table
    }
}

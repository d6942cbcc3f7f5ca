//! `frazil check`: everything that `render` does before its first ray.

use crate::cli::console::units::{Bytes, Count};
use crate::cli::console::{Console, Report, Table};
use crate::cli::staging::{Staging, build_world};
use crate::error::Result;
use crate::render::Summary;
use crate::scene::Settings;
use crate::session::Limit;
use serde::Serialize;
use std::fmt::Display;

const EXAMPLES: &str = "\
Examples:
  frazil check drink.toml          Find its faults, and see which medium wins an overlap
  frazil check ice-cube --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    staging: Staging,
}

#[derive(Serialize)]
struct Description {
    scene: String,
    size: [u32; 2],
    spp: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    noise: Option<f32>,
    max_bounces: u32,
    seed: u64,
    objects: usize,
    #[serde(flatten)]
    world: Summary,
    inputs: Vec<String>,
    warnings: Vec<String>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let scene = self.staging.load(console)?;
        let Settings { size, max_bounces, seed, .. } = scene.settings;
        let limit = Limit::choose(&scene.settings, self.staging.spp, None, None);
        let (name, objects) = (scene.name.clone(), scene.objects.len());
        let inputs = scene.inputs.iter().map(|path| path.display().to_string()).collect();
        let mut warnings = scene.warnings.clone();
        let world = build_world(scene, console)?;
        warnings.extend_from_slice(world.warnings());
        let (scene, world) = (name, world.summary());
        console.print(&Description {
            scene,
            size,
            spp: limit.end,
            noise: limit.sampling.noise(),
            max_bounces,
            seed,
            objects,
            world,
            inputs,
            warnings,
        })
    }
}

impl Report for Description {
    fn text(&self) -> impl Display {
        let Self { size: [width, height], spp, max_bounces, world, .. } = self;
        let until = self.noise.map_or(String::new(), |noise| format!("noise {noise} or "));
        let mut table = Table::default();
        table
            .row("scene", &self.scene)
            .row(
                "image",
                format!("{width}x{height}, {until}{spp} spp, at most {max_bounces} bounces"),
            )
            .row("objects", self.objects)
            .row("triangles", Count(world.triangles as u64))
            .row("spheres", Count(world.spheres as u64))
            .row("lights", world.lights)
            .row("tree", Bytes(world.bvh_bytes as u64));
        for path in &self.inputs {
            table.row("reads", path);
        }
        table.row("warnings", self.warnings.len());
        if world.media.is_empty() {
            return table.to_string();
        }
        let mut media = Table::default();
        media.cells(["rank", "priority", "index", "medium (the lowest rank wins)"]);
        for medium in &world.media {
            let numbers =
                [medium.rank.to_string(), medium.priority.to_string(), medium.ior.to_string()];
            media.cells(numbers.into_iter().chain([medium.name.clone()]));
        }
        format!("{table}\n{media}")
    }
}

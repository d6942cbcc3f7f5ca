//! The commands, in the order in which `--help` lists them.

mod bench;
mod bubbles;
mod check;
mod compare;
mod completions;
mod explain;
mod farm;
mod import;
mod merge;
mod new;
mod photons;
mod render;
mod schema;
mod trace;

use super::console::Console;
use crate::error::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Render a scene to PNG or EXR
    Render(render::Args),
    /// Print a built-in scene to start from, or list them
    New(new::Args),
    /// Validate and describe a scene without rendering it
    Check(check::Args),
    /// Report on a mesh file, and write a scene for it
    Import(import::Args),
    /// Fill a solid with bubbles, and save them as a sphere list
    Bubbles(bubbles::Args),
    /// Join the crops and sample ranges of a render
    Merge(merge::Args),
    /// Write a Slurm job that renders a scene in parts and merges them
    Farm(farm::Args),
    /// Save a photon map for several renders to share
    Photons(photons::Args),
    /// Time every backend side by side, against Embree and the `bvh` crate
    Bench(bench::Args),
    /// Follow one ray, and show the media list at each surface
    Explain(explain::Args),
    /// Prove that scalar and SIMD agree on a scene, or measure the error between two images
    Compare(compare::Args),
    /// Cast your own rays at a scene, a mesh or a sphere list
    Trace(trace::Args),
    /// Print the JSON Schema of scene files, for editors
    Schema(schema::Args),
    /// Print completions for a shell
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Render(args) => args.run(console),
            Self::New(args) => args.run(console),
            Self::Check(args) => args.run(console),
            Self::Import(args) => args.run(console),
            Self::Bubbles(args) => args.run(console),
            Self::Merge(args) => args.run(console),
            Self::Farm(args) => args.run(console),
            Self::Photons(args) => args.run(console),
            Self::Bench(args) => args.run(console),
            Self::Explain(args) => args.run(console),
            Self::Compare(args) => args.run(console),
            Self::Trace(args) => args.run(console),
            Self::Schema(args) => args.run(console),
            Self::Completions(args) => args.run(console),
        }
    }
}

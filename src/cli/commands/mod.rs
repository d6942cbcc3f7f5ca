//! The commands, in the order in which `--help` lists them.

mod bubbles;
mod completions;
mod import;
mod merge;
mod new;
mod schema;
mod trace;

use super::console::Console;
use crate::error::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a built-in scene to start from, or list them
    New(new::Args),
    /// Report on an OBJ file, and write a scene for it
    Import(import::Args),
    /// Fill a solid with bubbles, and save them as a sphere list
    Bubbles(bubbles::Args),
    /// Join the crops and sample ranges of a render
    Merge(merge::Args),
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
            Self::New(args) => args.run(console),
            Self::Import(args) => args.run(console),
            Self::Bubbles(args) => args.run(console),
            Self::Merge(args) => args.run(console),
            Self::Trace(args) => args.run(console),
            Self::Schema(args) => args.run(console),
            Self::Completions(args) => args.run(console),
        }
    }
}

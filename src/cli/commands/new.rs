//! `frazil new`: the built-in scenes.

use crate::cli::console::{Console, Report, Table};
use crate::error::Result;
use crate::scene::built_in;
use serde::Serialize;
use std::fmt::Display;

const EXAMPLES: &str = "\
Examples:
  frazil new                               List the built-in scenes
  frazil new ice-in-glass > drink.toml     Copy one to edit";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The scene to print
    name: Option<String>,
}

#[derive(Serialize)]
struct Text {
    name: &'static str,
    toml: &'static str,
}

#[derive(Serialize)]
struct List {
    scenes: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    name: &'static str,
    summary: &'static str,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        if let Some(name) = self.name {
            let scene = built_in::find(&name)?;
            return console.print(&Text { name: scene.name, toml: scene.text });
        }
        let scenes = built_in::ALL.iter().map(|s| Entry { name: s.name, summary: s.summary() });
        console.print(&List { scenes: scenes.collect() })
    }
}

impl Report for Text {
    fn text(&self) -> impl Display {
        self.toml
    }
}

impl Report for List {
    fn text(&self) -> impl Display {
        let mut table = Table::default();
        for scene in &self.scenes {
            table.row(scene.name, scene.summary);
        }
        table
    }
}

//! `frazil schema`: what an editor needs to complete and check scene files.

use crate::cli::console::{Console, Report};
use crate::error::Result;
use serde::Serialize;
use std::fmt::Display;

const EXAMPLES: &str = "\
Examples:
  frazil schema > frazil.schema.json

Editors that use Taplo then find it by this first line of a scene:
  #:schema ./frazil.schema.json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args;

#[derive(Serialize)]
struct Schema(serde_json::Value);

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        console.print(&Schema(crate::scene::schema()))
    }
}

impl Report for Schema {
    fn text(&self) -> impl Display {
        format!("{:#}\n", self.0)
    }
}

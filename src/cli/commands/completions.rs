//! `frazil completions`.

use crate::cli::Cli;
use crate::cli::console::{Console, Report};
use crate::error::Result;
use clap::CommandFactory;
use serde::Serialize;
use std::fmt::Display;

const EXAMPLES: &str = "\
Examples:
  frazil completions bash > ~/.local/share/bash-completion/completions/frazil
  frazil completions zsh > ~/.zfunc/_frazil
  frazil completions fish > ~/.config/fish/completions/frazil.fish";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

#[derive(Serialize)]
struct Completions {
    script: String,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        // Into memory first: the generator panics if a write fails.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "frazil", &mut script);
        console.print(&Completions { script: String::from_utf8_lossy(&script).into() })
    }
}

impl Report for Completions {
    fn text(&self) -> impl Display {
        &self.script
    }
}

//! The command line. Only this module prints, exits or handles signals.
//!
//! A command is a file in `commands`: its arguments, and a `run` that calls the library and hands
//! a [`console::Report`] to the console. Options that several commands share are in `options`
//! and `staging`.

mod commands;
mod console;
mod home;
mod interrupt;
mod options;
mod staging;
mod system;
mod values;

use crate::error::{Error, Result};
use clap::Parser;
use console::Console;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::OnceLock;
use std::{env, io};

const EXAMPLES: &str = "\
Examples:
  frazil render ice-in-glass               Render a built-in scene to ice-in-glass.png
  frazil render statue.obj                 See a mesh as ice
  frazil new ice-cube > mine.toml          Start a scene of your own
  frazil help render                       Options and examples for a command

Exit status: 0 done, 1 failed, 2 bad usage or input. An interrupted run saves, \
then dies of the signal.";

/// A SIMD ray tracer for overlapping dielectrics and bubble clouds
#[derive(Parser)]
#[command(name = "frazil", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// Print the result as one JSON object
    #[arg(long, global = true, help_heading = "General")]
    json: bool,
    /// The most threads that any phase may use [default: one for each processor]
    #[arg(long, global = true, value_name = "N", help_heading = "General")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    exit_status(env::args_os()).into()
}

/// The script that starts this command, if the process is an interpreter's.
static SCRIPT: OnceLock<PathBuf> = OnceLock::new();

/// Runs the command inside an interpreter, which must then exit with the status that it returns.
pub fn main_of_script(script: PathBuf, arguments: Vec<OsString>) -> u8 {
    SCRIPT.get_or_init(|| script);
    exit_status(["frazil".into()].into_iter().chain(arguments))
}

/// The file that starts this command again, as a job's script must.
fn program() -> io::Result<PathBuf> {
    SCRIPT.get().cloned().map_or_else(env::current_exe, Ok)
}

fn exit_status(arguments: impl Iterator<Item = OsString>) -> u8 {
    let home = env::home_dir().unwrap_or_else(|| "~".into());
    let cli = Cli::parse_from(arguments.map(|argument| home::expand(argument, &home)));
    let console = &*Box::leak(Box::new(Console::new(cli.json)));
    let outcome = run(cli, console);
    console.clear();
    if let Err(why) = &outcome {
        console.fail(why);
    }
    if let Some(signal) = interrupt::signal() {
        interrupt::die_of(signal);
    }
    match outcome {
        Ok(()) => 0,
        Err(Error::Invalid(_) | Error::File { .. }) => 2,
        Err(Error::Failed(_) | Error::Cancelled) => 1,
    }
}

fn run(cli: Cli, console: &'static Console) -> Result<()> {
    interrupt::watch(|| console.fail(&Error::Cancelled))
        .map_err(|why| Error::Failed(format!("cannot watch for signals: {why}")))?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cli.threads.map_or(0, usize::from));
    // With this thread in the pool, a short parallel loop need not wait for another to wake.
    pool.use_current_thread()
        .build_global()
        .map_err(|why| Error::Failed(format!("cannot start threads: {why}")))?;
    cli.command.run(console)
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::CommandFactory;

    #[test]
    fn every_command_has_examples_and_they_parse() {
        for command in Cli::command().get_subcommands() {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples: Vec<_> = help.lines().filter(|l| l.starts_with("  frazil ")).collect();
            assert!(!examples.is_empty(), "{} has no example", command.get_name());
            for example in examples {
                let words = example.trim().split("  ").flat_map(|line| line.split(" > ")).next();
                let parsed = Cli::try_parse_from(words.unwrap().split(' '));
                assert!(parsed.is_ok(), "{example}");
            }
        }
    }
}

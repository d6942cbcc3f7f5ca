//! The command line. Only this module prints, exits or handles signals.

pub fn main() -> std::process::ExitCode {
    std::process::ExitCode::SUCCESS
}

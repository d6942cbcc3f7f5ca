//! Throughput, measured so that it can be published: what `frazil bench` does.
//!
//! A `config` lists scenes and thread counts. For each, `rays` records real paths or reads a file,
//! and `benchmark` times the `tracers` on them in interleaved `rounds`. The `results` keep every
//! time that was measured, and `statistics`, `baseline`, `tables` and `export` work from those
//! alone.
//!
//! A *contestant* is one tracer or builder that is timed, and a *turn* is one timed run of it.

mod baseline;
mod benchmark;
mod config;
mod export;
mod heat;
mod interior;
mod rays;
mod results;
mod rounds;
mod statistics;
mod suite;
mod tables;
#[cfg(test)]
mod tests;
mod tracers;
mod view;

pub use config::Config;
pub use export::Format;
pub use results::Results;
pub use rounds::WallClock;
pub use suite::Subject;
pub use tracers::Embree;
pub use view::View;

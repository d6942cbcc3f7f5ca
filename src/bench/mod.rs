//! Throughput, measured so that it can be published: what `frazil bench` does.
//!
//! A `plan` lists scenes and thread counts. For each, `rays` records real paths and `contest` has
//! the `tracers` take `turns` on them. The `results` keep every time that was measured, and
//! `statistics`, `baseline`, `tables` and `export` work from those alone.

mod baseline;
mod contest;
mod export;
mod heat;
mod plan;
mod rays;
mod results;
mod statistics;
mod suite;
mod tables;
#[cfg(test)]
mod tests;
mod tracers;
mod turns;

pub use baseline::{Change, Verdict};
pub use export::Format;
pub use plan::Plan;
pub use results::Results;
pub use suite::Subject;
pub use tracers::Embree;
pub use turns::WallClock;

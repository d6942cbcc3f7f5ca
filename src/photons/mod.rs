//! Light that is carried forward from its sources, for the two things that camera paths find
//! slowly or never: caustics, and the glow of a bubble cloud.
//!
//! Each way from a light to the camera is counted once. A camera path that meets a bubble of a
//! lit cell, after a diffuse bounce or after its first bubble, takes a share of its light from the
//! cloud's table and goes on for the rest; caustic photons lose that share at such bubbles. A path
//! that goes from a diffuse surface through focusing surfaces alone ignores the lights whose
//! caustics photons bring.

mod caustics;
mod cells;
mod clouds;
mod emit;
mod file;
mod plan;
mod reading;
mod schedule;
mod shoot;
mod supply;
mod targets;

pub use file::PhotonMap;
pub use plan::View;
pub use reading::Reading;
pub use supply::Supply;

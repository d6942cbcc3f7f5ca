//! Photon mapping (Jensen 1996), for the two things that camera paths find slowly or never:
//! caustics, and the glow of a bubble cloud. `partition` says who counts which light.

mod caustics;
mod cells;
mod clouds;
mod emit;
mod file;
mod partition;
mod plan;
mod reading;
mod schedule;
mod steer;
mod supply;
mod targets;
mod tracer;

pub use caustics::GatherPoint;
pub use file::PhotonMap;
pub use partition::History;
pub use plan::View;
pub use reading::Reading;
pub use supply::PhotonSupply;

//! The path-tracing integrator: camera paths through the wavefront, with next-event estimation and
//! multiple importance sampling (MIS), a strip of pixels at a time on each thread.

mod camera;
mod collision;
mod compositor;
mod darkness;
mod emission;
mod integrator;
mod next_event;
mod options;
mod photon_light;
mod pilot;
mod pilot_grid;
mod reflection;
mod renderer;
mod terminator;
mod transport;

pub use crate::photons::PhotonMap;
pub use crate::wavefront::Counters;
pub use crate::world::{Summary, World};
pub(crate) use camera::ThinLens;
pub use darkness::why_black;
pub use integrator::Event;
pub use options::{Options, Photons};
pub use renderer::{Renderer, SharedPilot};

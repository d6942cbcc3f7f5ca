//! Rendering: camera paths through the wavefront, a strip of pixels at a time on each thread.

mod lens;
mod options;
mod renderer;
mod worker;

pub use crate::photons::PhotonMap;
pub use crate::wavefront::Counters;
pub use crate::world::{Summary, World};
pub(crate) use lens::Lens;
pub use options::{Options, Photons};
pub use renderer::Renderer;
pub use worker::Event;

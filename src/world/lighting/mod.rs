//! The world's lights: their table, the `choice` of one for a vertex, and `sampling` a point on it.

mod choice;
mod environment;
mod highlights;
mod lights;
mod sampling;
mod spots;

pub use choice::Receiver;
pub use highlights::Highlights;
pub(super) use lights::LitScene;
pub use lights::{Emitter, EmitterKind, Lights};
pub use sampling::LightSample;

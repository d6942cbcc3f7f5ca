//! One ray's way through a scene, surface by surface, in words and as a drawing.

mod aim;
mod drawing;
mod slice;
mod walk;
mod walker;

pub use drawing::cross_section;
pub use walk::{Aim, Ending, Outcome, Presence, Step, Walk};
pub use walker::explain;

//! From the text of a scene to its objects, placed and repaired.
//!
//! `load` finds the text and `assemble` lists the steps. `format` defines the keys, and `source`
//! lets any later step point at one. `plan` checks and counts every object before `objects`
//! builds any. The result is the `model`.

mod assemble;
pub mod built_in;
mod camera;
mod cloud;
mod files;
mod form;
mod format;
pub mod import;
mod lighting;
mod load;
mod materials;
mod model;
mod mtl;
mod names;
mod objects;
mod palette;
mod parts;
pub(crate) mod pictures;
mod placement;
mod plan;
mod plane;
mod shapes;
mod source;
mod spelling;
mod studio;
mod tally;
mod wording;

pub use format::schema;
pub use load::RawGeometry;
pub use model::{Camera, Environment, Light, Object, Projection, Scene, Settings, Shape};

#[cfg(test)]
mod tests;

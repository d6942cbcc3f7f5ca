//! Describing a scene, and building it into objects that are checked, repaired and in place.
//!
//! [`SceneBuilder`] takes materials, lights and objects from memory. [`Scene::load`] reads a file
//! or a built-in scene through the same builder.

// The folders, in the order in which a scene passes through them:
//   load    tells what kind of input a name is, and stages a bare model in a studio
//   toml    turns a scene file into calls of the builder, and errors back into lines of the file
//   assets  reads the models, sphere lists and pictures that a scene names
//   spec    the objects and the camera as a caller states them
//   build   checks, repairs, copies, places and fills them, which gives the `assembled` scene

mod assembled;
mod assets;
mod build;
mod load;
mod spec;
pub(crate) mod spelling;
#[cfg(test)]
mod tests;
mod toml;

pub use self::toml::{Attachment, Attachments};
pub use crate::optics::{
    Bump, BumpKind, Colour, Dielectric, Material, MaterialKind, Picture, Texture,
};
pub use assembled::{Background, Camera, Environment, Light, Projection, Scene, Settings};
pub use assets::Model;
pub(crate) use build::ranges::NOISE;
pub use build::{Framing, SceneBuilder};
pub use load::{LoadOptions, SceneLoader};
pub use spec::{BubbleSpec, CameraSpec, DropletSpec, Geometry, ObjectSpec, Rotation, Transform};

pub(crate) use self::toml::schema;
pub(crate) use assembled::{Group, Object, Shape};
pub(crate) use assets::{Stamp, pictures, stamp};
pub(crate) use load::{RawGeometry, built_in, import, numbered, split_at_number};

//! From the text of a scene to its objects, placed and repaired.

mod model;

pub use model::{Camera, Environment, Light, Object, Projection, Scene, Settings, Shape};

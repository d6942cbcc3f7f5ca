//! Objects and cameras as a caller states them, before anything is checked or chosen.

mod camera;
mod geometry;
mod object;

pub use camera::CameraSpec;
pub use geometry::Geometry;
pub use object::{BubbleSpec, DropletSpec, ObjectSpec, Rotation, Transform};

//! Vectors and functions over lanes, and the f64 boxes and transforms of loading.
//!
//! Code that runs at load takes its sines and logarithms from `libm`, never from the platform,
//! so that a scene gives the same bits on every machine.

mod affine;
mod bounds;
mod doubles;
mod frame;
mod functions;
mod points;
mod vector;

pub use affine::Affine;
pub use bounds::Bounds;
pub use doubles::Points;
pub use frame::Frame;
pub use points::{double, nearest_on_triangle, single};
pub use vector::{Rgb, Vector};

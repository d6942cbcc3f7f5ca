//! Meshes and spheres as they are loaded: the built-in shapes, and the repair of solids.

mod mesh;
mod spheres;

pub use mesh::{Corners, Mesh};
pub use spheres::{Sphere, SphereList};

/// The most spheres, and the most triangles, that a scene may hold.
pub const MAX_PRIMITIVES: usize = 200_000_000;
/// The largest coordinate that a file or a scene may hold.
pub const MAX_COORDINATE: f64 = 1e12;

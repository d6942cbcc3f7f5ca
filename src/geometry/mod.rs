//! Meshes and spheres as they are loaded: the built-in shapes, and the repair of solids.

mod box_tree;
mod edit;
mod mesh;
mod normals;
mod probe;
mod repair;
pub mod shapes;
mod smooth;
mod spheres;

pub use mesh::{Corners, Mesh};
pub(crate) use normals::{area_normal, unit_normal};
pub(crate) use probe::Probe;
pub use repair::{Repairs, Solid, repair, repair_watched};
pub use spheres::{Sphere, SphereList};

/// The most spheres, and the most triangles, that a scene may hold.
pub const MAX_PRIMITIVES: usize = 200_000_000;
/// The largest coordinate that a file or a scene may hold.
pub const MAX_COORDINATE: f64 = 1e12;

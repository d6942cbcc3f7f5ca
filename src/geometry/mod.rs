//! Meshes and spheres as they are loaded: the built-in shapes, and the repair of solids.

#[cfg(feature = "render")]
mod box_tree;
#[cfg(feature = "render")]
mod edit;
#[cfg(feature = "render")]
mod mesh;
#[cfg(feature = "render")]
mod normals;
#[cfg(feature = "render")]
mod query;
#[cfg(feature = "render")]
mod repair;
#[cfg(feature = "render")]
pub mod shapes;
#[cfg(feature = "render")]
mod smooth;
mod spheres;
#[cfg(feature = "render")]
mod triangulate;

#[cfg(feature = "render")]
pub(crate) use box_tree::BoxTree;
#[cfg(feature = "render")]
pub use mesh::{Corners, Mesh};
#[cfg(feature = "render")]
pub(crate) use normals::{area_normal, unit_normal};
#[cfg(feature = "render")]
pub(crate) use query::MeshQuery;
#[cfg(feature = "render")]
pub use repair::{Repaired, Repairs, Solid, extrude, repair, repair_watched, repair_with_sheets};
pub use spheres::{Sphere, SphereList};
#[cfg(feature = "render")]
pub(crate) use triangulate::triangulate;

/// The most spheres, and the most triangles, that a scene may hold.
pub const MAX_PRIMITIVES: usize = 200_000_000;
/// The largest coordinate that a file or a scene may hold.
pub const MAX_COORDINATE: f64 = 1e12;

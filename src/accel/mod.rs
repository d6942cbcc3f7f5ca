//! Ray casting: one 8-wide bounding volume hierarchy (BVH) over spheres and triangles, and its
//! traversals.
//!
//! | Traversal | The lanes hold | File |
//! |---|---|---|
//! | Scalar | One ray and one box | `scalar.rs` |
//! | Packet | Coherent rays, against one box or primitive | `packets/` |
//! | Single ray | The boxes of a node or the primitives of a leaf | `single.rs` |
//! | Ray stream | The same, with many rays taking turns | `stream/` |
//!
//! Whether and where a ray crosses a primitive depends on those two alone: the boxes are padded
//! past any rounding, and equal distances are ordered by primitive id. So the backend and the order
//! of traversal never change a hit, and a query can resume just after one.

mod boxes;
mod build;
mod caster;
mod closest_point;
mod crossing;
mod large;
mod leaf;
mod packets;
mod pages;
mod primitive;
mod primitive_set;
mod proximity;
mod ray;
mod ray_packet;
mod scalar;
mod single;
mod sphere;
mod stream;
#[cfg(test)]
mod tests;
mod traversal_ray;
mod tree;
mod triangle;
mod work;

pub use build::Splits;
pub use caster::{Backend, Caster};
pub use closest_point::ClosestPoint;
pub use crossing::{Crossing, PrimitiveId};
pub use pages::HugePages;
pub use primitive_set::{PrimitiveSet, SurfaceHit};
pub use ray::{Hit, Query, Ray};
pub use ray_packet::RayPacket;
pub use sphere::WideSphere;
pub use tree::Bvh;
pub use triangle::{Triangle, WideTriangle};
pub use work::Work;

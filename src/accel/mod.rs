//! One 8-wide BVH over spheres and triangles, and three ways through it.
//!
//! Whether and where a ray crosses a primitive depends on those two alone: the boxes are padded
//! past any rounding, and equal distances go by primitive number. So the tree, the backend and
//! the order of visits never change a hit, and a query can resume just after one.

mod beam;
mod boxes;
mod build;
mod bundle;
mod caster;
mod crossing;
mod leaf;
mod nearby;
mod packet;
mod pages;
mod primitive;
mod probe;
mod ray;
mod scalar;
mod sift;
mod sphere;
mod stream;
#[cfg(test)]
mod tests;
mod tree;
mod triangle;
mod walls;
mod wide_rays;
mod work;

pub use caster::{Backend, Caster};
pub use crossing::{Crossing, PrimitiveId};
pub use pages::HugePages;
pub use ray::{Hit, Query, Ray};
pub use sphere::WideSphere;
pub use tree::Bvh;
pub use triangle::{Triangle, WideTriangle};
pub use wide_rays::RayPacket;
pub use work::Work;

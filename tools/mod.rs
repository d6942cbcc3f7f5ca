//! Readers of mesh files, tables of spheres, rays and hits, and the bubble generator.

pub mod bubbles;
pub mod labels;
pub mod limits;
pub mod obj;
pub mod ply;
mod polygon;
pub mod stl;
pub mod tables;
pub mod text;

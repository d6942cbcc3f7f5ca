//! Readers of mesh files and sphere lists, and the bubble generator.

pub mod bubbles;
pub mod limits;
pub mod obj;
pub mod tables;
pub mod text;

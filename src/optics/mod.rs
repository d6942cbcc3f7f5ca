//! What light does at a surface and between surfaces, written once over lanes.

mod material;

pub use material::{Bump, BumpKind, Colour, Dielectric, Finish, Material, Picture, Texture};

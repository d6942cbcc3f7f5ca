//! What light does at a surface and between surfaces, written once over lanes.

mod blend;
mod bsdf;
mod bubble;
mod bump;
mod fresnel;
mod lambert;
mod material;
mod media;
mod microfacet;
mod smooth;
#[cfg(test)]
mod tests;

pub use blend::Blend;
pub use bsdf::{Bsdf, Response, Scattered, Side};
pub use bubble::through_bubble;
pub use bump::Relief;
pub use fresnel::Fresnel;
pub use lambert::Lambert;
pub use material::{Bump, BumpKind, Colour, Dielectric, Material, MaterialKind, Picture, Texture};
pub use media::{Media, MediaTable, RANKS};
pub use smooth::Smooth;

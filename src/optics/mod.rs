//! What light does at a surface and between surfaces, written once over lanes.

mod bsdf;
mod bubble;
mod bump;
mod dielectric;
mod fresnel;
mod fresnel_blend;
mod lambert;
mod maps;
mod material;
mod media;
mod microfacet;
mod spectrum;
#[cfg(test)]
mod tests;
mod thin;
mod turbidity;

pub use bsdf::{Bsdf, BsdfEval, BsdfSample, ShadingGeometry};
pub use bubble::{sphere_glints, through_bubble};
pub use bump::BumpField;
pub use dielectric::SmoothDielectric;
pub use fresnel::Fresnel;
pub use fresnel_blend::FresnelBlend;
pub use lambert::Lambert;
pub use material::{Bump, BumpKind, Colour, Dielectric, Material, MaterialKind, Picture, Texture};
pub use media::{Media, MediaTable, RANKS};
pub use spectrum::Wavelength;
pub use thin::{ThinSheet, sheet_reflectance};
pub use turbidity::{ENDLESS_FLIGHT, Turbidity};

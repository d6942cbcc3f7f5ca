//! Materials as a scene states them.

use std::sync::Arc;

/// Linear RGB.
pub type Colour = [f32; 3];

#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    pub name: String,
    pub kind: MaterialKind,
    pub bump: Option<Bump>,
}

/// How a surface answers light. Every `roughness` is a GGX alpha from 0 to 1.
#[derive(Clone, Debug, PartialEq)]
pub enum MaterialKind {
    Dielectric(Dielectric),
    Diffuse {
        colour: Texture,
    },
    /// A diffuse base under a clear coat of index `ior`.
    Glossy {
        colour: Texture,
        roughness: f32,
        ior: f32,
    },
    /// `colour` is the reflectance head-on.
    Metal {
        colour: Texture,
        roughness: f32,
    },
    /// Shines from its front and reflects nothing.
    Emissive {
        radiance: Colour,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dielectric {
    pub ior: f32,
    /// The lowest number wins an overlap; 0 is no priority.
    pub priority: u32,
    /// Per unit length.
    pub absorption: Colour,
    pub roughness: f32,
    /// The share of the light under the specular skin that is reflected diffusely.
    pub frost: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Texture {
    Plain(Colour),
    /// Cubes of edge `size` in object space, in alternating colours.
    Checker {
        colours: [Colour; 2],
        size: f32,
    },
    /// `tint` times a picture that repeats over the texture coordinates, with v up.
    Image {
        picture: Arc<Picture>,
        tint: Colour,
    },
}

/// Linear pixels, row by row from the top. None is negative or infinite, and there is at least one.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// Its columns.
    pub width: u32,
    /// Its rows.
    pub height: u32,
    /// Red, green and blue.
    pub pixels: Vec<Colour>,
}

/// A height field that tilts shading normals. Lengths are in the scene's units, and the pattern
/// moves and turns with its object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bump {
    pub kind: BumpKind,
    pub height: f32,
    /// The width of its largest features.
    pub size: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BumpKind {
    /// Large, slight dips.
    Dimples,
    /// Fractal noise.
    Fbm,
}

impl Material {
    pub fn dielectric(&self) -> Option<&Dielectric> {
        match &self.kind {
            MaterialKind::Dielectric(dielectric) => Some(dielectric),
            _ => None,
        }
    }
}

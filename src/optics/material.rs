//! Materials as a scene states them.

use super::maps::Maps;
use std::sync::Arc;

/// Linear RGB.
pub type Colour = [f32; 3];

/// What an object is made of.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The name by which objects ask for it.
    pub name: String,
    /// How it scatters or emits light.
    pub kind: MaterialKind,
    /// Tilts its shading normals.
    pub bump: Option<Bump>,
    /// The chance that a ray meets the surface at all, and a factor on its opacity map. It must be
    /// 1 for a solid dielectric or a lamp.
    pub opacity: f32,
    /// The radiance that the front of a diffuse, glossy or metal surface gives off, besides what it
    /// reflects.
    pub glow: Colour,
    /// Whether the base of a glossy surface is matt, and not darker at a slant.
    pub lambertian: bool,
    pub(crate) maps: Maps,
}

/// How a surface scatters or emits light.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum MaterialKind {
    /// A clear solid or liquid.
    Dielectric(Dielectric),
    /// A dielectric sheet with two faces and no inside, such as a window or a soap film. It bends
    /// nothing and changes no medium, and shadow rays pass it unless it is rough or frosted.
    Thin {
        /// The index of refraction, which sets how much it reflects.
        ior: f32,
        /// What one crossing leaves of the light that is not reflected.
        colour: Texture,
        /// The GGX alpha, from 0 to 1.
        roughness: f32,
        /// The share of the light that is scattered diffusely.
        frost: f32,
    },
    /// A Lambertian surface.
    Diffuse {
        /// Its reflectance.
        colour: Texture,
    },
    /// A diffuse base under a clear coat.
    Glossy {
        /// The reflectance of the base.
        colour: Texture,
        /// The coat's GGX alpha, from 0 to 1.
        roughness: f32,
        /// The coat's index of refraction.
        ior: f32,
    },
    /// A conductor.
    Metal {
        /// Its reflectance at normal incidence.
        colour: Texture,
        /// The GGX alpha, from 0 to 1.
        roughness: f32,
    },
    /// An area light. It shines from its front and reflects nothing.
    Emissive {
        /// The radiance of the front.
        radiance: Colour,
    },
}

/// The optics of a clear solid or liquid.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Dielectric {
    /// The index of refraction, at 587.6 nm.
    pub ior: f32,
    /// The Abbe number, which is lower the more it disperses. `None` is no dispersion.
    pub abbe: Option<f32>,
    /// The lowest number wins an overlap; 0 is no priority.
    pub priority: u32,
    /// The absorption coefficient, per unit length.
    pub absorption: Colour,
    /// The scattering coefficient, per unit length.
    pub scattering: Colour,
    /// The mean cosine of scattering, Henyey and Greenstein's g: from -0.99, backward, to 0.99.
    pub anisotropy: f32,
    /// The GGX alpha, from 0 to 1.
    pub roughness: f32,
    /// The share of the light that gets through the specular layer and is reflected diffusely.
    pub frost: f32,
}

/// A colour that may vary over a surface.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Texture {
    /// One colour.
    Plain(Colour),
    /// Cubes in object space, in alternating colours.
    Checker {
        /// The two colours.
        colours: [Colour; 2],
        /// The edge of a cube.
        size: f32,
    },
    /// A picture that repeats over the texture coordinates, with v up.
    Image {
        /// The picture.
        picture: Arc<Picture>,
        /// A factor on it.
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
    /// The pattern.
    pub kind: BumpKind,
    /// The height of the bumps.
    pub height: f32,
    /// The width of its largest features.
    pub size: f32,
}

/// The pattern of a [`Bump`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BumpKind {
    /// Large, slight dips.
    Dimples,
    /// Fractal noise.
    Fbm,
}

impl Material {
    /// A material with no bumps.
    pub fn new(name: impl Into<String>, kind: MaterialKind) -> Self {
        Self {
            name: name.into(),
            kind,
            bump: None,
            opacity: 1.0,
            glow: [0.0; 3],
            lambertian: false,
            maps: Maps::default(),
        }
    }

    /// A Lambertian material of one colour.
    pub fn diffuse(name: impl Into<String>, colour: Colour) -> Self {
        Self::new(name, MaterialKind::Diffuse { colour: Texture::Plain(colour) })
    }

    /// The radiance of its front, if it is a lamp or glows.
    pub fn radiance(&self) -> Option<Colour> {
        match self.kind {
            MaterialKind::Emissive { radiance } => Some(radiance),
            _ => (self.glow != [0.0; 3]).then_some(self.glow),
        }
    }

    /// Its optics, if it is a solid dielectric.
    pub fn dielectric(&self) -> Option<&Dielectric> {
        match &self.kind {
            MaterialKind::Dielectric(dielectric) => Some(dielectric),
            _ => None,
        }
    }
}

impl MaterialKind {
    /// Its `type` in a scene file.
    pub(crate) fn type_name(&self) -> &'static str {
        match self {
            Self::Dielectric(_) | Self::Thin { .. } => "dielectric",
            Self::Diffuse { .. } => "diffuse",
            Self::Glossy { .. } => "glossy",
            Self::Metal { .. } => "metal",
            Self::Emissive { .. } => "emissive",
        }
    }

    pub(crate) fn colour(&self) -> Option<&Texture> {
        match self {
            Self::Thin { colour, .. }
            | Self::Diffuse { colour }
            | Self::Glossy { colour, .. }
            | Self::Metal { colour, .. } => Some(colour),
            Self::Dielectric(_) | Self::Emissive { .. } => None,
        }
    }

    pub(crate) fn colour_mut(&mut self) -> Option<&mut Texture> {
        match self {
            Self::Thin { colour, .. }
            | Self::Diffuse { colour }
            | Self::Glossy { colour, .. }
            | Self::Metal { colour, .. } => Some(colour),
            Self::Dielectric(_) | Self::Emissive { .. } => None,
        }
    }

    pub(crate) fn ior(&self) -> Option<f32> {
        match *self {
            Self::Dielectric(Dielectric { ior, .. })
            | Self::Thin { ior, .. }
            | Self::Glossy { ior, .. } => Some(ior),
            Self::Diffuse { .. } | Self::Metal { .. } | Self::Emissive { .. } => None,
        }
    }

    pub(crate) fn roughness(&self) -> Option<f32> {
        match *self {
            Self::Dielectric(Dielectric { roughness, .. })
            | Self::Thin { roughness, .. }
            | Self::Glossy { roughness, .. }
            | Self::Metal { roughness, .. } => Some(roughness),
            Self::Diffuse { .. } | Self::Emissive { .. } => None,
        }
    }
}

impl Dielectric {
    /// The built-in `air`.
    pub const AIR: Self = Self::clear(1.0, 1);
    /// The built-in `glass`.
    pub const GLASS: Self = Self::clear(1.5, 2);
    /// The built-in `ice`.
    pub const ICE: Self = Self::clear(1.31, 3);
    /// The built-in `water`.
    pub const WATER: Self = Self::clear(1.333, 4);

    /// A smooth dielectric that neither absorbs, scatters nor disperses.
    pub const fn clear(ior: f32, priority: u32) -> Self {
        Self {
            ior,
            abbe: None,
            priority,
            absorption: [0.0; 3],
            scattering: [0.0; 3],
            anisotropy: 0.0,
            roughness: 0.0,
            frost: 0.0,
        }
    }
}

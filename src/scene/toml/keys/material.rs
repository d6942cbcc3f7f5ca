//! The keys of a material.

use super::mappable::Mappable;
use super::values::{Abbe, Anisotropy, Exactly, Fraction, Ior, NonNegative, Positive, Rgb, Whole};
use crate::scene::build::ranges::MAX_PRIORITY;
use schemars::JsonSchema;
use serde::Deserialize;
use std::path::PathBuf;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as [materials.NAME]")]
pub struct MaterialEntry {
    /// The kind of material.
    #[serde(rename = "type")]
    pub kind: MaterialType,
    /// dielectric: a built-in material, such as "beer", that gives the defaults for the other keys.
    pub base: Option<String>,
    /// dielectric, glossy: the index of refraction. Default 1.5.
    pub ior: Option<Ior>,
    /// dielectric: dispersion, as the Abbe number. `ior` is then at 587.6 nm. Default: none.
    pub abbe: Option<Abbe>,
    /// dielectric: the lowest number wins where solids overlap. Default 0, which is no priority.
    pub priority: Option<Whole<0, MAX_PRIORITY>>,
    /// dielectric: a sheet with no inside, such as a window. `color` is what one crossing leaves.
    pub thin: Option<bool>,
    /// dielectric: absorption per unit length, in place of `color`.
    pub absorption: Option<Rgb<NonNegative>>,
    /// dielectric: scattering per unit length, which makes it cloudy. Default 0.
    pub scattering: Option<Rgb<NonNegative>>,
    /// dielectric: the mean cosine of `scattering`, from -0.99 (backward) to 0.99. Default 0.
    pub anisotropy: Option<Anisotropy>,
    /// The reflectance, or a factor on `image`. For a dielectric, what is left of white light
    /// after `color_distance`.
    pub color: Option<Rgb<Fraction>>,
    /// dielectric: the thickness that shows `color`. Default 1.
    pub color_distance: Option<Positive>,
    /// dielectric, glossy, metal: the GGX alpha. Default 0, and 0.1 for glossy.
    pub roughness: Option<Mappable<Fraction>>,
    /// dielectric: the share of a diffuse layer under the specular one. Default 0.
    pub frost: Option<Mappable<Fraction>>,
    /// glossy: a matt base that gets all the light that the coat does not reflect, as in Blender.
    pub lambertian: Option<bool>,
    /// Tilts the shading normals.
    pub bump: Option<BumpEntry>,
    /// diffuse, glossy, metal: two alternating colours, in place of `color`.
    pub checker: Option<CheckerEntry>,
    /// diffuse, glossy, metal: a picture laid over the texture coordinates.
    pub image: Option<PathBuf>,
    /// emissive: the radiance of the front side. diffuse, glossy, metal: a glow.
    pub radiance: Option<Mappable<Rgb<NonNegative>>>,
    /// diffuse, glossy, metal, thin: the share of rays that meet the surface. Default: the alpha
    /// of `image`, or 1.
    pub opacity: Option<Mappable<Fraction>>,
    /// Any but emissive: a picture of tangent-space normals.
    pub normal_map: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MaterialType {
    /// A clear solid or liquid: ice, glass, water, air.
    Dielectric,
    /// A matt surface.
    Diffuse,
    /// A matt base under a clear coat.
    Glossy,
    /// A coloured mirror, polished or rough.
    Metal,
    /// A lamp, which shines from its front and reflects nothing.
    Emissive,
}

impl MaterialEntry {
    /// The keys that its kind takes, beside `type`.
    pub fn keys(&self) -> &'static [&'static str] {
        match (self.kind, self.thin) {
            (MaterialType::Dielectric, Some(true)) => &[
                "thin",
                "ior",
                "priority",
                "color",
                "checker",
                "image",
                "roughness",
                "frost",
                "bump",
                "normal_map",
                "opacity",
            ],
            (kind, _) => kind.keys(),
        }
    }
}

impl MaterialType {
    fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Dielectric => &[
                "base",
                "ior",
                "priority",
                "thin",
                "abbe",
                "absorption",
                "scattering",
                "anisotropy",
                "color",
                "color_distance",
                "roughness",
                "frost",
                "bump",
                "normal_map",
            ],
            Self::Diffuse => {
                &["color", "checker", "image", "bump", "normal_map", "opacity", "radiance"]
            }
            Self::Glossy => &[
                "lambertian",
                "color",
                "checker",
                "image",
                "roughness",
                "ior",
                "bump",
                "normal_map",
                "opacity",
                "radiance",
            ],
            Self::Metal => &[
                "color",
                "checker",
                "image",
                "roughness",
                "bump",
                "normal_map",
                "opacity",
                "radiance",
            ],
            Self::Emissive => &["radiance"],
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table with `type`, `height` and `size`")]
pub struct BumpEntry {
    /// The pattern.
    #[serde(rename = "type")]
    pub kind: BumpType,
    /// The height of the bumps.
    pub height: NonNegative,
    /// The width of the largest bumps.
    pub size: Positive,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BumpType {
    /// Large, slight dips.
    Dimples,
    /// Fractal noise.
    Fbm,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table with `colors` and `size`")]
pub struct CheckerEntry {
    /// The two colours. Default [0.8, 0.2].
    pub colors: Option<Exactly<Rgb<Fraction>, 2>>,
    /// The edge of a square. Default 1.
    pub size: Option<Positive>,
}

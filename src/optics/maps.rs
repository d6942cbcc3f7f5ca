//! Pictures in place of a material's numbers. All lie over the texture coordinates, with v up.

use super::{Colour, Dielectric, Material, MaterialKind, Picture};
use std::sync::Arc;

/// The least mean that a map of roughness or frost is given, so that it selects the rough model.
const LEAST_MEAN: f32 = 1e-4;

/// A material's optional maps. Those that stand for a single number are grey, from 0 to 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Maps {
    pub opacity: Option<Arc<Picture>>,
    pub roughness: Option<Arc<Picture>>,
    pub frost: Option<Arc<Picture>>,
    pub normal: Option<Arc<Picture>>,
    pub radiance: Option<Arc<Picture>>,
}

impl Maps {
    /// Each with its key in a scene file.
    pub fn named(&self) -> [(&'static str, &Option<Arc<Picture>>); 5] {
        [
            ("opacity", &self.opacity),
            ("roughness", &self.roughness),
            ("frost", &self.frost),
            ("normal_map", &self.normal),
            ("radiance", &self.radiance),
        ]
    }
}

impl Material {
    /// Cuts the surface away where the picture's first channel is 0.
    pub fn set_opacity_map(&mut self, map: Arc<Picture>) {
        self.maps.opacity = Some(map);
    }

    /// Takes the GGX alpha from the picture's first channel. The number becomes its mean.
    pub fn set_roughness_map(&mut self, map: Arc<Picture>) {
        if let MaterialKind::Dielectric(Dielectric { roughness, .. })
        | MaterialKind::Thin { roughness, .. }
        | MaterialKind::Glossy { roughness, .. }
        | MaterialKind::Metal { roughness, .. } = &mut self.kind
        {
            (*roughness, self.maps.roughness) = (map.mean().clamp(LEAST_MEAN, 1.0), Some(map));
        }
    }

    /// Takes a dielectric's frost from the picture's first channel. The number becomes its mean.
    pub fn set_frost_map(&mut self, map: Arc<Picture>) {
        if let MaterialKind::Dielectric(Dielectric { frost, .. })
        | MaterialKind::Thin { frost, .. } = &mut self.kind
        {
            (*frost, self.maps.frost) = (map.mean().clamp(LEAST_MEAN, 1.0), Some(map));
        }
    }

    /// Tilts the shading normals by a tangent-space normal map: red is along u, green along v and
    /// blue along the normal, each from 0 for -1 to 1 for +1.
    pub fn set_normal_map(&mut self, map: Arc<Picture>) {
        self.maps.normal = Some(map);
    }

    /// Multiplies a lamp's radiance, or a glow, by a picture.
    pub fn set_radiance_map(&mut self, map: Arc<Picture>) {
        self.maps.radiance = Some(map);
    }

    /// Whether rays may pass where its surface is cut away.
    pub(crate) fn is_cut_out(&self) -> bool {
        self.opacity < 1.0 || self.maps.opacity.is_some()
    }

    /// Whether anything tilts its shading normals.
    pub(crate) fn is_bumpy(&self) -> bool {
        self.bump.is_some() || self.maps.normal.is_some()
    }
}

impl Picture {
    /// A grey picture of one number for each pixel, held between 0 and 1.
    pub(crate) fn grey(&self, level: impl Fn(Colour) -> f32) -> Self {
        let pixels = self.pixels.iter().map(|&pixel| [level(pixel).clamp(0.0, 1.0); 3]).collect();
        Self { width: self.width, height: self.height, pixels }
    }

    /// The mean of its first channel.
    pub(crate) fn mean(&self) -> f32 {
        let sum: f64 = self.pixels.iter().map(|pixel| f64::from(pixel[0])).sum();
        (sum / self.pixels.len().max(1) as f64) as f32
    }
}

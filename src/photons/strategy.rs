//! What a pilot render has learned about a view: where to emit photons, and how many.

use super::EmissionGuide;
use crate::sampling::Aim;
use serde::{Deserialize, Serialize};

/// The photons of each kind that a render traces. The choice changes the noise and the speed of a
/// render, and not the image that it converges to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Strategy {
    pub caustics: Option<PhotonPopulation>,
    pub cache: Option<CacheStrategy>,
}

/// One kind of photons.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PhotonPopulation {
    pub guide: EmissionGuide,
    /// Photons for each camera path.
    pub per_path: f32,
    /// For each photon, the rays that it casts and the times that it is kept or deposited.
    pub rays_each: f32,
    pub kept_each: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CacheStrategy {
    pub photons: PhotonPopulation,
    /// Where photons are steered after a diffuse bounce.
    pub clouds: Aim,
    /// 1, or 0 if paths have less error than the cache, which then serves tiny lights alone.
    pub trust: f32,
    /// The chance that a path goes on after it has read the cache.
    pub survival: f32,
}

impl Strategy {
    /// Whether it can be followed in a world with this many lights.
    pub fn suits(&self, lights: usize) -> bool {
        let populations =
            self.caustics.iter().chain(self.cache.as_ref().map(|cache| &cache.photons));
        populations.into_iter().all(|photons| photons.guide.suits(lights))
    }
}

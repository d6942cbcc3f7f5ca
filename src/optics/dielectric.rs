//! The BSDF of a smooth dielectric: a delta reflection and a delta refraction, chosen by Fresnel.

use super::{Bsdf, BsdfEval, BsdfSample, Fresnel, ShadingGeometry};
use crate::math::{Rgb, Vector};
use crate::simd::{Float, Lanes, Mask};

/// A polished boundary between two dielectrics.
#[derive(Clone, Copy)]
pub struct SmoothDielectric<L: Lanes> {
    pub geometry: ShadingGeometry<L>,
    /// The index beyond over the index on this side.
    pub eta: Float<L>,
}

impl<L: Lanes> SmoothDielectric<L> {
    #[inline(always)]
    pub fn fresnel(&self) -> Fresnel<L> {
        Fresnel::new(self.geometry.view.dot(self.geometry.shading).max(0.0), self.eta)
    }
}

impl<L: Lanes> Bsdf<L> for SmoothDielectric<L> {
    const HAS_NON_DELTA: bool = false;

    #[inline(always)]
    fn geometry(&self) -> &ShadingGeometry<L> {
        &self.geometry
    }

    #[inline(always)]
    fn diffuse_albedo(&self) -> Rgb<L> {
        0.0.into()
    }

    #[inline(always)]
    fn fresnel_reflectance(&self) -> Option<Float<L>> {
        Some(self.fresnel().reflectance)
    }

    #[inline(always)]
    fn sample_lobes(&self, lobe: Float<L>, _: [Float<L>; 2]) -> BsdfSample<L> {
        let (ray, normal) = (-self.geometry.view, self.geometry.shading);
        let fresnel = self.fresnel();
        let transmitted = lobe.ge(fresnel.reflectance);
        BsdfSample {
            direction: transmitted
                .select(fresnel.refract(ray, normal), fresnel.reflect(ray, normal)),
            weight: 1.0.into(),
            transmitted,
            diffuse: Mask::splat(false),
            is_delta: Mask::splat(true),
        }
    }

    #[inline(always)]
    fn eval_lobes(&self, _: Vector<L>, _: Mask<L>) -> BsdfEval<L> {
        BsdfEval { value: 0.0.into(), pdf: 0.0.into() }
    }
}

//! The BSDF of a thin dielectric sheet: both of its faces, and all the reflections between them.

use super::{Bsdf, BsdfEval, BsdfSample, Fresnel, FresnelBlend, ShadingGeometry};
use crate::math::{Rgb, Vector};
use crate::simd::{Float, Lanes, Mask};

/// What two parallel faces reflect together: 2R / (1 + R).
#[inline(always)]
pub fn sheet_reflectance<L: Lanes>(cos: Float<L>, eta: Float<L>) -> Float<L> {
    let one_face = Fresnel::new(cos, eta).reflectance;
    one_face * 2.0 / (one_face + 1.0)
}

/// A thin sheet, which transmits into the mirror image of its reflection lobe.
#[derive(Clone, Copy)]
pub struct ThinSheet<L: Lanes> {
    pub lobe: FresnelBlend<L>,
    pub reflectance: Float<L>,
    pub colour: Rgb<L>,
}

impl<L: Lanes> Bsdf<L> for ThinSheet<L> {
    #[inline(always)]
    fn geometry(&self) -> &ShadingGeometry<L> {
        self.lobe.geometry()
    }

    #[inline(always)]
    fn diffuse_albedo(&self) -> Rgb<L> {
        self.lobe.diffuse_albedo()
    }

    #[inline(always)]
    fn sample_lobes(&self, lobe: Float<L>, square: [Float<L>; 2]) -> BsdfSample<L> {
        let (reflectance, transmitted) = (self.reflectance, lobe.ge(self.reflectance));
        let rest =
            transmitted.select((lobe - reflectance) / (1.0 - reflectance), lobe / reflectance);
        let sample = self.lobe.sample_lobes(rest.min(1f32.next_down()), square);
        let through = sample.direction.mirrored(self.geometry().shading);
        BsdfSample {
            direction: transmitted.select(through, sample.direction),
            weight: transmitted.select(sample.weight * self.colour, sample.weight),
            transmitted,
            ..sample
        }
    }

    #[inline(always)]
    fn eval_lobes(&self, direction: Vector<L>, transmitted: Mask<L>) -> BsdfEval<L> {
        let reflected = transmitted.select(direction.mirrored(self.geometry().shading), direction);
        let BsdfEval { value, pdf } = self.lobe.eval_lobes(reflected, Mask::splat(false));
        let share = transmitted.select(1.0 - self.reflectance, self.reflectance);
        BsdfEval { value: transmitted.select(value * self.colour, value) * share, pdf: pdf * share }
    }
}

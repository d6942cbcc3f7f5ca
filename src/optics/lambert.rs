//! The Lambertian BSDF.

use super::{Bsdf, BsdfEval, BsdfSample, ShadingGeometry};
use crate::math::{Frame, Rgb, Vector};
use crate::sampling::warp;
use crate::simd::{Float, Lanes, Mask};
use std::f32::consts::FRAC_1_PI;

/// A matt surface.
#[derive(Clone, Copy)]
pub struct Lambert<L: Lanes> {
    pub geometry: ShadingGeometry<L>,
    pub colour: Rgb<L>,
}

impl<L: Lanes> Bsdf<L> for Lambert<L> {
    #[inline(always)]
    fn geometry(&self) -> &ShadingGeometry<L> {
        &self.geometry
    }

    #[inline(always)]
    fn diffuse_albedo(&self) -> Rgb<L> {
        self.colour
    }

    #[inline(always)]
    fn sample_lobes(&self, _: Float<L>, square: [Float<L>; 2]) -> BsdfSample<L> {
        let direction = Frame::around(self.geometry.shading).to_world(warp::cosine(square));
        let (yes, no) = (Mask::splat(true), Mask::splat(false));
        BsdfSample { direction, weight: self.colour, transmitted: no, diffuse: yes, is_delta: no }
    }

    #[inline(always)]
    fn eval_lobes(&self, direction: Vector<L>, transmitted: Mask<L>) -> BsdfEval<L> {
        let pdf = transmitted
            .select(0.0.into(), direction.dot(self.geometry.shading).max(0.0) * FRAC_1_PI);
        BsdfEval { value: self.colour * pdf, pdf }
    }
}

//! The BSDF interface (sample, eval and pdf), and the rule that keeps every BSDF from losing light.
//!
//! A shading normal or a microfacet can send a ray to the wrong side of the true surface. Such a
//! ray is mirrored back in that surface, so nothing leaks and nothing is dropped, and each
//! direction collects what its mirror image would have got.

use crate::math::{Rgb, Vector};
use crate::simd::{Float, Lanes, Mask};

/// A surface as one ray sees it. Both normals face the ray.
#[derive(Clone, Copy)]
pub struct ShadingGeometry<L: Lanes> {
    /// Back along the ray.
    pub view: Vector<L>,
    pub geometric: Vector<L>,
    pub shading: Vector<L>,
}

impl<L: Lanes> ShadingGeometry<L> {
    /// Leans a shading normal that faces away from the ray until it does not, since it would
    /// otherwise draw a black rim.
    #[inline(always)]
    pub fn new(view: Vector<L>, geometric: Vector<L>, shading: Vector<L>) -> Self {
        let shortfall = view.dot(geometric).min(0.02) - view.dot(shading);
        let leaning = shortfall.gt(0.0);
        if !leaning.any() {
            return Self { view, geometric, shading };
        }
        let shading = leaning.select(view.mul_add(shortfall, shading).normalized(), shading);
        Self { view, geometric, shading }
    }

    /// The factor on the power of a photon that leaves along `direction`. A shading normal makes
    /// scattering depend on which way the light runs (Veach 1997).
    #[inline(always)]
    pub fn adjoint(&self, direction: Vector<L>) -> Float<L> {
        let forward = self.view.dot(self.shading) * direction.dot(self.geometric);
        (forward / (self.view.dot(self.geometric) * direction.dot(self.shading))).abs().min(4.0)
    }
}

#[derive(Clone, Copy)]
pub struct BsdfSample<L: Lanes> {
    pub direction: Vector<L>,
    /// The factor on the path's throughput, less any change of radiance with the index.
    pub weight: Rgb<L>,
    /// Whether it goes through the surface.
    pub transmitted: Mask<L>,
    pub diffuse: Mask<L>,
    /// Whether it is the one direction of a mirror, which light sampling cannot find.
    pub is_delta: Mask<L>,
}

/// A BSDF evaluated for one direction. Delta lobes add nothing to it.
#[derive(Clone, Copy)]
pub struct BsdfEval<L: Lanes> {
    /// The BSDF times the cosine.
    pub value: Rgb<L>,
    /// The pdf with which the direction is drawn.
    pub pdf: Float<L>,
}

pub trait Bsdf<L: Lanes>: Copy {
    /// Whether it can have a lobe that is not a delta.
    const HAS_NON_DELTA: bool = true;

    fn geometry(&self) -> &ShadingGeometry<L>;

    /// The share of the light that its diffuse lobe reflects.
    fn diffuse_albedo(&self) -> Rgb<L>;

    /// For a smooth dielectric, the share that it reflects. A `lobe` of 0 then reflects, and the
    /// highest refracts.
    #[inline(always)]
    fn fresnel_reflectance(&self) -> Option<Float<L>> {
        None
    }

    /// Draws a direction about the shading normal.
    fn sample_lobes(&self, lobe: Float<L>, square: [Float<L>; 2]) -> BsdfSample<L>;

    /// Evaluates the lobes that transmit, or those that reflect, before mirroring.
    fn eval_lobes(&self, direction: Vector<L>, transmitted: Mask<L>) -> BsdfEval<L>;

    #[inline(always)]
    fn sample(&self, lobe: Float<L>, square: [Float<L>; 2]) -> BsdfSample<L> {
        let (drawn, geometric) = (self.sample_lobes(lobe, square), self.geometry().geometric);
        let astray = drawn.direction.dot(geometric).lt(0.0) ^ drawn.transmitted;
        let direction = astray.select(drawn.direction.mirrored(geometric), drawn.direction);
        BsdfSample { direction: direction.normalized(), ..drawn }
    }

    #[inline(always)]
    fn eval(&self, direction: Vector<L>) -> BsdfEval<L> {
        let geometric = self.geometry().geometric;
        let transmitted = direction.dot(geometric).lt(0.0);
        let (own, image) = (
            self.eval_lobes(direction, transmitted),
            self.eval_lobes(direction.mirrored(geometric), transmitted),
        );
        BsdfEval { value: own.value + image.value, pdf: own.pdf + image.pdf }
    }
}

//! What every surface model offers, and the rule that keeps them all from losing light.
//!
//! A shading normal or a microfacet can send a ray to the wrong side of the true surface. Such a
//! ray is mirrored back in that surface, so nothing leaks and nothing is dropped, and each
//! direction collects what its mirror image would have got.

use crate::math::{Rgb, Vector};
use crate::simd::{Float, Lanes, Mask};

/// A surface as one ray sees it. Both normals face the ray.
#[derive(Clone, Copy)]
pub struct Side<L: Lanes> {
    /// Back along the ray.
    pub view: Vector<L>,
    pub geometric: Vector<L>,
    pub shading: Vector<L>,
}

impl<L: Lanes> Side<L> {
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

pub struct Scattered<L: Lanes> {
    pub direction: Vector<L>,
    /// The factor on the path's throughput, less any change of radiance with the index.
    pub weight: Rgb<L>,
    /// Whether it goes through the surface.
    pub across: Mask<L>,
    pub diffuse: Mask<L>,
    /// Whether it is the one direction of a mirror, which light sampling cannot find.
    pub sharp: Mask<L>,
}

/// What a surface makes of one direction, leaving out sharp lobes.
#[derive(Clone, Copy)]
pub struct Response<L: Lanes> {
    /// The BSDF times the cosine.
    pub value: Rgb<L>,
    /// The density with which the direction is drawn.
    pub density: Float<L>,
}

pub trait Bsdf<L: Lanes> {
    /// Whether it can have a lobe that is not sharp.
    const SPREADS: bool = true;

    fn side(&self) -> &Side<L>;

    /// The share of the light that its diffuse lobe reflects.
    fn diffuse_albedo(&self) -> Rgb<L>;

    /// Draws a direction about the shading normal.
    fn draw(&self, lobe: Float<L>, square: [Float<L>; 2]) -> Scattered<L>;

    /// The response of the lobes that go `across`, or of those that do not, before mirroring.
    fn lobes(&self, direction: Vector<L>, across: Mask<L>) -> Response<L>;

    #[inline(always)]
    fn scatter(&self, lobe: Float<L>, square: [Float<L>; 2]) -> Scattered<L> {
        let (drawn, geometric) = (self.draw(lobe, square), self.side().geometric);
        let astray = drawn.direction.dot(geometric).lt(0.0) ^ drawn.across;
        let direction = astray.select(drawn.direction.mirrored(geometric), drawn.direction);
        Scattered { direction: direction.normalized(), ..drawn }
    }

    #[inline(always)]
    fn respond(&self, direction: Vector<L>) -> Response<L> {
        let geometric = self.side().geometric;
        let across = direction.dot(geometric).lt(0.0);
        let (own, image) =
            (self.lobes(direction, across), self.lobes(direction.mirrored(geometric), across));
        Response { value: own.value + image.value, density: own.density + image.density }
    }
}

use super::{Bsdf, Fresnel, Response, Scattered, Side};
use crate::math::{Rgb, Vector};
use crate::simd::{Float, Lanes, Mask};

/// A polished boundary between two dielectrics.
pub struct Smooth<L: Lanes> {
    pub side: Side<L>,
    /// The index beyond over the index on this side.
    pub ratio: Float<L>,
}

impl<L: Lanes> Bsdf<L> for Smooth<L> {
    const SPREADS: bool = false;

    #[inline(always)]
    fn side(&self) -> &Side<L> {
        &self.side
    }

    #[inline(always)]
    fn diffuse_albedo(&self) -> Rgb<L> {
        0.0.into()
    }

    #[inline(always)]
    fn draw(&self, lobe: Float<L>, _: [Float<L>; 2]) -> Scattered<L> {
        let (ray, normal) = (-self.side.view, self.side.shading);
        let fresnel = Fresnel::new(self.side.view.dot(normal).max(0.0), self.ratio);
        let across = lobe.ge(fresnel.reflectance);
        Scattered {
            direction: across.select(fresnel.refract(ray, normal), fresnel.reflect(ray, normal)),
            weight: 1.0.into(),
            across,
            diffuse: Mask::splat(false),
            sharp: Mask::splat(true),
        }
    }

    #[inline(always)]
    fn lobes(&self, _: Vector<L>, _: Mask<L>) -> Response<L> {
        Response { value: 0.0.into(), density: 0.0.into() }
    }
}

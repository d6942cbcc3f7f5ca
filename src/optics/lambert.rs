use super::{Bsdf, Response, Scattered, Side};
use crate::math::{Frame, Rgb, Vector};
use crate::sampling::warp;
use crate::simd::{Float, Lanes, Mask};
use std::f32::consts::FRAC_1_PI;

/// A matt surface.
pub struct Lambert<L: Lanes> {
    pub side: Side<L>,
    pub colour: Rgb<L>,
}

impl<L: Lanes> Bsdf<L> for Lambert<L> {
    #[inline(always)]
    fn side(&self) -> &Side<L> {
        &self.side
    }

    #[inline(always)]
    fn diffuse_albedo(&self) -> Rgb<L> {
        self.colour
    }

    #[inline(always)]
    fn draw(&self, _: Float<L>, square: [Float<L>; 2]) -> Scattered<L> {
        let direction = Frame::around(self.side.shading).to_world(warp::cosine(square));
        let (yes, no) = (Mask::splat(true), Mask::splat(false));
        Scattered { direction, weight: self.colour, across: no, diffuse: yes, sharp: no }
    }

    #[inline(always)]
    fn lobes(&self, direction: Vector<L>, across: Mask<L>) -> Response<L> {
        let density =
            across.select(0.0.into(), direction.dot(self.side.shading).max(0.0) * FRAC_1_PI);
        Response { value: self.colour * density, density }
    }
}

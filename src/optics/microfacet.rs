//! The GGX distribution of visible normals (Heitz 2014), in the frame of the surface.

use crate::math::Vector;
use crate::sampling::warp;
use crate::simd::{Float, Lanes};
use std::f32::consts::PI;

#[derive(Clone, Copy)]
pub struct VisibleNormals<L: Lanes> {
    pub alpha: Float<L>,
    /// Toward the viewer, with z above 0.
    pub view: Vector<L>,
}

impl<L: Lanes> VisibleNormals<L> {
    #[inline(always)]
    fn stretched(&self, v: Vector<L>) -> Vector<L> {
        Vector::new(v.x * self.alpha, v.y * self.alpha, v.z)
    }

    /// Draws one through a spherical cap (Dupuy and Benyoub 2023). An alpha of 0 gives +z.
    #[inline(always)]
    pub fn sample(&self, square: [Float<L>; 2]) -> Vector<L> {
        let view = self.stretched(self.view).normalized();
        let halfway = warp::cone(square, view.z + 1.0) + view;
        self.stretched(Vector { z: halfway.z.max(1e-12), ..halfway }).normalized()
    }

    /// The share of the visible facets that light from this direction reaches, by Smith's
    /// height-correlated masking and shadowing (Heitz 2014).
    #[inline(always)]
    pub fn unshadowed(&self, light: Vector<L>) -> Float<L> {
        let seen = self.stretched(self.view).length() * light.z;
        let lit = self.stretched(light).length() * self.view.z;
        light.z.gt(0.0).select(self.view.z.mul_add(light.z, seen) / (seen + lit), 0.0.into())
    }

    /// The pdf of a unit normal, for an alpha above 0.
    #[inline(always)]
    pub fn pdf(&self, normal: Vector<L>) -> Float<L> {
        let alpha_squared = self.alpha.squared();
        let slope = normal.x.mul_add(normal.x, normal.y.squared()) / alpha_squared;
        let facets = 1.0 / (alpha_squared * normal.z.mul_add(normal.z, slope).squared() * PI);
        let visible_area = (self.view.z + self.stretched(self.view).length()) * 0.5;
        normal.z.gt(0.0).select(facets * self.view.dot(normal).max(0.0) / visible_area, 0.0.into())
    }
}

//! The Fresnel equations and Snell's law.

use crate::math::Vector;
use crate::simd::{Float, Lanes};

/// Unpolarised light at a smooth boundary between two dielectrics, exactly.
#[derive(Clone, Copy)]
pub struct Fresnel<L: Lanes> {
    /// 1 under total internal reflection.
    pub reflectance: Float<L>,
    pub cos_incident: Float<L>,
    /// 0 under total internal reflection.
    pub cos_refracted: Float<L>,
    /// The index on this side over the index beyond.
    inverse_eta: Float<L>,
}

impl<L: Lanes> Fresnel<L> {
    /// `eta` is the index beyond the boundary over the index on this side.
    #[inline(always)]
    pub fn new(cos_incident: Float<L>, eta: Float<L>) -> Self {
        let inverse_eta = 1.0 / eta;
        let minus_sin_squared = cos_incident.mul_add(cos_incident, -1.0);
        let cos_refracted = minus_sin_squared.mul_add(inverse_eta.squared(), 1.0).max(0.0).sqrt();
        let (a, b) = (eta * cos_refracted, eta * cos_incident);
        let perpendicular = (cos_incident - a) / (cos_incident + a);
        let parallel = (b - cos_refracted) / (b + cos_refracted);
        let reflectance = (perpendicular.mul_add(perpendicular, parallel.squared()) * 0.5).min(1.0);
        Self { reflectance, cos_incident, cos_refracted, inverse_eta }
    }

    /// Where a ray goes if it is reflected. The normal faces the ray.
    #[inline(always)]
    pub fn reflect(&self, direction: Vector<L>, normal: Vector<L>) -> Vector<L> {
        normal.mul_add(self.cos_incident * 2.0, direction)
    }

    /// Where a ray goes if it is refracted. The normal faces the ray.
    #[inline(always)]
    pub fn refract(&self, direction: Vector<L>, normal: Vector<L>) -> Vector<L> {
        let bend = self.cos_incident.mul_add(self.inverse_eta, -self.cos_refracted);
        normal.mul_add(bend, direction * self.inverse_eta)
    }
}

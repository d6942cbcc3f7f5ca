//! Affine transforms in f64.

use ultraviolet::{DMat3, DVec3};

/// A linear map followed by a translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Affine {
    pub linear: DMat3,
    pub translation: DVec3,
}

impl Affine {
    pub fn identity() -> Self {
        Self { linear: DMat3::identity(), translation: DVec3::zero() }
    }

    pub fn point(&self, point: DVec3) -> DVec3 {
        self.linear * point + self.translation
    }

    pub fn inverse(&self) -> Self {
        let linear = self.linear.inversed();
        Self { linear, translation: -(linear * self.translation) }
    }
}

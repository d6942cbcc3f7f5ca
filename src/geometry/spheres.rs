//! Spheres, alone and in lists.

use crate::math::{Bounds, double};
use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use ultraviolet::DVec3;

/// A sphere in single precision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Sphere {
    /// Its centre.
    pub centre: [f32; 3],
    /// Its radius, above zero.
    pub radius: f32,
}

/// Spheres whose centres count from an f64 origin, so that they keep their precision anywhere.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SphereList {
    /// What to add to each centre.
    pub origin: DVec3,
    /// The spheres, in the order of their file or generator.
    pub spheres: Vec<Sphere>,
}

impl SphereList {
    /// The true centre of one of the spheres.
    pub fn centre(&self, sphere: &Sphere) -> DVec3 {
        self.origin + double(sphere.centre)
    }

    /// The box around all the spheres.
    pub fn bounds(&self) -> Bounds {
        let around =
            |sphere: &Sphere| Bounds::of([self.centre(sphere)]).grown(sphere.radius.into());
        Bounds::around(self.spheres.par_iter().map(around))
    }
}

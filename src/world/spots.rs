//! Spot lights: point lights with a cone, whose edge fades by a smoothstep in the cosine.
//!
//! One with a radius is a disc of such points. Each sample draws one of them, so it stays a delta
//! light that no path can hit.

use crate::math::{Frame, Vector, single};
use crate::sampling::warp;
use crate::scene::Light;
use crate::simd::{Float, Int, Lanes, One, Table, kernel, record};

record! {
    struct Cone<L> {
        axis: Vector<L>,
        /// The fade, from 0 to 1, is `slope * cos + offset`.
        slope: Float<L>,
        offset: Float<L>,
        radius: Float<L>,
    }
}

impl Cone<One> {
    /// Any other light shines in all directions, from where it is.
    fn of(light: Option<&Light>) -> Self {
        let Some(&Light::Spot { direction, angle, blend, radius, .. }) = light else {
            let axis = [0.0, 1.0, 0.0].into();
            return Self { axis, slope: 0.0.into(), offset: 1.0.into(), radius: 0.0.into() };
        };
        let edge = libm::cos(angle.to_radians() / 2.0);
        let slope = 1.0 / ((1.0 - edge) * blend).max(1e-6);
        let [slope, offset, radius] =
            [slope, -slope * edge, radius].map(|value| (value as f32).into());
        Self { axis: single(direction).into(), slope, offset, radius }
    }
}

/// A cone for each light, or none at all if no light is a spot.
#[derive(Default)]
pub struct Spots(Table);

impl Spots {
    /// From what each light is in the scene, if it is one of its `[[lights]]`.
    pub(super) fn new(lights: &[Option<&Light>]) -> Self {
        let any = lights.iter().any(|light| matches!(light, Some(Light::Spot { .. })));
        Self(lights.iter().filter(|_| any).map(|&light| Cone::of(light)).collect())
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.words().is_empty()
    }

    /// A point of a light's disc, from its middle. There must be a spot.
    pub fn offset<L: Lanes>(&self, light: Int<L>, square: [Float<L>; 2]) -> Vector<L> {
        kernel!(L, {
            let cone: Cone<L> = self.0.get(light);
            Frame::around(cone.axis).to_world(warp::disc(square)) * cone.radius
        })
    }

    /// The factor on a light's intensity in a direction. There must be a spot.
    #[inline(always)]
    pub fn falloff<L: Lanes>(&self, light: Int<L>, direction: Vector<L>) -> Float<L> {
        let cone: Cone<L> = self.0.get(light);
        let fade = direction.dot(cone.axis).mul_add(cone.slope, cone.offset).clamp(0.0, 1.0);
        fade.squared() * fade.mul_add(-2.0, 3.0)
    }

    pub(super) fn words(&self) -> &[u32] {
        self.0.words()
    }
}

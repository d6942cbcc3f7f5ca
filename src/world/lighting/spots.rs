//! Spot lights: point lights with a cone, whose edge fades by a smoothstep in the cosine.
//!
//! One with a radius is a disc of such points. Each sample draws one of them, so it stays a delta
//! light that no path can hit.

use crate::math::{Frame, Vector, single};
use crate::sampling::{Target, warp};
use crate::scene::Light;
use crate::simd::{Float, Int, Lanes, One, Table, kernel, record};

record! {
    struct Cone<L> {
        axis: Vector<L>,
        /// One less the cosine at its edge, which stays precise for a narrow beam.
        depth: Float<L>,
        /// The rate at which it fades in from there.
        slope: Float<L>,
        radius: Float<L>,
    }
}

impl Cone<One> {
    /// Any other light shines in all directions, from where it is.
    fn of(light: Option<&Light>) -> Self {
        let Some(&Light::Spot { direction, angle, blend, radius, .. }) = light else {
            let axis = [0.0, 1.0, 0.0].into();
            return Self { axis, depth: 4.0.into(), slope: 1.0.into(), radius: 0.0.into() };
        };
        let depth = 2.0 * libm::sin(angle.to_radians() / 4.0).powi(2);
        let slope = 1.0 / (depth * blend.max(1e-4)).max(1e-30);
        let [depth, slope, radius] = [depth, slope, radius].map(|value| (value as f32).into());
        Self { axis: single(direction).into(), depth, slope, radius }
    }
}

/// A cone for each light, or none at all if no light is a spot.
#[derive(Default)]
pub struct Spots(Table);

impl Spots {
    /// From what each light is in the scene, if it is one of its `[[lights]]`.
    pub(in crate::world) fn new(lights: &[Option<&Light>]) -> Self {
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
        let fade = ((direction - cone.axis).length_squared().mul_add(-0.5, cone.depth)
            * cone.slope)
            .clamp(0.0, 1.0);
        fade.squared() * fade.mul_add(-2.0, 3.0)
    }

    /// A sphere at which all of a light's rays are aimed, if it is a spot. It is this far from the
    /// light.
    pub fn target(&self, light: usize, position: Vector<One>, distance: f32) -> Option<Target> {
        let cone: Cone<One> = (!self.is_empty()).then(|| self.0.row(light))?;
        let (depth, centre) = (cone.depth.get(), cone.axis.mul_add(distance, position).lane(0));
        let radius = distance * (depth * (2.0 - depth)).sqrt() + cone.radius.get();
        (depth < 1.0).then_some(Target { centre, radius, weight: 1.0 })
    }

    pub(in crate::world) fn words(&self) -> &[u32] {
        self.0.words()
    }
}

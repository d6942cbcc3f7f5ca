//! Importance sampling of rays, by aiming them at a mixture of spheres.

use super::warp;
use crate::math::{Frame, Vector};
use crate::simd::{Float, Lanes, Mask, kernel};
use serde::{Deserialize, Serialize};
use std::f32::consts::{FRAC_1_PI, TAU};

/// A ray at the very rim of the sphere that it was drawn for must still count as inside.
const RIM: f32 = 1.001;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub centre: [f32; 3],
    pub radius: f32,
    pub weight: f32,
}

/// A mixture with a component for each target. Targets may overlap, since each pdf is that of the
/// whole mixture.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Aim(Vec<Target>);

/// One target in each lane.
#[derive(Clone, Copy)]
pub struct AimedAt<L: Lanes> {
    pub centre: Vector<L>,
    pub radius: Float<L>,
    /// What is left of the random number that picked it, again from 0 to under 1.
    pub rest: Float<L>,
}

/// A ray whose pdf is wanted.
#[derive(Clone, Copy)]
pub struct AimedRay<L: Lanes> {
    pub point: Vector<L>,
    pub direction: Vector<L>,
    /// Its direction was given and its position drawn, so the pdf is per unit area across it.
    /// Otherwise it starts at `point`, and the pdf is per solid angle.
    pub is_distant: Mask<L>,
}

impl Target {
    /// The pdf of a ray that is drawn uniformly among those that pass through the target.
    #[inline(always)]
    pub fn pdf<L: Lanes>(&self, ray: &AimedRay<L>) -> Float<L> {
        let (toward, square) = (Vector::from(self.centre) - ray.point, self.radius * self.radius);
        let distance_squared = toward.length_squared();
        let on_line = toward.cross(ray.direction).length_squared().le(square * RIM);
        let ahead = on_line & toward.dot(ray.direction).gt(0.0);
        // One over the solid angle of the cone that the target fills, times its radius squared.
        let tangent = (distance_squared - square).max(0.0).sqrt() * distance_squared.sqrt();
        let in_cone =
            ahead.select((distance_squared + tangent) * (1.0 / (TAU * square)), 0.0.into());
        let from_point = distance_squared.le(square).select((0.5 / TAU).into(), in_cone);
        ray.is_distant.select(on_line.select((FRAC_1_PI / square).into(), 0.0.into()), from_point)
    }
}

impl Aim {
    /// Scales the weights to sum to 1, and drops the targets that have none.
    pub fn new(targets: impl IntoIterator<Item = Target>) -> Self {
        let is_usable = |target: &Target| target.weight > 0.0 && target.radius.powi(2).is_normal();
        let mut targets: Vec<Target> = targets.into_iter().filter(is_usable).collect();
        let total: f32 = targets.iter().map(|target| target.weight).sum();
        targets.iter_mut().for_each(|target| target.weight /= total);
        Self(targets)
    }

    pub fn targets(&self) -> &[Target] {
        &self.0
    }

    /// Picks a target by weight. With no target, the result holds anything.
    pub fn pick<L: Lanes>(&self, number: Float<L>) -> AimedAt<L> {
        kernel!(L, {
            let mut picked = AimedAt { centre: 0.0.into(), radius: 0.0.into(), rest: number };
            let mut before = 0.0;
            for target in &self.0 {
                let reached = number.ge(before);
                picked = AimedAt {
                    centre: reached.select(target.centre.into(), picked.centre),
                    radius: reached.select(target.radius.into(), picked.radius),
                    rest: reached.select((number - before) * (1.0 / target.weight), picked.rest),
                };
                before += target.weight;
            }
            AimedAt { rest: picked.rest.min(1f32.next_down()), ..picked }
        })
    }

    pub fn pdf<L: Lanes>(&self, ray: &AimedRay<L>) -> Float<L> {
        kernel!(L, {
            let mut pdf = Float::splat(0.0);
            for target in &self.0 {
                pdf = target.pdf(ray).mul_add(target.weight, pdf);
            }
            pdf
        })
    }
}

impl<L: Lanes> AimedAt<L> {
    /// A direction from a point. From inside the target it is uniform over the sphere.
    #[inline(always)]
    pub fn direction(&self, from: Vector<L>, number: Float<L>) -> Vector<L> {
        let depth = warp::cone_depth(self.radius, (self.centre - from).length_squared());
        let axis = depth.lt(2.0).select((self.centre - from).normalized(), [0.0, 0.0, 1.0].into());
        Frame::around(axis).to_world(warp::cone([self.rest, number], depth)).normalized()
    }

    /// A point of a line that has this unit direction.
    #[inline(always)]
    pub fn line(&self, direction: Vector<L>, number: Float<L>) -> Vector<L> {
        let across = Frame::around(direction).to_world(warp::disc([self.rest, number]));
        across.mul_add(self.radius, self.centre)
    }
}

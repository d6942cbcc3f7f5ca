//! Drawing rays toward a few spheres.

use super::warp;
use crate::math::{Frame, Vector, single};
use crate::simd::{Float, Lanes, kernel};
use std::f32::consts::{PI, TAU};
use ultraviolet::DVec3;

/// A ray at the very rim of the sphere that it was drawn for must still count as inside.
const RIM: f32 = 1.0001;

#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub centre: DVec3,
    pub radius: f64,
    pub weight: f64,
}

/// A mixture with a part for each target. Targets may overlap, since each pdf is that of the
/// whole mixture.
pub struct Aim(Vec<Part>);

struct Part {
    centre: [f32; 3],
    radius: f32,
    chance: f32,
}

impl Aim {
    /// There must be a target.
    pub fn new(targets: &[Target]) -> Self {
        let total: f64 = targets.iter().map(|target| target.weight).sum();
        let part = |target: &Target| Part {
            centre: single(target.centre),
            radius: target.radius as f32,
            chance: (target.weight / total) as f32,
        };
        Self(targets.iter().map(part).collect())
    }

    #[inline(always)]
    fn pick<L: Lanes>(&self, number: Float<L>) -> (Vector<L>, Float<L>) {
        let (mut chosen, mut before) = ((Vector::from(0.0), Float::splat(0.0)), 0.0);
        for part in &self.0 {
            let reached = number.ge(before);
            chosen = (
                reached.select(part.centre.into(), chosen.0),
                reached.select(part.radius.into(), chosen.1),
            );
            before += part.chance;
        }
        chosen
    }

    /// A direction from a point.
    pub fn direction<L: Lanes>(
        &self,
        from: Vector<L>,
        number: Float<L>,
        square: [Float<L>; 2],
    ) -> Vector<L> {
        kernel!(L, {
            let (centre, radius) = self.pick(number);
            let depth = warp::cone_depth(radius, (centre - from).length_squared());
            let axis = depth.lt(2.0).select((centre - from).normalized(), [0.0, 0.0, 1.0].into());
            Frame::around(axis).to_world(warp::cone(square, depth))
        })
    }

    /// Per solid angle.
    pub fn direction_pdf<L: Lanes>(&self, from: Vector<L>, direction: Vector<L>) -> Float<L> {
        kernel!(L, {
            let mut pdf = Float::splat(0.0);
            for part in &self.0 {
                let toward = Vector::from(part.centre) - from;
                let depth = warp::cone_depth(part.radius.into(), toward.length_squared());
                let inside = depth.eq(2.0)
                    | (direction - toward.normalized()).length_squared().le(depth * (2.0 * RIM));
                pdf = inside.select(pdf + part.chance / TAU / depth, pdf);
            }
            pdf
        })
    }

    /// A point of a line that has this unit direction.
    #[inline(always)]
    pub fn line<L: Lanes>(
        &self,
        direction: Vector<L>,
        number: Float<L>,
        square: [Float<L>; 2],
    ) -> Vector<L> {
        let (centre, radius) = self.pick(number);
        Frame::around(direction).to_world(warp::disc(square)).mul_add(radius, centre)
    }

    /// Per unit area across the line.
    #[inline(always)]
    pub fn line_pdf<L: Lanes>(&self, point: Vector<L>, direction: Vector<L>) -> Float<L> {
        let mut pdf = Float::splat(0.0);
        for part in &self.0 {
            let square = part.radius * part.radius;
            let inside = (point - part.centre).cross(direction).length_squared().le(square * RIM);
            pdf = inside.select(pdf + part.chance / (PI * square), pdf);
        }
        pdf
    }
}

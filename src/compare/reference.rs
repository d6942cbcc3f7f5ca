//! Rays against triangles and spheres in f64, with none of the renderer's code.
//!
//! An f32 tracer may rightly go either way on a ray that passes within rounding of an edge or of
//! one of its own ends. So each test is made with the primitive shrunk or grown by that rounding.

use crate::accel::Ray;
use crate::math::double;
use crate::world::Primitives;
use ultraviolet::DVec3;

/// How far an f32 result may be off, as a share of the numbers that went into it.
const ROUNDING: f64 = 8.0 * f32::EPSILON as f64;

#[derive(Clone, Copy, PartialEq)]
pub enum Certainty {
    /// No rounding could hide it.
    Sure,
    /// Some rounding could show it.
    Possible,
}

#[derive(Clone, Copy)]
pub struct ReferenceHit {
    pub distance: f64,
    /// How far from that an f32 tracer may put it.
    pub tolerance: f64,
    pub entering: bool,
}

pub struct ReferenceRay {
    origin: DVec3,
    /// Of unit length, as a render's rays are to within the tolerance.
    direction: DVec3,
    near: f64,
    far: f64,
    /// -1 shrinks primitives and the ray's interval by the rounding error, and +1 grows them.
    margin_sign: f64,
}

impl ReferenceRay {
    pub fn new(ray: &Ray, certainty: Certainty) -> Self {
        Self {
            origin: double(ray.origin),
            direction: double(ray.direction).normalized(),
            near: ray.near.into(),
            far: ray.far.into(),
            margin_sign: if certainty == Certainty::Sure { -1.0 } else { 1.0 },
        }
    }

    /// The crossings of a primitive between the ray's ends, in order.
    pub fn crossings(
        &self,
        primitives: &Primitives,
        number: u32,
    ) -> impl Iterator<Item = ReferenceHit> {
        let crossings = match primitives.triangles.get(number as usize) {
            Some(corners) => self.triangle(corners.map(double)),
            None => {
                let sphere = primitives.spheres[number as usize - primitives.triangles.len()];
                self.sphere(double(sphere.centre), sphere.radius.into())
            }
        };
        crossings.into_iter().flatten().filter(|crossing| {
            let margin = self.margin_sign * crossing.tolerance;
            self.near - margin < crossing.distance && crossing.distance < self.far + margin
        })
    }

    fn sphere(&self, centre: DVec3, radius: f64) -> [Option<ReferenceHit>; 2] {
        let to_centre = centre - self.origin;
        let (along, aside) =
            (to_centre.dot(self.direction), to_centre.cross(self.direction).mag_sq());
        let error = ROUNDING * (along.abs() + 2.0 * radius);
        if aside >= (radius + self.margin_sign * error).max(0.0).powi(2) {
            return [None; 2];
        }
        let half_chord = |radius: f64| (radius.max(0.0).powi(2) - aside).max(0.0).sqrt();
        let tolerance = error + half_chord(radius + error) - half_chord(radius - error);
        [(-1.0, true), (1.0, false)].map(|(side, entering)| {
            Some(ReferenceHit { distance: along + side * half_chord(radius), tolerance, entering })
        })
    }

    fn triangle(&self, corners: [DVec3; 3]) -> [Option<ReferenceHit>; 2] {
        let [a, b, c] = corners.map(|corner| corner - self.origin);
        let start = self.origin.abs().component_max();
        let error = ROUNDING
            * (start + [a, b, c].map(|v| v.abs().component_max()).into_iter().fold(0.0, f64::max));
        let normal = (b - a).cross(c - a);
        let slope = normal.dot(self.direction);
        // Seen along the ray, each edge must pass on the inner side.
        let is_within = |[from, to]: [DVec3; 2]| {
            let across = (to - from).cross(self.direction);
            from.dot(across) * slope.signum() + self.margin_sign * error * across.mag() > 0.0
        };
        if ![[a, b], [b, c], [c, a]].into_iter().all(is_within) {
            return [None; 2];
        }
        let distance = normal.dot(a) / slope;
        // The terms of the normal before they cancel bound its error, which is large for a sliver.
        let (u, v) = ((b - a).abs(), (c - a).abs());
        let terms = DVec3::new(u.y * v.z + u.z * v.y, u.z * v.x + u.x * v.z, u.x * v.y + u.y * v.x);
        let tolerance =
            ROUNDING * terms.dot(a.abs() + (self.direction * distance).abs()) / slope.abs();
        [Some(ReferenceHit { distance, tolerance, entering: slope < 0.0 }), None]
    }
}

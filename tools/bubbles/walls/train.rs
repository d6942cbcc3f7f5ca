//! The motion of one train of bubbles.
//!
//! Gas diffuses into a bubble as it rises, so that its radius grows evenly with its age, and its
//! speed goes as the square of its radius by Stokes's law, as Liger-Belair measured in champagne.

use super::super::ball_volume;
use super::super::host::CLEARANCE;
use super::super::random::{Random, StreamKey};
use crate::geometry::Sphere;
use crate::math::single;
use std::f64::consts::TAU;
use ultraviolet::DVec3;

/// The seconds in which a bubble rises the host's whole height.
const RISE_TIME: f64 = 3.0;
/// How far a bubble sways from its column's axis at the top, in radii, and in how many turns.
const SWAY: f64 = 0.5;
const TURNS: f64 = 2.5;
/// Balls this many times as wide as a column cover it, if they are 1.5 of its radii apart.
pub const PROBE: f64 = 1.25;

#[derive(Clone, Debug)]
pub struct Train {
    /// The foot of its column.
    pub foot: DVec3,
    /// The radii at birth, and after the host's whole `height`.
    pub radius: [f64; 2],
    pub height: f64,
    /// The share of [`RISE_TIME`] after which a bubble reaches the column's top.
    pub life: f64,
    pub count: usize,
    /// How far a birth may be out of step, as a share of the time between births.
    pub jitter: f64,
    pub key: StreamKey,
}

impl Train {
    /// Its bubbles, so many seconds after time 0.
    pub fn bubbles(&self, time: f64) -> impl Iterator<Item = Sphere> {
        let mut random = self.key.part(0).stream();
        let start = random.unit() + time / (RISE_TIME * self.life);
        let turn = random.unit();
        (0..self.count).map(move |number| self.bubble(number, start, turn, &mut random))
    }

    fn bubble(&self, number: usize, start: f64, turn: f64, random: &mut Random) -> Sphere {
        let births = number as f64 + self.jitter * random.unit();
        let age = self.life * (start + births / self.count as f64).rem_euclid(1.0);
        let (radius, share) = self.grown(age);
        let (sin, cos) = libm::sincos(TAU * (turn + TURNS * share + 0.2 * random.unit()));
        let sway = SWAY * radius * share;
        let centre = self.foot + DVec3::new(sway * cos, self.height * share, sway * sin);
        Sphere { centre: single(centre), radius: radius as f32 }
    }

    /// The radius at an age, and the share of the host's height that has been risen by then.
    fn grown(&self, age: f64) -> (f64, f64) {
        let [first, last] = self.radius;
        let radius = first + (last - first) * age;
        (radius, (cube(radius) - cube(first)) / (cube(last) - cube(first)))
    }

    pub fn mean_volume(&self) -> f64 {
        let (first, end) = (self.radius[0], self.grown(self.life).0);
        ball_volume(1.0) * (first + end) * (first * first + end * end) / 4.0
    }

    /// Its column, in plan.
    pub fn disc(&self, gap: f64) -> Sphere {
        let centre = single(DVec3 { y: 0.0, ..self.foot });
        Sphere { centre, radius: column_radius(self.radius[1], gap) as f32 }
    }

    /// A row of spheres that covers the column, for other bubbles to keep clear of.
    pub fn beads(&self, gap: f64) -> impl Iterator<Item = Sphere> {
        let (width, length) =
            (column_radius(self.radius[1], gap), self.height * self.grown(self.life).1);
        let steps = (length / (1.5 * width)).ceil().max(1.0);
        (0..=steps as usize).map(move |step| Sphere {
            centre: single(self.foot + DVec3::unit_y() * (length * step as f64 / steps)),
            radius: (PROBE * width) as f32,
        })
    }
}

pub fn column_radius(largest: f64, gap: f64) -> f64 {
    largest * (CLEARANCE + SWAY) + gap
}

pub fn cube(x: f64) -> f64 {
    x * x * x
}

/// The most bubbles in a train of the whole `height`. They are closest at birth, unless they
/// hardly grow.
pub fn capacity([first, last]: [f64; 2], height: f64, gap: f64) -> f64 {
    let mean_speed = (first * first + first * last + last * last) / 3.0;
    let at = |radius: f64| height * radius * radius / mean_speed / (2.2 * radius + 2.0 * gap);
    at(first).min(at(last))
}

//! The uneven surface of melting ice, as a gentle warp of the space that a shape lies in.
//!
//! Unlike a push along the normal, a warp cannot tear a sharp edge or fold a tight corner.

use crate::geometry::normals::cofactors;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use std::f64::consts::TAU;
use ultraviolet::{DMat3, DVec3};

const WAVES_PER_AXIS: usize = 8;

/// Smooth, random swells in a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Waves {
    /// How far a typical crest rises. It is held to a tenth of `size`.
    pub height: f64,
    /// The typical distance from crest to crest.
    pub size: f64,
    /// Chooses the pattern.
    pub seed: u64,
}

impl Waves {
    /// The limit on `height`. Steeper waves could fold the surface over.
    pub(crate) fn highest(&self) -> f64 {
        self.size / 10.0
    }
}

/// A sum of plane waves, each of which moves points along one axis.
pub struct Warp {
    amplitude: f64,
    /// Wave vectors and phases.
    ripples: Vec<(DVec3, f64)>,
}

impl Warp {
    pub fn new(waves: Waves) -> Self {
        let mut generator = Xoshiro256PlusPlus::seed_from_u64(waves.seed);
        let mut random = || f64::from(generator.next_u32()) / f64::from(u32::MAX);
        let ripple = |_| {
            let (y, (sin, cos)) = (2.0 * random() - 1.0, libm::sincos(TAU * random()));
            let level = (1.0 - y * y).sqrt();
            let frequency = TAU / waves.size * (0.7 + 0.7 * random());
            (DVec3::new(level * cos, y, level * sin) * frequency, TAU * random())
        };
        // The sum's root mean square is then half the height.
        let share = (2.0 * WAVES_PER_AXIS as f64).sqrt().recip();
        Self {
            amplitude: waves.height.min(waves.highest()) * share,
            ripples: (0..3 * WAVES_PER_AXIS).map(ripple).collect(),
        }
    }

    /// Where a point of a surface goes, and the direction of its normal there.
    pub fn apply(&self, point: DVec3, normal: DVec3) -> (DVec3, DVec3) {
        let (mut moved, mut gradients) = (point, DMat3::identity());
        for (axis, &(wave, phase)) in (0..3).cycle().zip(&self.ripples) {
            let (sin, cos) = libm::sincos(wave.dot(point) + phase);
            moved[axis] += self.amplitude * sin;
            gradients.cols[axis] += wave * (self.amplitude * cos);
        }
        (moved, cofactors(gradients.transposed()) * normal)
    }
}

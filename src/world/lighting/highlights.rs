//! The lights that show as highlights, and a guess at whether a ray is on its way to one.

use super::lights::{EmitterKind, Lights};
use crate::math::{Vector, single};
use crate::simd::{Float, Int, Lanes, One};

/// Only so many lights are looked for, the brightest first.
const MOST_LIGHTS: usize = 4;
/// A light counts as a highlight from this many times as bright as its surroundings, up to this
/// many.
const LEAST_CONTRAST: f64 = 3.0;
const MOST_CONTRAST: f64 = 22.0;
/// A ray may be this many radians off a light, and be bent onto it.
const LEEWAY: f32 = 0.15;
/// The chance that a ray which points at no light is turned to one later.
const STRAY: f32 = 0.08;

struct Highlight {
    /// A sphere around a lamp, or the direction and the angular radius of a sun.
    centre: [f32; 3],
    radius: f32,
    is_distant: bool,
    /// How many times as bright it is as what it lights, beyond [`LEAST_CONTRAST`].
    contrast: f32,
}

pub struct Highlights(Vec<Highlight>);

impl Highlights {
    pub(in crate::world) fn new(lights: &Lights) -> Self {
        let mut seen: Vec<_> = (0..).zip(&lights.estimates).collect();
        seen.sort_by(|a, b| b.1.irradiance.total_cmp(&a.1.irradiance));
        let all: f64 = seen.iter().map(|light| light.1.irradiance).sum();
        // A point cannot be hit, and the brightness of a sky may lie anywhere.
        seen.retain(|light| light.1.solid_angle > 0.0 && light.1.kind != EmitterKind::Environment);
        let highlights = seen.into_iter().take(MOST_LIGHTS).map(|(number, light)| {
            // Against a surface that reflects about half.
            let contrast = light.irradiance / light.solid_angle / (all / 7.0);
            let (contrast, is_distant) = (
                (contrast.min(MOST_CONTRAST) - LEAST_CONTRAST).max(0.0) as f32,
                light.bounds.is_empty(),
            );
            let (centre, radius) = if is_distant {
                (
                    lights.emitter(Int::<One>::splat(number)).place.lane(0),
                    (light.solid_angle / 3.0).sqrt(),
                )
            } else {
                (single(light.bounds.centre()), light.bounds.size().mag() / 2.0)
            };
            Highlight { centre, radius: radius as f32, is_distant, contrast }
        });
        Self(highlights.filter(|highlight| highlight.contrast > 0.0).collect())
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// About how many times as much light as usual a ray will bring.
    #[inline(always)]
    pub fn expected<L: Lanes>(&self, point: Vector<L>, direction: Vector<L>) -> Float<L> {
        let mut excess = Float::splat(0.0);
        for &Highlight { centre, radius, is_distant, contrast } in &self.0 {
            let toward = if is_distant { centre.into() } else { Vector::from(centre) - point };
            let nearness = 1.0 / toward.length();
            let (off, width) = (toward.mul_add(nearness, -direction).length(), nearness * radius);
            excess = excess.max(
                ((width - off).mul_add(1.0 / LEEWAY, 1.0) * contrast)
                    .clamp(STRAY * contrast, contrast),
            );
        }
        excess + 1.0
    }
}

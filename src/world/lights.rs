//! The list of lights, and how likely each is to be sampled.

use super::members::Member;
use super::primitives::{Primitive, Primitives};
use super::sky::Sky;
use crate::math::{Bounds, Rgb, Vector, double, single};
use crate::optics::{Colour, Material, MaterialKind};
use crate::sampling::{Choices, Menu};
use crate::scene::{Environment, Light};
use crate::simd::{Float, Int, Lanes, Mask, One, Record, Table, record};
use std::collections::BTreeMap;
use std::f64::consts::PI;
use ultraviolet::DVec3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceKind {
    Surface,
    Point,
    Sun,
    Sky,
}

record! {
    pub struct Source<L> {
        kind: Int<L>,
        /// Intensity for a point, and irradiance for a sun of no width.
        pub radiance: Rgb<L>,
        /// A point's position, or the direction toward a sun.
        pub place: Vector<L>,
        /// The depth of a sun's cone.
        pub depth: Float<L>,
        /// A surface's primitives by area, the number of the first, and their whole area.
        pub pieces: Menu<L>,
        pub first_primitive: Int<L>,
        pub area: Float<L>,
        /// The chance that light sampling picks it.
        pub chance: Float<L>,
    }
}

impl<L: Lanes> Source<L> {
    #[inline(always)]
    pub fn is(&self, kind: SourceKind) -> Mask<L> {
        self.kind.eq(kind as u32)
    }
}

/// A light as the middle of the scene sees it, roughly.
#[derive(Clone, Copy)]
pub struct Glimpse {
    pub kind: SourceKind,
    pub irradiance: f64,
    /// 0 for a light that no path can hit.
    pub solid_angle: f64,
    /// Empty for a sun and the sky.
    pub bounds: Bounds,
}

pub struct Lights {
    sources: Table,
    pub glimpses: Vec<Glimpse>,
    /// The suns and the sky come first, and this many.
    pub distant: usize,
    pub sky: Sky,
    pub(super) by_importance: Choices,
    pub pieces: Choices,
    of_member: BTreeMap<usize, u32>,
}

/// What the lights shine on.
#[derive(Clone, Copy)]
pub(super) struct Stage<'a> {
    pub members: &'a [Member],
    pub materials: &'a [Material],
    pub primitives: &'a Primitives,
}

impl Stage<'_> {
    /// The box around the dielectrics, or else around all that is not a light.
    fn subject(&self) -> Bounds {
        let any_solid = self.members.iter().any(|member| member.is_dielectric);
        let is_lit = |member: &&Member| {
            member.is_dielectric == any_solid
                && !matches!(self.materials[member.material].kind, MaterialKind::Emissive { .. })
        };
        let bounds =
            self.members.iter().filter(is_lit).map(|member| member.bounds).reduce(Bounds::join);
        bounds.unwrap_or(Bounds::of([DVec3::zero()]))
    }
}

fn mean(colour: Colour) -> f64 {
    colour.iter().map(|&c| f64::from(c)).sum::<f64>() / 3.0
}

fn area(primitive: Primitive) -> f64 {
    match primitive {
        Primitive::Triangle(corners) => {
            let [a, b, c] = corners.map(double);
            (b - a).cross(c - a).mag() / 2.0
        }
        Primitive::Sphere(sphere) => 4.0 * PI * f64::from(sphere.radius).powi(2),
    }
}

impl Lights {
    pub(super) fn new(
        stage: Stage,
        lights: &[Light],
        environment: &Environment,
        origin: DVec3,
    ) -> Self {
        let (sky, subject) = (Sky::new(environment), stage.subject().centre());
        let of = |kind: SourceKind, radiance: Colour| Source::<One> {
            kind: (kind as u32).into(),
            radiance: radiance.into(),
            ..Source::zeroed()
        };
        let glimpse = |kind, irradiance, solid_angle, bounds| Glimpse {
            kind,
            irradiance,
            solid_angle,
            bounds,
        };
        let irradiance = PI * sky.mean * mean(environment.radiance);
        let mut all = vec![(
            of(SourceKind::Sky, environment.radiance),
            glimpse(SourceKind::Sky, irradiance, sky.spread, Bounds::EMPTY),
            None,
        )];
        all.extend(lights.iter().map(|light| match *light {
            Light::Point { position, intensity } => {
                let (place, kind) = (position - origin, SourceKind::Point);
                let irradiance = mean(intensity) / (place - subject).mag_sq().max(1e-30);
                (
                    Source { place: single(place).into(), ..of(kind, intensity) },
                    glimpse(kind, irradiance, 0.0, Bounds::of([place])),
                    None,
                )
            }
            Light::Sun { direction, irradiance, angle } => {
                let depth = 2.0 * libm::sin(angle.to_radians() / 4.0).powi(2);
                let depth = if depth < 1e-10 { 0.0 } else { depth };
                let projected = if depth > 0.0 { (PI * depth * (2.0 - depth)) as f32 } else { 1.0 };
                let source = of(SourceKind::Sun, irradiance.map(|c| c / projected));
                let seen =
                    glimpse(SourceKind::Sun, mean(irradiance), 2.0 * PI * depth, Bounds::EMPTY);
                (
                    Source {
                        place: single(-direction).into(),
                        depth: (depth as f32).into(),
                        ..source
                    },
                    seen,
                    None,
                )
            }
        }));
        let mut pieces = Choices::default();
        for (index, member) in stage.members.iter().enumerate() {
            let MaterialKind::Emissive { radiance } = stage.materials[member.material].kind else {
                continue;
            };
            let areas: Vec<f64> =
                member.numbers.clone().map(|number| area(stage.primitives.get(number))).collect();
            let area: f64 = areas.iter().sum();
            let solid_angle =
                1.0 / ((member.bounds.centre() - subject).mag_sq() / (area / 2.0) + 1.0 / PI);
            let source = Source {
                pieces: pieces.add(&areas),
                first_primitive: member.numbers.start.into(),
                area: (area as f32).into(),
                ..of(SourceKind::Surface, radiance)
            };
            let seen = glimpse(
                SourceKind::Surface,
                mean(radiance) * solid_angle,
                solid_angle,
                member.bounds,
            );
            all.push((source, seen, Some(index)));
        }
        all.retain(|(_, seen, _)| seen.irradiance > 0.0);
        all.sort_by_key(|(_, seen, _)| !seen.bounds.is_empty());

        let glimpses: Vec<Glimpse> = all.iter().map(|light| light.1).collect();
        let mut by_importance = Choices::default();
        let menu = by_importance.add(&importance(&glimpses, sky.is_plain()));
        let with_chance = |(number, light): (u32, &(Source<One>, _, _))| Source {
            chance: by_importance.probability(menu, number.into()),
            ..light.0
        };
        Self {
            sources: (0..).zip(&all).map(with_chance).collect(),
            distant: glimpses.iter().filter(|seen| seen.bounds.is_empty()).count(),
            of_member: (0..)
                .zip(&all)
                .filter_map(|(number, light)| Some((light.2?, number)))
                .collect(),
            glimpses,
            sky,
            by_importance,
            pieces,
        }
    }

    pub fn count(&self) -> usize {
        self.glimpses.len()
    }

    /// There must be a light.
    #[inline(always)]
    pub fn source<L: Lanes>(&self, number: Int<L>) -> Source<L> {
        self.sources.get(number)
    }

    #[inline(always)]
    pub fn distant_source<L: Lanes>(&self, number: usize) -> Source<L> {
        self.sources.row(number)
    }

    /// A member's number among the lights, which is negative if it gives none.
    pub(super) fn source_of(&self, member: usize) -> u32 {
        self.of_member.get(&member).copied().unwrap_or(u32::MAX)
    }

    pub(super) fn words(&self) -> [&[u32]; 3] {
        let [picture, rotation] = self.sky.words();
        [self.sources.words(), picture, rotation]
    }
}

/// Bright lights get more samples, and none is starved, since it may be the one that counts
/// elsewhere. Scattered rays find a plain sky well enough by themselves.
fn importance(glimpses: &[Glimpse], plain_sky: bool) -> Vec<f64> {
    let floor =
        glimpses.iter().map(|seen| seen.irradiance).sum::<f64>() / glimpses.len() as f64 / 4.0;
    let weight = |seen: &Glimpse| {
        seen.irradiance.max(floor)
            * if plain_sky && seen.kind == SourceKind::Sky { 0.1 } else { 1.0 }
    };
    glimpses.iter().map(weight).collect()
}

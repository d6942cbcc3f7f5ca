//! The table of emitters, and the probability with which light sampling picks each.

use super::choice::Influence;
use super::environment::EnvironmentLight;
use super::spots::Spots;
use crate::accel::PrimitiveId;
use crate::math::{Bounds, Rgb, Vector, double, single};
use crate::optics::{Colour, Material, MaterialKind};
use crate::sampling::{DistributionId, Distributions};
use crate::scene::{Environment, Light};
use crate::simd::{Float, Int, Lanes, Mask, One, Record, Table, record};
use crate::world::objects::WorldObject;
use crate::world::primitives::{Primitive, Primitives};
use std::collections::BTreeMap;
use std::f64::consts::PI;
use ultraviolet::DVec3;

/// Scattered rays find a plain sky well enough by themselves, so it counts for this share of its
/// light.
const PLAIN_SKY: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EmitterKind {
    Surface,
    Point,
    Sun,
    Environment,
}

record! {
    pub struct Emitter<L> {
        kind: Int<L>,
        /// Intensity for a point, and irradiance for a sun of no width.
        pub radiance: Rgb<L>,
        /// A point's position, or the direction toward a sun.
        pub place: Vector<L>,
        /// One less the cosine of a sun's angular radius.
        pub depth: Float<L>,
        /// A surface's primitives by area, the number of the first, and their whole area.
        pub pieces: DistributionId<L>,
        pub first_primitive: Int<L>,
        pub area: Float<L>,
        /// The chance that light sampling picks it, in the middle of the scene. MIS weights use it
        /// everywhere, as a path that hits a light cannot redo the [local choice](super::choice).
        pub probability: Float<L>,
    }
}

impl<L: Lanes> Emitter<L> {
    #[inline(always)]
    pub fn is(&self, kind: EmitterKind) -> Mask<L> {
        self.kind.eq(kind as u32)
    }
}

/// A rough estimate of a light's irradiance and solid angle at the middle of the scene.
#[derive(Clone, Copy)]
pub struct LightEstimate {
    pub kind: EmitterKind,
    pub irradiance: f64,
    /// 0 for a light that no path can hit.
    pub solid_angle: f64,
    /// Empty for a sun and the sky.
    pub bounds: Bounds,
}

pub struct Lights {
    emitters: Table,
    pub estimates: Vec<LightEstimate>,
    /// The number of distant lights: the suns and the sky. They come first.
    pub distant: usize,
    /// For each light, 1 if it may lie inside a dielectric.
    pub may_be_immersed: Vec<u32>,
    pub sky: EnvironmentLight,
    pub spots: Spots,
    /// An [`Influence`] for each light.
    pub(in crate::world) influences: Table,
    pub(in crate::world) by_importance: Distributions,
    pub pieces: Distributions,
    of_object: BTreeMap<usize, u32>,
}

/// What in the scene a light is.
#[derive(Clone, Copy)]
enum Source<'a> {
    Environment,
    Light(&'a Light),
    Object(usize),
}

/// What the lights shine on.
#[derive(Clone, Copy)]
pub(in crate::world) struct LitScene<'a> {
    pub objects: &'a [WorldObject],
    pub materials: &'a [Material],
    pub primitives: &'a Primitives,
}

impl LitScene<'_> {
    /// The box around the dielectrics, or else around all that is not a light.
    fn subject(&self) -> Bounds {
        let any_solid = self.objects.iter().any(|object| object.is_dielectric);
        let is_lit = |object: &&WorldObject| {
            object.is_dielectric == any_solid
                && !matches!(self.materials[object.material].kind, MaterialKind::Emissive { .. })
        };
        let bounds =
            self.objects.iter().filter(is_lit).map(|object| object.bounds).reduce(Bounds::join);
        bounds.unwrap_or(Bounds::of([DVec3::zero()]))
    }
}

fn mean(colour: Colour) -> f64 {
    colour.iter().map(|&c| f64::from(c)).sum::<f64>() / 3.0
}

fn area(primitive: Primitive) -> f64 {
    match primitive {
        Primitive::Triangle(_) => vector_area(primitive).mag(),
        Primitive::Sphere(sphere) => 4.0 * PI * f64::from(sphere.radius).powi(2),
    }
}

/// Its normals, summed over its area.
fn vector_area(primitive: Primitive) -> DVec3 {
    let Primitive::Triangle(corners) = primitive else { return DVec3::zero() };
    let [a, b, c] = corners.map(double);
    (b - a).cross(c - a) / 2.0
}

impl Lights {
    pub(in crate::world) fn new(
        scene: LitScene,
        lights: &[Light],
        environment: &Environment,
        origin: DVec3,
    ) -> Self {
        let (sky, subject) = (EnvironmentLight::new(environment), scene.subject().centre());
        let of = |kind: EmitterKind, radiance: Colour| Emitter::<One> {
            kind: (kind as u32).into(),
            radiance: radiance.into(),
            ..Emitter::zeroed()
        };
        let estimate = |kind, irradiance, solid_angle, bounds| LightEstimate {
            kind,
            irradiance,
            solid_angle,
            bounds,
        };
        let irradiance = PI * sky.mean * mean(environment.radiance);
        let mut all = vec![(
            of(EmitterKind::Environment, environment.radiance),
            estimate(EmitterKind::Environment, irradiance, sky.spread, Bounds::EMPTY),
            Source::Environment,
        )];
        all.extend(lights.iter().map(|light| match *light {
            Light::Point { position, intensity } | Light::Spot { position, intensity, .. } => {
                let radius = if let Light::Spot { radius, .. } = *light { radius } else { 0.0 };
                let (place, kind) = (position - origin, EmitterKind::Point);
                let irradiance = mean(intensity) / (place - subject).mag_sq().max(1e-30);
                (
                    Emitter { place: single(place).into(), ..of(kind, intensity) },
                    estimate(kind, irradiance, 0.0, Bounds::of([place]).grown(radius)),
                    Source::Light(light),
                )
            }
            Light::Sun { direction, irradiance, angle } => {
                let depth = 2.0 * libm::sin(angle.to_radians() / 4.0).powi(2);
                let depth = if depth < 1e-10 { 0.0 } else { depth };
                let projected = if depth > 0.0 { (PI * depth * (2.0 - depth)) as f32 } else { 1.0 };
                let emitter = of(EmitterKind::Sun, irradiance.map(|c| c / projected));
                let seen =
                    estimate(EmitterKind::Sun, mean(irradiance), 2.0 * PI * depth, Bounds::EMPTY);
                (
                    Emitter {
                        place: single(-direction).into(),
                        depth: (depth as f32).into(),
                        ..emitter
                    },
                    seen,
                    Source::Light(light),
                )
            }
        }));
        let mut pieces = Distributions::default();
        for (index, object) in scene.objects.iter().enumerate() {
            let Some(radiance) = scene.materials[object.material].radiance() else {
                continue;
            };
            let areas: Vec<f64> =
                object.numbers.clone().map(|number| area(scene.primitives.get(number))).collect();
            let area: f64 = areas.iter().sum();
            let solid_angle =
                1.0 / ((object.bounds.centre() - subject).mag_sq() / (area / 2.0) + 1.0 / PI);
            let emitter = Emitter {
                pieces: pieces.add(&areas),
                first_primitive: object.numbers.start.into(),
                area: (area as f32).into(),
                ..of(EmitterKind::Surface, radiance)
            };
            let seen = estimate(
                EmitterKind::Surface,
                mean(radiance) * solid_angle,
                solid_angle,
                object.bounds,
            );
            all.push((emitter, seen, Source::Object(index)));
        }
        all.retain(|(_, seen, _)| seen.irradiance > 0.0);
        all.sort_by_key(|(_, seen, _)| !seen.bounds.is_empty());

        let estimates: Vec<LightEstimate> = all.iter().map(|light| light.1).collect();
        let mut by_importance = Distributions::default();
        let list = by_importance.add(&importance(&estimates, sky.is_plain()));
        let solids: Vec<Bounds> = scene
            .objects
            .iter()
            .filter(|object| object.is_dielectric)
            .map(|object| object.bounds)
            .collect();
        let is_immersed = |light: &LightEstimate| {
            u32::from(solids.iter().any(|solid| solid.overlaps(light.bounds)))
        };
        let with_chance = |(number, light): (u32, &(Emitter<One>, _, _))| Emitter {
            probability: by_importance.probability(list, number.into()),
            ..light.0
        };
        let stated = |source| if let Source::Light(light) = source { Some(light) } else { None };
        Self {
            spots: Spots::new(&all.iter().map(|light| stated(light.2)).collect::<Vec<_>>()),
            emitters: (0..).zip(&all).map(with_chance).collect(),
            distant: estimates.iter().filter(|seen| seen.bounds.is_empty()).count(),
            of_object: (0..)
                .zip(&all)
                .filter_map(|(number, light)| match light.2 {
                    Source::Object(object) => Some((object, number)),
                    _ => None,
                })
                .collect(),
            influences: all
                .iter()
                .map(|(emitter, seen, source)| influence(scene, emitter, seen, *source, &sky))
                .collect(),
            may_be_immersed: estimates.iter().map(is_immersed).collect(),
            estimates,
            sky,
            by_importance,
            pieces,
        }
    }

    pub fn count(&self) -> usize {
        self.estimates.len()
    }

    /// The first light of a kind.
    #[inline(always)]
    pub fn number_of(&self, kind: EmitterKind) -> Option<usize> {
        self.estimates.iter().position(|light| light.kind == kind)
    }

    /// Picks lights with the same probabilities as the same lights in another world, so that equal
    /// random numbers give equal samples in both.
    pub(in crate::world) fn pick_like(&mut self, other: &Self) {
        if other.count() == self.count() {
            let emitter = |number| Emitter::<One> {
                probability: other.emitters.row::<One, Emitter<One>>(number).probability,
                ..self.emitters.row(number)
            };
            self.emitters = (0..self.count()).map(emitter).collect();
            self.by_importance = other.by_importance.clone();
        }
    }

    /// Whether some light is a point or a single direction, which no camera path can hit.
    pub fn has_delta(&self) -> bool {
        self.estimates.iter().any(|light| light.solid_angle == 0.0)
    }

    /// There must be a light.
    #[inline(always)]
    pub fn emitter<L: Lanes>(&self, number: Int<L>) -> Emitter<L> {
        self.emitters.get(number)
    }

    /// One light, in every lane.
    #[inline(always)]
    pub fn emitter_row<L: Lanes>(&self, number: usize) -> Emitter<L> {
        self.emitters.row(number)
    }

    /// One of an area light's primitives, in proportion to its area, and what is left of the
    /// number.
    #[inline(always)]
    pub fn pick_primitive<L: Lanes>(
        &self,
        emitter: &Emitter<L>,
        number: Float<L>,
    ) -> (PrimitiveId<L>, Float<L>) {
        let picked = self.pieces.pick(emitter.pieces, number);
        (PrimitiveId::new(emitter.first_primitive + picked.index), picked.rest)
    }

    /// An object's number among the lights, or `u32::MAX`, which lanes read as -1, if it is none.
    pub(in crate::world) fn emitter_of(&self, object: usize) -> u32 {
        self.of_object.get(&object).copied().unwrap_or(u32::MAX)
    }

    pub(in crate::world) fn words(&self) -> [&[u32]; 3] {
        let [picture, rotation] = self.sky.words();
        [self.emitters.words(), picture, rotation]
    }
}

fn influence(
    scene: LitScene,
    emitter: &Emitter<One>,
    seen: &LightEstimate,
    source: Source,
    sky: &EnvironmentLight,
) -> Influence<One> {
    let distant = |place: Vector<One>, radius: f64, even: f64| Influence {
        place,
        radius: (radius as f32).into(),
        even: (even as f32).into(),
        ..Influence::zeroed()
    };
    let near = |radius: f64, even: f64| Influence {
        nearness: 1.0.into(),
        ..distant(single(seen.bounds.centre()).into(), radius, even)
    };
    let (brightness, radius) =
        (f64::from(emitter.radiance.mean().get()), seen.bounds.size().mag() / 3.0);
    match (source, seen.kind) {
        (Source::Object(object), _) => {
            let numbers = scene.objects[object].numbers.clone();
            let facing = numbers
                .map(|number| vector_area(scene.primitives.get(number)))
                .fold(DVec3::zero(), |sum, more| sum + more);
            // A closed surface shows a quarter of its area on average.
            let even = brightness * (f64::from(emitter.area.get()) - facing.mag()).max(0.0) / 4.0;
            Influence { facing: single(facing * brightness).into(), ..near(radius, even) }
        }
        (_, EmitterKind::Point) => near(radius, brightness),
        (_, EmitterKind::Sun) => {
            distant(emitter.place, (seen.solid_angle / PI).sqrt(), seen.irradiance)
        }
        _ => {
            distant(0.0.into(), 1.0, seen.irradiance * if sky.is_plain() { PLAIN_SKY } else { 1.0 })
        }
    }
}

/// Bright lights get more samples, and none is starved, since it may be the one that counts
/// elsewhere.
fn importance(estimates: &[LightEstimate], plain_sky: bool) -> Vec<f64> {
    let floor =
        estimates.iter().map(|seen| seen.irradiance).sum::<f64>() / estimates.len() as f64 / 4.0;
    let weight = |seen: &LightEstimate| {
        seen.irradiance.max(floor)
            * if plain_sky && seen.kind == EmitterKind::Environment { PLAIN_SKY } else { 1.0 }
    };
    estimates.iter().map(weight).collect()
}

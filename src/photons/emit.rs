//! Starting photons from every kind of light.

use crate::math::Vector;
use crate::sampling::{Aim, Choices, Draw, Menu, Sampler, Target, warp};
use crate::simd::{Float, Int, Lanes, Mask, One, Record, kernel};
use crate::wavefront::{History, Leg, Path};
use crate::world::{Source, SourceKind, World};

/// A photon starts this share of its coordinates off its light.
const LIFT: f32 = 1.0 / (1 << 20) as f32;

pub struct Emitter {
    aim: Aim,
    lights: Choices,
    /// About the power of all photons together.
    pub power: f32,
    pub may_be_immersed: bool,
}

impl Emitter {
    /// At least one light `shines`, and there is a target.
    pub fn new(world: &World, targets: &[Target], shines: impl Fn(usize) -> bool) -> Self {
        let glimpses = world.lights.glimpses.iter().enumerate();
        let irradiance: f64 = glimpses
            .clone()
            .filter(|(light, _)| shines(*light))
            .map(|(_, seen)| seen.irradiance)
            .sum();
        // A light that is dim in the middle of the scene may be bright at some lens.
        let floor = irradiance / world.lights.count() as f64 / 8.0;
        let weights: Vec<f64> = glimpses
            .clone()
            .map(|(light, seen)| if shines(light) { seen.irradiance.max(floor) } else { 0.0 })
            .collect();
        let mut lights = Choices::default();
        lights.add::<One>(&weights);
        Self {
            aim: Aim::new(targets),
            lights,
            power: (irradiance * std::f64::consts::PI * targets[0].radius.powi(2)) as f32,
            may_be_immersed: world
                .lights
                .glimpses
                .iter()
                .any(|seen| world.may_be_immersed(seen.bounds)),
        }
    }

    /// A photon in each lane, whose `slot` is its light. Were it the only one, its power would be
    /// its throughput times its scale.
    pub fn emit<L: Lanes>(&self, world: &World, sampler: Sampler<L>) -> (Mask<L>, Path<L>) {
        kernel!(L, {
            let first = Int::splat(0);
            let all = Menu { first, count: (world.lights.count() as u32).into() };
            let picked = self.lights.pick(all, sampler.number(first, Draw::Light));
            let source = world.lights.source(picked.index);
            let (on_light, heading) =
                (sampler.pair(first, Draw::Origin), sampler.pair(first, Draw::Heading));
            let target = sampler.number(first, Draw::Target);

            let (is_point, is_surface) =
                (source.is(SourceKind::Point), source.is(SourceKind::Surface));
            let (mut origin, mut normal) = (source.place, Vector::zeroed());
            if is_surface.any() {
                let primitive = source.first_primitive
                    + world.lights.pieces.pick(source.pieces, picked.rest).index;
                let point;
                (point, normal) = anywhere_on(world, primitive, on_light);
                origin = is_surface.select(
                    normal.mul_add(point.abs().largest().max(source.area.sqrt()) * LIFT, point),
                    origin,
                );
            }
            let direction = self.aim.direction(origin, target, heading);
            let spread = is_surface.select(source.area * direction.dot(normal), 1.0.into());
            let mut power =
                source.radiance * (spread / self.aim.density_of_direction(origin, direction));
            let mut leg = Leg::new(origin, direction);

            let is_distant = !(is_point | is_surface);
            if is_distant.any() {
                let (from_afar, brought) =
                    self.emit_distant(world, &source, [on_light, heading], target);
                (leg, power) =
                    (is_distant.select(from_afar, leg), is_distant.select(brought, power));
            }
            let (strongest, path) = (power.largest(), Path::new(leg, sampler, picked.index));
            let history = History::ANCHORED.into();
            let photon = Path {
                throughput: power / strongest,
                scale: strongest / picked.probability,
                history,
                ..path
            };
            (strongest.gt(0.0) & strongest.is_finite(), photon)
        })
    }

    /// The ray has its origin at its target, where it is precise, and starts infinitely far back.
    fn emit_distant<L: Lanes>(
        &self,
        world: &World,
        source: &Source<L>,
        [on_light, across]: [[Float<L>; 2]; 2],
        target: Float<L>,
    ) -> (Leg<L>, Vector<L>) {
        kernel!(L, {
            let (toward, radiance, density) = world.toward_distant(source, on_light);
            let point = self.aim.line(toward, target, across);
            let leg = Leg { near: f32::NEG_INFINITY.into(), ..Leg::new(point, -toward) };
            (leg, radiance / (density * self.aim.density_of_line(point, toward)))
        })
    }
}

/// A point that is uniform over a primitive, and the normal there.
#[inline(always)]
fn anywhere_on<L: Lanes>(
    world: &World,
    primitive: Int<L>,
    square: [Float<L>; 2],
) -> (Vector<L>, Vector<L>) {
    let is_triangle = world.primitives.is_triangle(primitive);
    let mut normal = warp::cone(square, 2.0.into());
    let mut point = normal;
    if !world.primitives.spheres.is_empty() {
        let ball = world.primitives.balls(primitive);
        point = normal.mul_add(ball.radius, ball.centre);
    }
    if is_triangle.any() && !world.primitives.triangles.is_empty() {
        let facet = world.primitives.facets(primitive);
        point = is_triangle.select(facet.point(warp::triangle(square)), point);
        normal = is_triangle.select(facet.normal().normalized(), normal);
    }
    (point, normal)
}

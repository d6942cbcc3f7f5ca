//! Starting photons from every kind of light.

use super::{History, tracer::PhotonState};
use crate::accel::PrimitiveId;
use crate::math::Vector;
use crate::sampling::{Aim, Dimension, DistributionId, Distributions, Sampler, Target, warp};
use crate::simd::{Float, Int, Lanes, Mask, One, Record, kernel};
use crate::wavefront::{Path, RaySegment};
use crate::world::{Emitter, EmitterKind, World};

/// A photon starts this share of its coordinates off its light.
const LIFT: f32 = 1.0 / (1 << 20) as f32;

pub struct PhotonEmitter {
    aim: Aim,
    lights: Distributions,
    /// About the power of all photons together.
    pub power: f32,
    pub may_be_immersed: bool,
}

impl PhotonEmitter {
    /// At least one light `shines`, and there is a target.
    pub fn new(world: &World, targets: &[Target], shines: impl Fn(usize) -> bool) -> Self {
        let estimates = world.lights.estimates.iter().enumerate();
        let irradiance: f64 = estimates
            .clone()
            .filter(|(light, _)| shines(*light))
            .map(|(_, seen)| seen.irradiance)
            .sum();
        // A light that is dim in the middle of the scene may be bright at some lens.
        let floor = irradiance / world.lights.count() as f64 / 8.0;
        let weights: Vec<f64> = estimates
            .clone()
            .map(|(light, seen)| if shines(light) { seen.irradiance.max(floor) } else { 0.0 })
            .collect();
        let mut lights = Distributions::default();
        lights.add::<One>(&weights);
        Self {
            aim: Aim::new(targets),
            lights,
            power: (irradiance * std::f64::consts::PI * targets[0].radius.powi(2)) as f32,
            may_be_immersed: world
                .lights
                .estimates
                .iter()
                .any(|seen| world.may_be_immersed(seen.bounds)),
        }
    }

    /// A photon in each lane, were it the only one.
    pub fn emit<L: Lanes>(
        &self,
        world: &World,
        sampler: Sampler<L>,
        by_photons: &[u32],
    ) -> (Mask<L>, Path<L, PhotonState<L>>) {
        kernel!(L, {
            let first = Int::splat(0);
            let all = DistributionId { first, count: (world.lights.count() as u32).into() };
            let picked = self.lights.pick(all, sampler.number(first, Dimension::Light));
            let emitter = world.lights.emitter(picked.index);
            let (on_light, heading) =
                (sampler.pair(first, Dimension::Origin), sampler.pair(first, Dimension::Heading));
            let target = sampler.number(first, Dimension::Target);

            let (is_point, is_surface) =
                (emitter.is(EmitterKind::Point), emitter.is(EmitterKind::Surface));
            let (mut origin, mut normal) = (emitter.place, Vector::zeroed());
            if is_surface.any() {
                let primitive = world.lights.pick_primitive(&emitter, picked.rest);
                let point;
                (point, normal) = anywhere_on(world, primitive, on_light);
                origin = is_surface.select(
                    normal.mul_add(point.abs().largest().max(emitter.area.sqrt()) * LIFT, point),
                    origin,
                );
            }
            let direction = self.aim.direction(origin, target, heading);
            let spread = is_surface.select(emitter.area * direction.dot(normal), 1.0.into());
            let mut power = emitter.radiance * (spread / self.aim.direction_pdf(origin, direction));
            let mut ray = RaySegment::new(origin, direction);

            let is_distant = !(is_point | is_surface);
            if is_distant.any() {
                let (from_afar, brought) =
                    self.emit_distant(world, &emitter, [on_light, heading], target);
                (ray, power) =
                    (is_distant.select(from_afar, ray), is_distant.select(brought, power));
            }
            let strongest = power.largest();
            let history = History::emitted(picked.index.look_up(by_photons));
            let state =
                PhotonState { power: strongest / picked.probability, number: first, history };
            let photon = Path { throughput: power / strongest, ..Path::new(ray, sampler, state) };
            (strongest.gt(0.0) & strongest.is_finite(), photon)
        })
    }

    /// The ray has its origin at its target, where it is precise, and starts infinitely far back.
    fn emit_distant<L: Lanes>(
        &self,
        world: &World,
        emitter: &Emitter<L>,
        [on_light, across]: [[Float<L>; 2]; 2],
        target: Float<L>,
    ) -> (RaySegment<L>, Vector<L>) {
        kernel!(L, {
            let (toward, radiance, pdf) = world.toward_distant(emitter, on_light);
            let point = self.aim.line(toward, target, across);
            let ray =
                RaySegment { near: f32::NEG_INFINITY.into(), ..RaySegment::new(point, -toward) };
            (ray, radiance / (pdf * self.aim.line_pdf(point, toward)))
        })
    }
}

/// A point that is uniform over a primitive, and the normal there.
#[inline(always)]
fn anywhere_on<L: Lanes>(
    world: &World,
    primitive: PrimitiveId<L>,
    square: [Float<L>; 2],
) -> (Vector<L>, Vector<L>) {
    let is_triangle = world.primitives.is_triangle(primitive);
    let mut normal = warp::cone(square, 2.0.into());
    let mut point = normal;
    if !world.primitives.spheres.is_empty() {
        let sphere = world.primitives.sphere(primitive);
        point = normal.mul_add(sphere.radius, sphere.centre);
    }
    if is_triangle.any() && !world.primitives.triangles.is_empty() {
        let triangle = world.primitives.triangle(primitive);
        point = is_triangle.select(triangle.point(warp::triangle(square)), point);
        normal = is_triangle.select(triangle.normal().normalized(), normal);
    }
    (point, normal)
}

//! Emitting photons from every kind of light, aimed by a learned guide, and the density of that.

use crate::accel::PrimitiveId;
use crate::math::{Rgb, Vector};
use crate::sampling::{Aim, AimedAt, AimedRay, Dimension, Sampler, Target, warp};
use crate::simd::{Float, Int, Lanes, Mask, One, Record, kernel, record};
use crate::wavefront::RaySegment;
use crate::world::{Emitter, EmitterKind, World};
use serde::{Deserialize, Serialize};

/// A photon starts this share of its coordinates off its light.
const LIFT: f32 = 1.0 / (1 << 20) as f32;
/// The share of a light's photons that ignore what was learned for it, so that no way is shut.
pub const DEFENSIVE: f32 = 0.1;

/// Where photons are emitted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EmissionGuide {
    /// For each light, the running sum of the probabilities of the lights up to it.
    pub(super) cdf: Vec<f32>,
    /// For each light, the targets that were learned for it, which may be none.
    pub(super) learned: Vec<Aim>,
    /// Targets for all lights, the widest of which hold everything.
    pub(super) defensive: Aim,
}

record! {
    /// A ray that leaves a light.
    pub struct LightRay<L> {
        pub light: Int<L>,
        /// On the light, or anywhere on the ray if the light is distant.
        pub point: Vector<L>,
        pub direction: Vector<L>,
        /// Where it leaves an area light.
        pub primitive: PrimitiveId<L>,
        pub normal: Vector<L>,
    }
}

/// A new photon.
pub struct Emitted<L: Lanes> {
    pub light_ray: LightRay<L>,
    pub ray: RaySegment<L>,
    /// Its power if it were the only photon.
    pub power: Rgb<L>,
    /// As [`EmissionGuide::density`] gives it.
    pub density: Float<L>,
    /// The inverse of the density with which the light's own position or direction was drawn: its
    /// projected area, or its solid angle if it is distant. It is 0 for a delta light.
    pub extent: Float<L>,
}

impl<L: Lanes> LightRay<L> {
    #[inline(always)]
    pub fn aimed(&self, world: &World) -> AimedRay<L> {
        let is_distant = self.light.lt(world.lights.distant as u32);
        AimedRay { point: self.point, direction: self.direction, is_distant }
    }

    /// As [`Emitted::extent`]. `direction_pdf` is that of a distant light's direction, or 0 for a
    /// delta.
    #[inline(always)]
    pub fn extent(&self, world: &World, direction_pdf: Float<L>) -> Float<L> {
        let projected =
            world.lights.emitter(self.light).area * self.direction.dot(self.normal).abs();
        let solid_angle = direction_pdf.gt(0.0).select(1.0 / direction_pdf, 0.0.into());
        self.aimed(world).is_distant.select(solid_angle, projected.max(0.0))
    }
}

impl EmissionGuide {
    /// A guide that has learned nothing yet.
    pub fn new(lights: usize, defensive: Aim) -> Self {
        let cdf = (1..=lights).map(|light| light as f32 / lights as f32).collect();
        Self { cdf, learned: vec![Aim::default(); lights], defensive }
    }

    /// The guide with the photons of each spot sent down its cone, which other targets could all
    /// miss.
    #[must_use]
    pub fn along_spots(mut self, world: &World) -> Self {
        let Some(&Target { centre, radius, .. }) = self.defensive.targets().first() else {
            return self;
        };
        for (light, aim) in self.learned.iter_mut().enumerate() {
            let place = world.lights.emitter(Int::<One>::splat(light as u32)).place;
            let distance = (place - centre).length().get() + radius;
            if let Some(cone) = world.lights.spots.target(light, place, distance) {
                // A wide cone may light little that is seen, so the other targets keep half.
                *aim = Aim::new(self.defensive.targets().iter().copied().chain([cone]));
            }
        }
        self
    }

    /// The running sum before a light, and its own probability.
    pub(super) fn interval(&self, light: usize) -> (f32, f32) {
        let before = light.checked_sub(1).map_or(0.0, |previous| self.cdf[previous]);
        (before, self.cdf[light] - before)
    }

    /// Whether it was made for this many lights, and can be sampled.
    pub(super) fn suits(&self, lights: usize) -> bool {
        self.cdf.len() == lights
            && self.learned.len() == lights
            && !self.defensive.targets().is_empty()
    }

    fn defensive_share(&self, light: usize) -> f32 {
        if self.learned[light].targets().is_empty() { 1.0 } else { DEFENSIVE }
    }

    /// A photon in each lane. One number picks its light, its target and its distance from that
    /// target's middle, so the photons of each target are stratified.
    pub fn emit<L: Lanes>(&self, world: &World, sampler: Sampler<L>) -> Emitted<L> {
        kernel!(L, {
            let first = Int::splat(0);
            let [number, around] = sampler.pair(first, Dimension::Heading);
            let (light, target) = self.pick(number);
            let (emitter, on_light) =
                (world.lights.emitter(light), sampler.pair(first, Dimension::Origin));

            let mut ray = LightRay { light, point: emitter.place, ..LightRay::zeroed() };
            let (is_surface, mut radiance) = (emitter.is(EmitterKind::Surface), emitter.radiance);
            if is_surface.any() {
                ray.primitive = world
                    .lights
                    .pick_primitive(&emitter, sampler.number(first, Dimension::Light))
                    .0;
                let (point, normal) = point_facing(world, ray.primitive, on_light, &target);
                let lift = point.abs().largest().max(emitter.area.sqrt()) * LIFT;
                ray.point = is_surface.select(normal.mul_add(lift, point), ray.point);
                ray.normal = is_surface.select(normal, ray.normal);
                let picture = world.emission_at(ray.primitive, (point, normal), on_light);
                radiance = is_surface.select(radiance * picture, radiance);
            }
            let spots = &world.lights.spots;
            if !spots.is_empty() {
                ray.point = ray.point + spots.offset(light, on_light);
            }
            ray.direction = target.direction(ray.point, around);
            if !spots.is_empty() {
                radiance = radiance * spots.falloff(light, ray.direction);
            }
            let cos = ray.direction.dot(ray.normal).max(0.0);
            radiance = is_surface.select(radiance * (emitter.area * cos), radiance);

            let (is_distant, mut direction_pdf) = (ray.aimed(world).is_distant, Float::splat(0.0));
            if is_distant.any() {
                let (toward, arriving, pdf) = world.toward_distant(&emitter, on_light);
                ray.point = is_distant.select(target.line(toward, around), ray.point);
                ray.direction = is_distant.select(-toward, ray.direction);
                radiance = is_distant.select(arriving / pdf, radiance);
                direction_pdf = is_delta_sun(&emitter).select(direction_pdf, pdf);
            }
            // A distant light's ray has its origin at its target, where it is precise.
            let near = is_distant.select(f32::NEG_INFINITY.into(), 0.0.into());
            let density = self.density(world, &ray, Mask::splat(true));
            Emitted {
                light_ray: ray,
                ray: RaySegment { near, ..RaySegment::new(ray.point, ray.direction) },
                power: radiance / density,
                density,
                extent: ray.extent(world, direction_pdf),
            }
        })
    }

    #[inline(always)]
    fn pick<L: Lanes>(&self, number: Float<L>) -> (Int<L>, AimedAt<L>) {
        let mut lights = [0; crate::simd::MAX_WIDTH];
        for (light, number) in lights.iter_mut().zip(&number.to_array()[..L::WIDTH]) {
            *light = self.cdf.partition_point(|sum| sum <= number).min(self.cdf.len() - 1) as u32;
        }
        let (lights, mut left) = (Int::load(&lights), Mask::splat(true));
        let mut picked = AimedAt { centre: 0.0.into(), radius: 0.0.into(), rest: number };
        while let Some((light, lanes)) = take_next_light(lights, &mut left) {
            let ((before, probability), share) =
                (self.interval(light), self.defensive_share(light));
            let number = (number - before) * (1.0 / probability);
            for (aim, lanes, number) in [
                (&self.defensive, lanes & number.lt(share), number * (1.0 / share)),
                (
                    &self.learned[light],
                    lanes & !number.lt(share),
                    (number - share) * (1.0 / (1.0 - share)),
                ),
            ] {
                if lanes.any() {
                    let AimedAt { centre, radius, rest } = aim.pick(number);
                    picked = AimedAt {
                        centre: lanes.select(centre, picked.centre),
                        radius: lanes.select(radius, picked.radius),
                        rest: lanes.select(rest, picked.rest),
                    };
                }
            }
        }
        (lights, picked)
    }

    /// The probability of a ray's light, times the pdf with which it is aimed.
    pub fn density<L: Lanes>(&self, world: &World, ray: &LightRay<L>, live: Mask<L>) -> Float<L> {
        kernel!(L, {
            let (aimed, mut left) = (ray.aimed(world), live);
            let from_sphere = live
                & world.lights.emitter(ray.light).is(EmitterKind::Surface)
                & !world.primitives.is_triangle(ray.primitive);
            let sphere = from_sphere.any().then_some((world, ray, from_sphere));
            let (defensive, mut density) =
                (mixture_pdf(&self.defensive, &aimed, sphere), Float::splat(0.0));
            while let Some((light, lanes)) = take_next_light(ray.light, &mut left) {
                let learned = mixture_pdf(&self.learned[light], &aimed, sphere);
                let pdf = (defensive - learned).mul_add(self.defensive_share(light), learned);
                density = lanes.select(pdf * self.interval(light).1, density);
            }
            density
        })
    }
}

/// The light of the first lane that is `left`, and all the lanes that have it.
#[inline(always)]
fn take_next_light<L: Lanes>(lights: Int<L>, left: &mut Mask<L>) -> Option<(usize, Mask<L>)> {
    let light = lights.to_array()[left.lanes().next()?];
    let lanes = *left & lights.eq(light);
    *left = *left & !lanes;
    Some((light as usize, lanes))
}

#[inline(always)]
fn is_delta_sun<L: Lanes>(emitter: &Emitter<L>) -> Mask<L> {
    emitter.is(EmitterKind::Sun) & emitter.depth.eq(0.0)
}

/// A spherical light emits from the half that faces the target, at twice the density, unless the
/// two overlap.
#[inline(always)]
fn mixture_pdf<L: Lanes>(
    aim: &Aim,
    aimed: &AimedRay<L>,
    from_sphere: Option<(&World, &LightRay<L>, Mask<L>)>,
) -> Float<L> {
    let Some((world, ray, lanes)) = from_sphere else { return aim.pdf(aimed) };
    let (sphere, mut sum) = (world.primitives.sphere(ray.primitive), Float::splat(0.0));
    for target @ Target { centre, radius, weight } in aim.targets() {
        let toward = Vector::from(*centre) - sphere.centre;
        let one_sided = lanes & toward.length_squared().gt((sphere.radius + *radius).squared());
        let sides = toward.dot(ray.normal).gt(0.0).select(Float::splat(2.0), 0.0.into());
        sum = (target.pdf(aimed) * one_sided.select(sides, 1.0.into())).mul_add(*weight, sum);
    }
    sum
}

/// A point on a primitive and the normal there: uniform, but for the rule of [`mixture_pdf`].
#[inline(always)]
fn point_facing<L: Lanes>(
    world: &World,
    primitive: PrimitiveId<L>,
    square: [Float<L>; 2],
    target: &AimedAt<L>,
) -> (Vector<L>, Vector<L>) {
    let is_triangle = world.primitives.is_triangle(primitive);
    let mut normal = warp::cone(square, 2.0.into());
    let mut point = normal;
    if !world.primitives.spheres.is_empty() {
        let sphere = world.primitives.sphere(primitive);
        let toward = target.centre - sphere.centre;
        let one_sided = toward.length_squared().gt((sphere.radius + target.radius).squared());
        normal = one_sided.select(normal.times_sign(toward.dot(normal)), normal);
        point = normal.mul_add(sphere.radius, sphere.centre);
    }
    if is_triangle.any() && !world.primitives.triangles.is_empty() {
        let triangle = world.primitives.triangle(primitive);
        point = is_triangle.select(triangle.point(warp::triangle(square)), point);
        normal = is_triangle.select(triangle.normal().normalized(), normal);
    }
    (point, normal)
}

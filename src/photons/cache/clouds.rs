//! Which spheres the cache serves: those that are one of many, or too small to see.

use crate::accel::PrimitiveId;
use crate::geometry::Sphere;
use crate::math::Vector;
use crate::simd::{Float, Lanes, Mask, One};
use crate::world::{World, WorldObject};

/// An object is a cloud if it has this many spheres of about one size.
const FEWEST_SPHERES: usize = 32;
/// A sphere up to this many pixels in radius shows no detail, and casts no visible caustic.
const SMALL: f32 = 2.0;

/// The width of a pixel at a distance from the camera: `width + spread * distance`.
#[derive(Clone, Copy)]
pub struct PixelFootprint {
    pub camera: [f32; 3],
    pub width: f32,
    pub spread: f32,
}

impl PixelFootprint {
    #[inline(always)]
    pub fn at<L: Lanes>(&self, point: Vector<L>) -> Float<L> {
        (point - self.camera).length().mul_add(self.spread, self.width)
    }

    #[inline(always)]
    pub fn is_small<L: Lanes>(&self, centre: Vector<L>, radius: Float<L>) -> Mask<L> {
        radius.lt(self.at(centre) * SMALL)
    }
}

pub struct Clouds {
    pub(super) pixel: PixelFootprint,
    /// For each object, the bits of the largest radius that counts as part of a cloud.
    largest: Vec<u32>,
    /// Some of the spheres that are served, evenly chosen.
    pub(super) sample: Vec<Sphere>,
}

impl Clouds {
    /// `None` if no sphere is served.
    pub fn find(world: &World, pixel: PixelFootprint) -> Option<Self> {
        let largest = world.objects.iter().map(|object| largest_in_cloud(world, object).to_bits());
        let mut clouds = Self { pixel, largest: largest.collect(), sample: Vec::new() };
        for object in world.objects.iter().filter(|object| object.is_dielectric) {
            let step =
                world.primitives.spheres.len().div_ceil(1 << 15).min(object.numbers.len() / 16);
            let spheres = object.numbers.clone().zip(world.spheres_of(object)).step_by(step.max(1));
            let served = spheres.filter(|&(number, _)| clouds.serves_one(world, number));
            let served: Vec<Sphere> = served.map(|(_, sphere)| *sphere).collect();
            clouds.sample.extend(served);
        }
        (!clouds.sample.is_empty()).then_some(clouds)
    }

    /// Whether it serves a dielectric's primitive. The world must have a sphere.
    #[inline(always)]
    pub fn serves<L: Lanes>(&self, world: &World, primitive: PrimitiveId<L>) -> Mask<L> {
        let sphere = world.primitives.sphere(primitive);
        let largest = world.primitives.tag(primitive).object().look_up(&self.largest).as_float();
        !world.primitives.is_triangle(primitive)
            & largest.ge(0.0)
            & (sphere.radius.le(largest) | self.pixel.is_small(sphere.centre, sphere.radius))
    }

    pub(super) fn serves_one(&self, world: &World, number: u32) -> bool {
        self.serves::<One>(world, PrimitiveId::new(number.into())).any()
    }
}

/// The largest radius that counts as part of an object's cloud, or 0 if it has few spheres. A
/// negative value bars even small spheres: those of no dielectric, and a few rough ones, for which
/// the cache has no glints and would only cut their caustics short.
fn largest_in_cloud(world: &World, object: &WorldObject) -> f32 {
    let spheres = world.spheres_of(object);
    if !object.is_dielectric || spheres.len() < FEWEST_SPHERES {
        return if object.is_dielectric && object.is_polished { 0.0 } else { -1.0 };
    }
    let mut radii: Vec<f32> = spheres.iter().map(|sphere| sphere.radius).collect();
    4.0 * *radii.select_nth_unstable_by(FEWEST_SPHERES - 1, |a, b| b.total_cmp(a)).1
}

//! What in a world is worth aiming photons at.

use super::partition::FOCUSING_ALPHA;
use crate::geometry::Sphere;
use crate::math::{Bounds, double};
use crate::optics::MaterialKind;
use crate::sampling::Target;
use crate::world::{Shading, World, WorldObject};
use ultraviolet::DVec3;

/// Each photon's pdf sums over the targets, so there are few.
const MOST_TARGETS: usize = 8;
/// Fewer bubbles than this are seen one by one, and are left to the camera's paths.
const FEWEST_BUBBLES: usize = 100;

/// An object whose spheres are many enough for a table.
pub struct Cloud {
    pub object: usize,
    pub count: usize,
    /// A sphere around the bulk of it.
    pub core: Target,
}

fn roughness(world: &World, object: &WorldObject) -> Option<f32> {
    match world.materials[object.material].kind {
        MaterialKind::Dielectric(dielectric) => Some(dielectric.roughness),
        MaterialKind::Metal { roughness, .. } => Some(roughness),
        _ => None,
    }
}

/// Spheres around all that can focus light.
pub fn lenses(world: &World) -> Vec<Target> {
    let focuses = |object: &&WorldObject| {
        object.host.is_none()
            && roughness(world, object).is_some_and(|alpha| alpha <= FOCUSING_ALPHA)
    };
    let around = |bounds: Bounds| Target {
        centre: bounds.centre(),
        radius: bounds.size().mag() / 2.0,
        weight: 0.0,
    };
    let spheres =
        world.objects.iter().filter(focuses).map(|object| match world.spheres_of(object) {
            [sphere] => {
                Target { radius: f64::from(sphere.radius) * 1.001, ..around(object.bounds) }
            }
            _ => around(object.bounds),
        });
    merged(spheres.collect())
}

/// The box around the surfaces that photons can light.
pub fn receivers(world: &World) -> Bounds {
    let receives =
        |object: &&WorldObject| Shading::of(&world.materials[object.material]).has_opaque_base();
    world
        .objects
        .iter()
        .filter(receives)
        .map(|object| object.bounds)
        .fold(Bounds::EMPTY, Bounds::join)
}

pub fn clouds(world: &World) -> Vec<Cloud> {
    // Very rough glass does not scatter quite alike in both directions, so it would skew a table.
    if world
        .objects
        .iter()
        .any(|object| object.is_dielectric && roughness(world, object) > Some(FOCUSING_ALPHA))
    {
        return Vec::new();
    }
    let cloud = |(object, spheres): (usize, &[Sphere])| {
        let sample: Vec<DVec3> = spheres
            .iter()
            .step_by(spheres.len().div_ceil(1000))
            .map(|s| double(s.centre))
            .collect();
        let centre =
            sample.iter().fold(DVec3::zero(), |sum, &point| sum + point) / sample.len() as f64;
        let spread = sample.iter().map(|&point| (point - centre).mag_sq()).sum::<f64>()
            / sample.len() as f64;
        let radius = 1.3 * spread.sqrt() + f64::from(spheres[0].radius);
        Cloud { object, count: spheres.len(), core: Target { centre, radius, weight: 0.0 } }
    };
    let polished = world.objects.iter().enumerate().filter(|(_, object)| object.is_polished);
    let spheres = polished.map(|(index, object)| (index, world.spheres_of(object)));
    spheres.filter(|(_, spheres)| spheres.len() >= FEWEST_BUBBLES).map(cloud).collect()
}

/// The least sphere around two.
pub fn around_both(a: Target, b: Target) -> Target {
    let (large, small) = if a.radius < b.radius { (b, a) } else { (a, b) };
    let apart = (small.centre - large.centre).mag();
    let growth = (apart + small.radius - large.radius) / 2.0;
    if growth <= 0.0 {
        return large;
    }
    Target {
        centre: large.centre + (small.centre - large.centre) * (growth / apart),
        radius: large.radius + growth,
        ..large
    }
}

/// Joins spheres that cost little more together than apart, and as many more as the limit needs.
pub fn merged(mut spheres: Vec<Target>) -> Vec<Target> {
    spheres.sort_by(|a, b| b.radius.total_cmp(&a.radius));
    let mut kept: Vec<Target> = Vec::new();
    for sphere in spheres {
        let added_area =
            |other: &Target| around_both(*other, sphere).radius.powi(2) - other.radius.powi(2);
        let cheapest =
            (0..kept.len()).min_by(|&a, &b| added_area(&kept[a]).total_cmp(&added_area(&kept[b])));
        // A small lens beside a huge one keeps a share of its own.
        let is_alike = |other: &Target| {
            sphere.radius * 8.0 > other.radius && added_area(other) < sphere.radius.powi(2)
        };
        match cheapest.filter(|&at| kept.len() == MOST_TARGETS || is_alike(&kept[at])) {
            Some(at) => kept[at] = around_both(kept[at], sphere),
            None => kept.push(sphere),
        }
    }
    kept
}

/// The spheres with weights that sum to `share`, the larger getting more.
pub fn sharing(spheres: &[Target], share: f64) -> impl Iterator<Item = Target> {
    let total: f64 = spheres.iter().map(|sphere| sphere.radius).sum();
    spheres.iter().map(move |&sphere| Target { weight: share * sphere.radius / total, ..sphere })
}

/// Ever larger spheres around `inner`, up to the first that reaches `outer`, with weights that halve.
pub fn rings(inner: Target, outer: f64, share: f64) -> impl Iterator<Item = Target> {
    let next = move |ring: &Target| {
        (ring.radius < outer).then_some(Target {
            radius: ring.radius * 4.0,
            weight: ring.weight / 2.0,
            ..*ring
        })
    };
    std::iter::successors(Some(Target { weight: share, ..inner }), next).skip(1).take(MOST_TARGETS)
}

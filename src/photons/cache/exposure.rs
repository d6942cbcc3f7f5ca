//! How much of the surface of overlapping spheres is left, since each hides part of the other.

use super::cells::CellContents;
use crate::math::{Vector, double};
use crate::sampling::{Dimension, Sampler, warp};
use crate::simd::One;
use crate::world::{Primitive, World};

/// The points that are tested in each cell.
const PROBES: usize = 256;

/// For each direction, the share of a cell's area that is surface and faces that way.
pub(super) fn exposed_shares(
    world: &World,
    contents: &CellContents,
    directions: &[Vector<One>],
) -> Vec<f32> {
    if contents.touching.is_empty() {
        return vec![1.0; directions.len()];
    }
    let probe = |index: usize| {
        let number = contents.touching[index * contents.touching.len() / PROBES];
        let Primitive::Sphere(sphere) = world.primitives.get(number) else { return None };
        let sampler = Sampler::<One>::new(0, 0.into(), (index as u32).into());
        let normal = warp::cone(sampler.pair(0.into(), Dimension::Origin), 2.0.into());
        let point = normal.mul_add(sphere.radius, sphere.centre.into()).lane(0);
        Some((normal * sphere.radius.powi(2), is_hidden(world, number, point)))
    };
    let probes: Vec<_> = (0..PROBES).filter_map(probe).collect();
    let share = |direction: &Vector<One>| {
        let (mut all, mut hidden) = (0.0, 0.0);
        for (area, is_hidden) in &probes {
            let facing = area.dot(*direction).max(0.0).get();
            (all, hidden) = (all + facing, hidden + if *is_hidden { facing } else { 0.0 });
        }
        let touching = (contents.touching_area / contents.area) as f32;
        (1.0 - touching * hidden / all).max(1.0 / 16.0)
    };
    directions.iter().map(share).collect()
}

/// Whether a point of one sphere's surface lies inside another that wins there.
fn is_hidden(world: &World, own: u32, point: [f32; 3]) -> bool {
    let precedence =
        |number| world.surface(world.primitives.tag_of(number).object()).precedence.get();
    let mut hidden = false;
    world.bvh.near([point; 2], |number| {
        if let Primitive::Sphere(other) = world.primitives.get(number) {
            let is_inside = (double(other.centre) - double(point)).mag() < f64::from(other.radius);
            hidden |= number != own && is_inside && precedence(number) <= precedence(own);
        }
    });
    hidden
}

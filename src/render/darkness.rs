//! Why an image came out black, where a few rays can tell.

use super::{Options, ThinLens};
use crate::accel::Ray;
use crate::math::double;
use crate::sampling::{Dimension, Sampler, warp};
use crate::simd::{Float, One};
use crate::world::{Primitive, Shading, World, WorldObject};
use std::collections::BTreeSet;
use ultraviolet::DVec3;

const RAYS: u32 = 256;

/// The likely cause of a black image, and its cure.
pub fn why_black(world: &World, options: &Options) -> Option<String> {
    let lens = ThinLens::new(world, options.camera, options.size);
    let squares = (0..RAYS).map(|index| {
        Sampler::<One>::new(0, 0.into(), index.into()).pair(0.into(), Dimension::Origin)
    });
    let through = |[x, y]: [Float<One>; 2]| {
        let ray =
            lens.through([x * options.size[0] as f32, y * options.size[1] as f32], 0.0.into());
        Ray::new(ray.origin.lane(0), ray.direction.lane(0))
    };
    let eye = through([0.5.into(); 2]).origin;
    let walls_along = |square| {
        let ray = Ray::new(eye, warp::cone(square, 2.0.into()).lane(0));
        opaque_hits(world, ray).map(|(object, _)| &*object.name).collect::<BTreeSet<&str>>()
    };
    let all_around = squares.clone().map(walls_along).reduce(|all, more| &all & &more);
    let seen: Vec<DVec3> = squares
        .filter_map(|square| opaque_hits(world, through(square)).next())
        .map(|hit| hit.1)
        .collect();

    let is_lamp = |object: &&WorldObject| world.materials[object.material].radiance().is_some();
    let lamps: Vec<&WorldObject> = world.objects.iter().filter(is_lamp).collect();
    if let Some(wall) = all_around.as_ref().and_then(BTreeSet::first) {
        Some(format!(
            "the camera is inside `{wall}`, and no light reaches it there. \
             Move the camera out, or put a light in"
        ))
    } else if world.lights.count() == 0 {
        let cure = "Add `radiance = 1` under [environment], a light or an emissive object";
        Some(format!("nothing gives light. {cure}"))
    } else if world.lights.count() <= lamps.len()
        && !lamps.iter().any(|lamp| faces_any(world, lamp, &seen, eye))
    {
        Some(format!(
            "an emissive surface shines from its front alone, and `{}` faces away from all that \
             is in view. Turn it with `look_at` or `rotate`, or flip its normals",
            lamps[0].name
        ))
    } else {
        None
    }
}

/// The objects along a ray that light cannot pass, each with the point where it is met.
fn opaque_hits(world: &World, ray: Ray) -> impl Iterator<Item = (&WorldObject, DVec3)> {
    world.bvh.crossings(ray).filter_map(move |hit| {
        let object =
            &world.objects[world.primitives.tag_of(hit.primitive()?).object().get() as usize];
        let is_clear =
            object.is_dielectric || Shading::of(&world.materials[object.material]) == Shading::Thin;
        (!is_clear)
            .then(|| (object, double(ray.origin) + double(ray.direction) * f64::from(hit.distance)))
    })
}

/// Whether the eye or one of the points lies well in front of some part of a lamp.
fn faces_any(world: &World, lamp: &WorldObject, points: &[DVec3], eye: [f32; 3]) -> bool {
    let step = lamp.numbers.len().div_ceil(RAYS as usize).max(1);
    lamp.numbers.clone().step_by(step).any(|number| {
        let Primitive::Triangle(corners) = world.primitives.get(number) else { return true };
        let [a, b, c] = corners.map(double);
        let normal = (b - a).cross(c - a).normalized();
        let is_in_front = |point: &DVec3| (*point - a).dot(normal) > 1e-3 * (*point - a).mag();
        points.iter().any(is_in_front) || (points.is_empty() && is_in_front(&double(eye)))
    })
}

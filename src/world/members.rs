//! The objects of a scene, flattened into numbered primitives.

use super::primitives::{MEMBER_BITS, Primitives};
use crate::accel::{Bvh, HugePages};
use crate::error::{Error, Result};
use crate::geometry::{Mesh, Sphere, SphereList};
use crate::math::{Bounds, single};
use crate::optics::Material;
use crate::scene::{Object, Shape};
use rayon::prelude::*;
use std::ops::Range;
use ultraviolet::DVec3;

/// An object of the scene.
pub struct Member {
    pub name: String,
    pub material: usize,
    pub is_dielectric: bool,
    /// Whether a sphere of it can be crossed in closed form.
    pub is_polished: bool,
    pub host: Option<usize>,
    pub bounds: Bounds,
    /// The numbers of its primitives, which are all of one kind.
    pub numbers: Range<u32>,
    /// For a dielectric mesh, the shell of each triangle.
    pub(super) shells: Vec<u32>,
    /// The volume of its largest shell or sphere.
    pub(super) largest_solid: f64,
}

/// What the analyses of contact and nesting work on.
#[derive(Clone, Copy)]
pub(super) struct Layout<'a> {
    pub members: &'a [Member],
    pub primitives: &'a Primitives,
    pub bvh: &'a Bvh,
}

impl Layout<'_> {
    /// Holds before contacts are found as well as after.
    pub fn member_of(&self, number: u32) -> usize {
        (self.primitives.tags[number as usize] & MEMBER_BITS) as usize
    }

    /// Which shell or sphere of its member a primitive belongs to.
    pub fn solid_of(&self, number: u32) -> u32 {
        let member = &self.members[self.member_of(number)];
        let index = number - member.numbers.start;
        member.shells.get(index as usize).copied().unwrap_or(index)
    }
}

/// Precision matters most at the dielectrics, so they choose the origin if there are any.
pub(super) fn origin(objects: &[Object], materials: &[Material]) -> DVec3 {
    let is_solid = |object: &&Object| materials[object.material].dielectric().is_some();
    let any_solid = objects.iter().any(|object| is_solid(&object));
    let chosen =
        objects.iter().filter(|object| object.host.is_none() && is_solid(object) == any_solid);
    chosen.map(|object| object.shape.bounds()).fold(Bounds::EMPTY, Bounds::join).recentring_origin()
}

pub(super) fn flatten(
    objects: Vec<Object>,
    materials: &[Material],
    origin: DVec3,
) -> Result<(Vec<Member>, Primitives)> {
    if objects.len() > MEMBER_BITS as usize {
        return Err(Error::Invalid(
            "a scene holds at most 8 million objects, copies included".into(),
        ));
    }
    let counts = objects.iter().map(|object| match &object.shape {
        Shape::Mesh { mesh, .. } => (mesh.triangles.len(), 0),
        Shape::Spheres(list) => (0, list.spheres.len()),
    });
    let (triangles, spheres) = counts.fold((0, 0), |all, more| (all.0 + more.0, all.1 + more.1));
    let mut all = Primitives {
        triangles: HugePages::zeroed(triangles),
        spheres: HugePages::zeroed(spheres),
        tags: HugePages::zeroed(triangles + spheres),
    };
    let (mut members, mut next_triangle, mut next_sphere) = (Vec::new(), 0, triangles);
    for Object { name, shape, material, host, .. } in objects {
        let Bounds { min, max } = shape.bounds();
        let bounds = Bounds { min: min - origin, max: max - origin };
        let (numbers, shells, largest_solid) = match shape {
            Shape::Mesh { mesh, shells } => {
                let numbers = take(&mut next_triangle, mesh.triangles.len());
                let places = all.triangles[numbers.clone()].par_iter_mut().enumerate();
                places.for_each(|(at, place)| {
                    *place = mesh.corners(at).map(|corner| single(corner - origin))
                });
                let largest = largest_shell(&mesh, &shells);
                (numbers, shells, largest)
            }
            Shape::Spheres(list) => {
                let numbers = take(&mut next_sphere, list.spheres.len());
                let places = all.spheres[numbers.start - triangles..].par_iter_mut();
                places
                    .zip(&list.spheres)
                    .for_each(|(place, s)| *place = recentred(&list, s, origin));
                let widest = list.spheres.iter().map(|sphere| sphere.radius).fold(0.0, f32::max);
                let volume = f64::from(widest).powi(3) * 4.0 / 3.0 * std::f64::consts::PI;
                (numbers, Vec::new(), volume)
            }
        };
        let dielectric = materials[material].dielectric();
        let is_polished = materials[material].bump.is_none()
            && dielectric
                .is_some_and(|dielectric| dielectric.roughness == 0.0 && dielectric.frost == 0.0);
        members.push(Member {
            name,
            material,
            is_dielectric: dielectric.is_some(),
            is_polished,
            host,
            // Rounding to f32 must not take a surface out of its bounds.
            bounds: bounds.grown(bounds.magnitude() * 1e-5),
            numbers: numbers.start as u32..numbers.end as u32,
            shells,
            largest_solid,
        });
    }

    for (index, Member { numbers, .. }) in (0..).zip(&members) {
        all.tags[numbers.start as usize..numbers.end as usize].fill(index);
    }
    Ok((members, all))
}

/// The next `count` numbers.
fn take(next: &mut usize, count: usize) -> Range<usize> {
    *next += count;
    *next - count..*next
}

fn recentred(list: &SphereList, sphere: &Sphere, origin: DVec3) -> Sphere {
    Sphere { centre: single(list.centre(sphere) - origin), ..*sphere }
}

fn largest_shell(mesh: &Mesh, shells: &[u32]) -> f64 {
    let mut volumes = vec![0.0; shells.iter().max().map_or(0, |&last| last as usize + 1)];
    for (triangle, &shell) in shells.iter().enumerate() {
        let [a, b, c] = mesh.corners(triangle).map(|corner| corner - mesh.corners(0)[0]);
        volumes[shell as usize] += a.dot(b.cross(c)) / 6.0;
    }
    volumes.into_iter().fold(0.0, f64::max)
}

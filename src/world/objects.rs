//! The objects of a world: what is kept of each once its shape has become primitives.

use super::flatten;
use super::primitives::{OBJECT_BITS, Primitives};
use crate::accel::Bvh;
use crate::error::{Error, Result};
use crate::geometry::Mesh;
use crate::math::Bounds;
use crate::optics::Material;
use crate::scene::{Object, Shape};
use std::ops::Range;
use ultraviolet::DVec3;

/// An object of the scene.
pub struct WorldObject {
    pub name: String,
    pub material: usize,
    pub is_dielectric: bool,
    /// Whether a sphere of it can be crossed in closed form.
    pub is_polished: bool,
    pub host: Option<usize>,
    pub is_droplets: bool,
    pub bounds: Bounds,
    /// The numbers of its primitives, which are all of one kind.
    pub numbers: Range<u32>,
    /// For a dielectric mesh, the shell of each triangle.
    pub(super) shells: Vec<u32>,
    /// The volume of its largest shell or sphere.
    pub(super) largest_solid: f64,
}

impl WorldObject {
    /// The middle one of the three sides of its box.
    pub fn width(&self) -> f64 {
        let mut sides: [f64; 3] = self.bounds.size().into();
        sides.sort_by(f64::total_cmp);
        sides[1]
    }
}

/// What the analyses of contact and nesting work on.
#[derive(Clone, Copy)]
pub(super) struct Layout<'a> {
    pub objects: &'a [WorldObject],
    pub primitives: &'a Primitives,
    pub bvh: &'a Bvh,
}

impl Layout<'_> {
    /// The object of a primitive. It does not depend on the contacts.
    pub fn object_of(&self, number: u32) -> usize {
        (self.primitives.tags[number as usize] & OBJECT_BITS) as usize
    }

    /// Which shell or sphere of its object a primitive belongs to. Each triangle of a mesh that is
    /// no dielectric counts as one of its own.
    pub fn solid_of(&self, number: u32) -> u32 {
        let object = &self.objects[self.object_of(number)];
        let index = number - object.numbers.start;
        object.shells.get(index as usize).copied().unwrap_or(index)
    }
}

/// Precision matters most at the dielectrics, so they choose the origin if there are any.
pub(super) fn origin(objects: &[Object], materials: &[Material]) -> DVec3 {
    let is_solid = |object: &&Object| materials[object.material].dielectric().is_some();
    let any_solid = objects.iter().any(|object| is_solid(&object));
    let chosen =
        objects.iter().filter(|object| object.host.is_none() && is_solid(object) == any_solid);
    chosen.map(|object| object.extent()).fold(Bounds::EMPTY, Bounds::join).recentring_origin()
}

pub(super) fn place(
    objects: Vec<Object>,
    materials: &[Material],
    origin: DVec3,
) -> Result<(Vec<WorldObject>, Primitives)> {
    if objects.len() > OBJECT_BITS as usize {
        return Err(Error::Invalid(
            "a scene holds at most 8 million objects, copies included".into(),
        ));
    }
    let split = |Object { name, mut shape, material, host, is_droplets, .. }| {
        let Bounds { min, max } = shape.bounds();
        let bounds = Bounds { min: min - origin, max: max - origin };
        let (largest_solid, shells) = match &mut shape {
            Shape::Mesh { mesh, shells } => (largest_shell(mesh, shells), std::mem::take(shells)),
            Shape::Spheres(list) => {
                let widest = list.spheres.iter().map(|sphere| sphere.radius).fold(0.0, f32::max);
                (f64::from(widest).powi(3) * 4.0 / 3.0 * std::f64::consts::PI, Vec::new())
            }
        };
        let dielectric = materials[material].dielectric();
        let is_polished = !materials[material].is_bumpy()
            && dielectric
                .is_some_and(|dielectric| dielectric.roughness == 0.0 && dielectric.frost == 0.0);
        let object = WorldObject {
            name,
            material,
            is_dielectric: dielectric.is_some(),
            is_polished,
            host,
            is_droplets,
            // Rounding to f32 must not take a surface out of its bounds.
            bounds: bounds.grown(bounds.magnitude() * 1e-5),
            numbers: 0..0,
            shells,
            largest_solid,
        };
        (object, shape)
    };
    let (mut objects, shapes): (Vec<_>, _) = objects.into_iter().map(split).unzip();
    let (primitives, ranges) = flatten(shapes, origin);
    objects.iter_mut().zip(ranges).for_each(|(object, numbers)| object.numbers = numbers);
    Ok((objects, primitives))
}

fn largest_shell(mesh: &Mesh, shells: &[u32]) -> f64 {
    let mut volumes = vec![0.0; shells.iter().max().map_or(0, |&last| last as usize + 1)];
    for (triangle, &shell) in shells.iter().enumerate() {
        let [a, b, c] = mesh.corners(triangle).map(|corner| corner - mesh.corners(0)[0]);
        volumes[shell as usize] += a.dot(b.cross(c)) / 6.0;
    }
    volumes.into_iter().fold(0.0, f64::max)
}

//! The geometry of an object in its own space, and how it is put in place.

use super::placement::Placement;
use crate::geometry::{Mesh, Sphere, SphereList, shapes};
use crate::math::{double, single};
use crate::scene::Shape;
use rayon::prelude::*;
use std::sync::Arc;
use ultraviolet::DMat3;

#[derive(Clone)]
pub enum LocalShape {
    Mesh(Arc<Mesh>),
    Sphere {
        radius: f64,
    },
    Spheres(Arc<SphereList>),
    /// It gets its triangles once the rest of the scene is known.
    Plane,
}

impl LocalShape {
    /// A sphere list must be scaled evenly. Its last user moves it without a copy.
    pub fn placed(self, placement: &Placement) -> Shape {
        let transform = &placement.transform;
        let surface =
            |mesh: &Mesh| Shape::Mesh { mesh: mesh.transformed(transform), shells: Vec::new() };
        match (self, placement.even_scale()) {
            (Self::Mesh(mesh), _) => surface(&mesh),
            (Self::Plane, _) => surface(&Mesh::default()),
            (Self::Sphere { radius }, None) => surface(&shapes::ball(radius)),
            (Self::Sphere { radius }, Some(scale)) => Shape::Spheres(SphereList {
                origin: transform.translation,
                spheres: vec![Sphere { centre: [0.0; 3], radius: (radius * scale) as f32 }],
            }),
            (Self::Spheres(list), _) => {
                Shape::Spheres(moved(Arc::unwrap_or_clone(list), placement))
            }
        }
    }
}

fn moved(mut list: SphereList, placement: &Placement) -> SphereList {
    let (linear, scale) = (placement.transform.linear, placement.stretch().x);
    list.origin = placement.transform.point(list.origin);
    if linear != DMat3::identity() {
        list.spheres.par_iter_mut().for_each(|sphere| {
            sphere.centre = single(linear * double(sphere.centre));
            sphere.radius = (f64::from(sphere.radius) * scale) as f32;
        });
    }
    list
}

//! The geometry of an object in its own space, and how it is put in place.

use super::files::Files;
use super::format::{ObjectEntry, Positive, ShapeName};
use super::model::Shape;
use super::placement::Placement;
use super::source::Place;
use crate::error::Result;
use crate::geometry::shapes::{self, Waves};
use crate::geometry::{Mesh, Sphere, SphereList};
use crate::math::{double, single};
use crate::tools::obj::Obj;
use rayon::prelude::*;
use std::sync::Arc;
use ultraviolet::{DMat3, DVec3};

const MAX_PROFILE_POINTS: usize = 10_000;

#[derive(Clone)]
pub enum Form {
    Mesh(Arc<Mesh>),
    Obj(Arc<Obj>),
    Ball {
        radius: f64,
    },
    Spheres(Arc<SphereList>),
    /// It gets its triangles once the rest of the scene is known.
    Plane,
}

impl Form {
    pub fn new(entry: &ObjectEntry, place: Place, files: &mut Files) -> Result<Self> {
        let radius = || place.needs(entry.radius, "radius", "1").map(f64::from);
        let file = |example| place.needs(entry.file.as_ref(), "file", example);
        let mesh = |mesh| Self::Mesh(Arc::new(mesh));
        Ok(match entry.shape {
            ShapeName::Box => mesh(cuboid(entry, place)?),
            ShapeName::Sphere => Self::Ball { radius: radius()? },
            ShapeName::Rectangle => mesh(shapes::rectangle(size(entry, place, "[4, 4]")?)),
            ShapeName::Plane => Self::Plane,
            ShapeName::Cylinder => {
                let (radius, height) = (radius()?, place.needs(entry.height, "height", "2")?.0);
                mesh(shapes::cylinder(
                    radius,
                    height,
                    rounding(entry, place, radius.min(height / 2.0))?,
                ))
            }
            ShapeName::Lathe => mesh(lathe(entry, place)?),
            ShapeName::Mesh => {
                Self::Obj(files.named(file("\"model.obj\"")?, place.key("file"), Files::mesh)?)
            }
            ShapeName::Spheres => Self::Spheres(files.named(
                file("\"bubbles.csv\"")?,
                place.key("file"),
                Files::spheres,
            )?),
        })
    }

    pub fn mesh(&self) -> Option<&Mesh> {
        match self {
            Self::Mesh(mesh) => Some(mesh),
            Self::Obj(obj) => Some(&obj.mesh),
            _ => None,
        }
    }

    /// A sphere list must be scaled evenly. Its last user moves it without a copy.
    pub fn placed(self, placement: &Placement) -> Shape {
        let transform = &placement.transform;
        let surface =
            |mesh: &Mesh| Shape::Mesh { mesh: mesh.transformed(transform), shells: Vec::new() };
        match (self, placement.even_scale()) {
            (Self::Mesh(mesh), _) => surface(&mesh),
            (Self::Obj(obj), _) => surface(&obj.mesh),
            (Self::Plane, _) => surface(&Mesh::default()),
            (Self::Ball { radius }, None) => surface(&shapes::ball(radius)),
            (Self::Ball { radius }, Some(scale)) => Shape::Spheres(SphereList {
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

fn size<const N: usize>(entry: &ObjectEntry, place: Place, example: &str) -> Result<[f64; N]> {
    let edges: Option<[Positive; N]> = place.needs(entry.size.as_ref(), "size", example)?.spread();
    edges.map(|edges| edges.map(f64::from)).ok_or_else(|| {
        let fault =
            format!("the size of a {} is {N} numbers, or one for all", place.key("shape").text());
        place.key("size").error(fault, format!("write it as `size = {example}`"))
    })
}

fn rounding(entry: &ObjectEntry, place: Place, most: f64) -> Result<f64> {
    let rounding = entry.rounding.map_or(0.0, f64::from);
    if rounding > most {
        let fault = "the rounding is more than half the object's width";
        return Err(place.key("rounding").error(fault, format!("use at most {most}")));
    }
    Ok(rounding)
}

fn cuboid(entry: &ObjectEntry, place: Place) -> Result<Mesh> {
    let size = DVec3::from(size::<3>(entry, place, "[2, 2, 2]")?);
    let waves = entry.waves.map(|waves| Waves {
        height: waves.height.0,
        size: waves.size.0,
        seed: waves.seed.unwrap_or(0),
    });
    let highest = size.component_min() / 4.0;
    if waves.as_ref().is_some_and(|waves| waves.height > highest) {
        let fault = "waves this high would fold the box through itself";
        return Err(place
            .key("waves")
            .key("height")
            .error(fault, format!("use at most {highest}")));
    }
    Ok(shapes::cuboid(size, rounding(entry, place, size.component_min() / 2.0)?, waves))
}

fn lathe(entry: &ObjectEntry, place: Place) -> Result<Mesh> {
    let points =
        place.needs(entry.profile.as_ref(), "profile", "[[0, 0], [1, 0], [1, 2], [0, 2]]")?;
    let profile: Vec<[f64; 2]> = points.iter().map(|point| point.0.map(f64::from)).collect();
    let place = place.key("profile");
    if let Some(index) = profile.iter().position(|&[radius, _]| radius < 0.0) {
        let cure = "write each point as [radius, y], with a radius of 0 or more";
        return Err(place.item(index).error("this point has a negative radius", cure));
    }
    if profile.len() > MAX_PROFILE_POINTS {
        let fault = format!("a profile has at most {MAX_PROFILE_POINTS} points");
        return Err(place.error(fault, "use fewer: gentle bends are shaded smooth"));
    }
    let mesh = shapes::lathe(&profile, entry.rounding.map_or(0.0, f64::from));
    if mesh.triangles.is_empty() {
        let cure = "give an outline with some width and some height, as [radius, y] points";
        return Err(place.error("this profile encloses nothing", cure));
    }
    Ok(mesh)
}

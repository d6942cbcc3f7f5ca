//! From the keys of a shape to its form.

use super::files::Files;
use super::form::Form;
use super::format::{ObjectEntry, Positive, ShapeName};
use super::source::Place;
use crate::error::Result;
use crate::geometry::Mesh;
use crate::geometry::shapes::{self, Waves};
use std::sync::Arc;
use ultraviolet::DVec3;

const MAX_PROFILE_POINTS: usize = 10_000;

pub fn form(entry: &ObjectEntry, place: Place, files: &mut Files) -> Result<Form> {
    let file = |example| place.needs(entry.file.as_ref(), "file", example);
    let mesh = |mesh| Form::Mesh(Arc::new(mesh));
    Ok(match entry.shape {
        ShapeName::Box => mesh(cuboid(entry, place)?),
        ShapeName::Sphere => Form::Ball { radius: radius(entry, place)? },
        ShapeName::Rectangle => mesh(shapes::rectangle(size(entry, place, "[4, 4]")?)),
        ShapeName::Plane => Form::Plane,
        ShapeName::Cylinder => mesh(cylinder(entry, place)?),
        ShapeName::Lathe => mesh(lathe(entry, place)?),
        ShapeName::Mesh => {
            Form::Obj(files.named(file("\"model.obj\"")?, place.key("file"), Files::mesh)?)
        }
        ShapeName::Spheres => {
            let file = file("\"bubbles.csv\"")?;
            Form::Spheres(files.named(file, place.key("file"), Files::spheres)?)
        }
    })
}

fn radius(entry: &ObjectEntry, place: Place) -> Result<f64> {
    place.needs(entry.radius, "radius", "1").map(f64::from)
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
    if let Some(waves) = waves
        && let highest = waves.highest().min(size.component_min() / 4.0)
        && waves.height > highest
    {
        let fault = "waves this high would fold the box through itself";
        return Err(place
            .key("waves")
            .key("height")
            .error(fault, format!("use at most {highest}")));
    }
    Ok(shapes::cuboid(size, rounding(entry, place, size.component_min() / 2.0)?, waves))
}

fn cylinder(entry: &ObjectEntry, place: Place) -> Result<Mesh> {
    let (radius, height) = (radius(entry, place)?, place.needs(entry.height, "height", "2")?.0);
    Ok(shapes::cylinder(radius, height, rounding(entry, place, radius.min(height / 2.0))?))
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

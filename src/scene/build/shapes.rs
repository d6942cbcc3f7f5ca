//! Checking an object's geometry, and turning the built-in shapes into triangles.

use super::check;
use super::error::{At, BuildError, Built};
use super::local::LocalShape;
use super::ranges::{NON_NEGATIVE, POSITIVE, REAL};
use crate::geometry::Mesh;
use crate::geometry::shapes::{self, Waves};
use crate::scene::Geometry;
use std::sync::Arc;
use ultraviolet::DVec3;

const MAX_PROFILE_POINTS: usize = 10_000;

pub fn tessellate(geometry: &Geometry) -> Built<LocalShape> {
    let mesh = |mesh| LocalShape::Mesh(Arc::new(mesh));
    Ok(match *geometry {
        Geometry::Box { size, rounding, waves } => mesh(cuboid(size, rounding, waves)?),
        Geometry::Sphere { radius } => {
            POSITIVE.check("radius", [radius])?;
            LocalShape::Sphere { radius }
        }
        Geometry::Rectangle { size } => {
            POSITIVE.check("size", size)?;
            mesh(shapes::rectangle(size))
        }
        Geometry::Plane => LocalShape::Plane,
        Geometry::Cylinder { radius, height, rounding } => {
            POSITIVE.check("radius", [radius])?;
            POSITIVE.check("height", [height])?;
            check_rounding(rounding, radius.min(height / 2.0))?;
            mesh(shapes::cylinder(radius, height, rounding))
        }
        Geometry::Lathe { ref profile, rounding } => mesh(lathe(profile, rounding)?),
        Geometry::Mesh(ref given) => {
            check::mesh(given)?;
            LocalShape::Mesh(given.clone())
        }
        Geometry::Spheres(ref list) => {
            check::spheres(list)?;
            LocalShape::Spheres(list.clone())
        }
        Geometry::Model(ref model) => LocalShape::Mesh(model.mesh.clone()),
    })
}

fn check_rounding(rounding: f64, most: f64) -> Built<()> {
    NON_NEGATIVE.check("rounding", [rounding])?;
    if rounding > most {
        let problem = "the rounding is more than half the object's width";
        return Err(BuildError::new(problem, format!("use at most {most}")).at("rounding"));
    }
    Ok(())
}

fn cuboid(size: DVec3, rounding: f64, waves: Option<Waves>) -> Built<Mesh> {
    POSITIVE.check_vector("size", size)?;
    waves.map_or(Ok(()), |waves| check_waves(waves, size)).at("waves")?;
    check_rounding(rounding, size.component_min() / 2.0)?;
    Ok(shapes::cuboid(size, rounding, waves))
}

fn check_waves(waves: Waves, box_size: DVec3) -> Built<()> {
    NON_NEGATIVE.check("height", [waves.height])?;
    POSITIVE.check("size", [waves.size])?;
    let highest = waves.highest().min(box_size.component_min() / 4.0);
    if waves.height > highest {
        let problem = "waves this high would fold the box through itself";
        return Err(BuildError::new(problem, format!("use at most {highest}")).at("height"));
    }
    Ok(())
}

fn lathe(profile: &[[f64; 2]], rounding: f64) -> Built<Mesh> {
    REAL.check("profile", profile.concat())?;
    NON_NEGATIVE.check("rounding", [rounding])?;
    if let Some(index) = profile.iter().position(|&[radius, _]| radius < 0.0) {
        let help = "write each point as [radius, y], with a radius of 0 or more";
        let error = BuildError::new("this point has a negative radius", help);
        return Err(error.at_item("profile", index));
    }
    if profile.len() > MAX_PROFILE_POINTS {
        let problem = format!("a profile has at most {MAX_PROFILE_POINTS} points");
        let help = "use fewer: gentle bends are shaded smooth";
        return Err(BuildError::new(problem, help).at("profile"));
    }
    let mesh = shapes::lathe(profile, rounding);
    if mesh.triangles.is_empty() {
        let help = "give an outline with some width and some height, as [radius, y] points";
        return Err(BuildError::new("this profile encloses nothing", help).at("profile"));
    }
    Ok(mesh)
}

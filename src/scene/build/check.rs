//! Checking materials, lights and the data that a caller hands over from memory.

use super::error::{At, BuildError, Built};
use super::ranges::{
    ABBE, ANGLE, ANISOTROPY, FINITE_NON_NEGATIVE, FRACTION, IOR, MAX_PRIORITY, NON_NEGATIVE,
    POSITIVE, REAL, check_whole,
};
use crate::geometry::{Corners, Mesh, SphereList};
use crate::optics::{Material, MaterialKind, Picture, Texture};
use crate::scene::{Background, Environment, Light};
use ultraviolet::DVec3;

pub fn material(material: &Material) -> Built<()> {
    if let Some(bump) = material.bump {
        NON_NEGATIVE.check_f32("height", [bump.height]).at("bump")?;
        POSITIVE.check_f32("size", [bump.size]).at("bump")?;
    }
    if let Some(dielectric) = material.dielectric() {
        check_whole("priority", dielectric.priority, 0, MAX_PRIORITY)?;
        FINITE_NON_NEGATIVE.check_f32("absorption", dielectric.absorption)?;
        NON_NEGATIVE.check_f32("scattering", dielectric.scattering)?;
        ANISOTROPY.check_f32("anisotropy", [dielectric.anisotropy])?;
        ABBE.check_f32("abbe", dielectric.abbe)?;
        FRACTION.check_f32("frost", [dielectric.frost])?;
    }
    NON_NEGATIVE.check_f32("radiance", material.radiance().into_iter().flatten())?;
    let is_opaque = matches!(
        material.kind,
        MaterialKind::Diffuse { .. } | MaterialKind::Glossy { .. } | MaterialKind::Metal { .. }
    );
    if material.glow != [0.0; 3] && !is_opaque {
        let problem = "only a diffuse, glossy or metal surface can glow";
        return Err(BuildError::new(problem, "remove the glow").at("radiance"));
    }
    FRACTION.check_f32("opacity", [material.opacity])?;
    if material.is_cut_out() && material.kind.colour().is_none() {
        let problem = "a solid dielectric or a lamp cannot have an opacity";
        return Err(
            BuildError::new(problem, "remove it, or make the dielectric thin").at("opacity")
        );
    }
    for (key, map) in material.maps.named() {
        map.as_deref().map_or(Ok(()), picture).at(key)?;
    }
    IOR.check_f32("ior", material.kind.ior())?;
    FRACTION.check_f32("roughness", material.kind.roughness())?;
    material.kind.colour().map_or(Ok(()), texture)
}

fn texture(texture: &Texture) -> Built<()> {
    match texture {
        Texture::Plain(colour) => FRACTION.check_f32("color", *colour),
        Texture::Checker { colours, size } => {
            FRACTION.check_f32("colors", colours.concat()).at("checker")?;
            POSITIVE.check_f32("size", [*size]).at("checker")
        }
        Texture::Image { picture: image, tint } => {
            FRACTION.check_f32("color", *tint)?;
            picture(image)
        }
    }
}

fn picture(picture: &Picture) -> Built<()> {
    let Picture { width, height, pixels } = picture;
    if pixels.is_empty() || pixels.len() as u64 != u64::from(*width) * u64::from(*height) {
        let problem = format!("a picture of {width} x {height} has {} pixels", pixels.len());
        return Err(BuildError::new(problem, "give each pixel, and at least one").at("image"));
    }
    FINITE_NON_NEGATIVE.check_f32("image", pixels.as_flattened().iter().copied())
}

pub fn environment(environment: &Environment) -> Built<()> {
    match &environment.background {
        Background::Colour(colour) => NON_NEGATIVE.check_f32("background", *colour)?,
        Background::Picture(behind) => picture(behind).at("background")?,
        Background::Sky | Background::Transparent => {}
    }
    NON_NEGATIVE.check_f32("radiance", environment.radiance)?;
    REAL.check("rotate", [environment.rotation])?;
    environment.picture.as_deref().map_or(Ok(()), picture)
}

/// The light, with its direction made a unit vector.
pub fn light(light: Light) -> Built<Light> {
    match light {
        Light::Point { position, intensity } => {
            REAL.check_vector("position", position)?;
            NON_NEGATIVE.check_f32("intensity", intensity)?;
            Ok(light)
        }
        Light::Spot { position, direction, intensity, angle, blend, radius } => {
            self::light(Light::Point { position, intensity })?;
            ANGLE.check("angle", [angle])?;
            FRACTION.check("blend", [blend])?;
            NON_NEGATIVE.check("radius", [radius])?;
            Ok(Light::Spot {
                position,
                direction: heading(direction)?,
                intensity,
                angle,
                blend,
                radius,
            })
        }
        Light::Sun { direction, irradiance, angle } => {
            NON_NEGATIVE.check_f32("irradiance", irradiance)?;
            ANGLE.check("angle", [angle])?;
            Ok(Light::Sun { direction: heading(direction)?, irradiance, angle })
        }
    }
}

fn heading(direction: DVec3) -> Built<DVec3> {
    REAL.check_vector("direction", direction)?;
    if direction.mag() == 0.0 {
        let help = "give the way that the light travels: [0, -1, 0] is straight down";
        return Err(BuildError::new("the light's direction is zero", help).at("direction"));
    }
    Ok(direction.normalized())
}

pub fn mesh(mesh: &Mesh) -> Built<()> {
    if mesh.triangles.is_empty() {
        return Err(BuildError::new("the mesh has no triangles", "give it one or more"));
    }
    REAL.check("positions", mesh.positions.iter().flat_map(|&point| <[f64; 3]>::from(point)))?;
    indices(&mesh.triangles, mesh.positions.len()).at("triangles")?;
    if let Some(normals) = &mesh.normals {
        corners(normals, mesh).at("normals")?;
        let is_usable = |length: f32| length == 0.0 || (length - 1.0).abs() < 1e-3;
        if let Some(index) = normals.values.iter().position(|normal| !is_usable(normal.mag())) {
            let help = "normalise it, or make it zero for flat shading";
            let error = BuildError::new("this normal is not of length 1", help);
            return Err(error.at_item("normals", index));
        }
    }
    if let Some(uvs) = &mesh.uvs {
        corners(uvs, mesh).at("uvs")?;
        REAL.check_f32("uvs", uvs.values.iter().flat_map(|uv| [uv.x, uv.y]))?;
    }
    Ok(())
}

fn corners<T>(corners: &Corners<T>, mesh: &Mesh) -> Built<()> {
    let (given, needed) = (corners.indices.len(), mesh.triangles.len());
    if given != needed {
        let problem = format!("there are indices for {given} triangles, and the mesh has {needed}");
        return Err(BuildError::new(problem, "give three indices for each triangle"));
    }
    indices(&corners.indices, corners.values.len())
}

fn indices(indices: &[[u32; 3]], values: usize) -> Built<()> {
    let Some(index) = indices.as_flattened().iter().find(|&&index| index as usize >= values) else {
        return Ok(());
    };
    let problem = format!("index {index} points past the {values} values");
    Err(BuildError::new(problem, "count indices from 0"))
}

pub fn spheres(list: &SphereList) -> Built<()> {
    if list.spheres.is_empty() {
        return Err(BuildError::new("the list has no spheres", "give it one or more"));
    }
    REAL.check_vector("origin", list.origin)?;
    for (index, sphere) in list.spheres.iter().enumerate() {
        let is_finite = sphere.centre.iter().chain([&sphere.radius]).all(|x| x.is_finite());
        if !is_finite || sphere.radius <= 0.0 {
            let help = "give it a finite centre, and a radius above zero";
            let error = BuildError::new(format!("{sphere:?} is not a sphere"), help);
            return Err(error.at_item("spheres", index));
        }
    }
    Ok(())
}

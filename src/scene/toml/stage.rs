//! The tables of the image, the camera and the lighting, as the builder takes them.

use super::NamedFiles;
use super::document::Node;
use super::keys::{
    BackgroundEntry, CameraEntry, EnvironmentEntry, LightEntry, LightType, RenderEntry, Rgb,
};
use crate::error::Result;
use crate::scene::{Background, CameraSpec, Environment, Light, Projection, SceneBuilder};
use ultraviolet::DVec3;

pub fn settings(entry: &RenderEntry, builder: &mut SceneBuilder) {
    if let Some(size) = entry.size {
        builder.size(size.0.map(|side| side.0));
    }
    if let Some(spp) = entry.spp {
        builder.spp(spp.0);
    }
    if let Some(noise) = entry.noise {
        builder.noise(noise.0 as f32);
    }
    if let Some(max_bounces) = entry.max_bounces {
        builder.max_bounces(max_bounces.0);
    }
    if let Some(seed) = entry.seed {
        builder.seed(seed);
    }
}

pub fn camera(entry: &CameraEntry, node: Node) -> Result<CameraSpec> {
    node.not_both("fov", "orthographic")?;
    let perspective = entry.fov.map(|fov| Projection::Perspective { fov: fov.0 });
    let orthographic = entry.orthographic.map(|it| Projection::Orthographic { height: it.0 });
    Ok(CameraSpec {
        position: entry.position.map(DVec3::from),
        look_at: entry.look_at.map(DVec3::from),
        up: entry.up.map(DVec3::from),
        projection: perspective.or(orthographic),
        shift: entry.shift.map_or([0.0; 2], |shift| shift.0.map(f64::from)),
        aperture: entry.aperture.map_or(0.0, f64::from),
        focus_distance: entry.focus_distance.map(f64::from),
    })
}

pub fn environment(
    entry: &EnvironmentEntry,
    node: Node,
    files: &mut NamedFiles,
) -> Result<Environment> {
    let picture =
        entry.image.as_ref().map(|file| files.picture(file, node.key("image"))).transpose()?;
    let unstated = [if picture.is_some() { 1.0 } else { 0.0 }; 3];
    let background = match &entry.background {
        None => Background::Sky,
        Some(BackgroundEntry::Transparent) => Background::Transparent,
        Some(BackgroundEntry::Colour(colour)) => Background::Colour(colour.colour()),
        Some(BackgroundEntry::Image(file)) => {
            Background::Picture(files.picture(file, node.key("background"))?)
        }
    };
    Ok(Environment {
        background,
        radiance: entry.radiance.map_or(unstated, Rgb::colour),
        picture,
        rotation: entry.rotate.map_or(0.0, f64::from),
    })
}

pub fn light(entry: &LightEntry, node: Node) -> Result<Light> {
    node.takes_only("type", entry.kind.keys())?;
    Ok(match entry.kind {
        LightType::Point => Light::Point {
            position: node.needs(entry.position, "position", "[0, 4, 0]")?.into(),
            intensity: node.needs(entry.intensity, "intensity", "100")?.colour(),
        },
        LightType::Spot => Light::Spot {
            position: node.needs(entry.position, "position", "[0, 4, 0]")?.into(),
            direction: node.needs(entry.direction, "direction", "[0, -1, 0]")?.into(),
            intensity: node.needs(entry.intensity, "intensity", "100")?.colour(),
            angle: entry.angle.map_or(45.0, f64::from),
            blend: entry.blend.map_or(0.15, f64::from),
            radius: entry.radius.map_or(0.0, f64::from),
        },
        LightType::Sun => Light::Sun {
            direction: node.needs(entry.direction, "direction", "[1, -2, -1]")?.into(),
            irradiance: node.needs(entry.irradiance, "irradiance", "3")?.colour(),
            angle: entry.angle.map_or(Light::SUN_ANGLE, f64::from),
        },
    })
}

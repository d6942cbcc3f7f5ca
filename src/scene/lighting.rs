//! The environment, and the lights that have no surface.

use super::files::Files;
use super::format::{EnvironmentEntry, LightEntry, LightType, Triple, Vector};
use super::model::{Environment, Light, Scene};
use super::source::Place;
use crate::error::Result;
use crate::optics::MaterialKind;
use ultraviolet::DVec3;

/// The width of the real sun, in degrees.
const SUN_ANGLE: f64 = 0.53;

pub fn environment(
    entry: Option<&EnvironmentEntry>,
    place: Place,
    files: &mut Files,
) -> Result<Environment> {
    let image = entry.and_then(|entry| entry.image.as_ref());
    let picture =
        image.map(|file| files.named(file, place.key("image"), Files::picture)).transpose()?;
    let unstated = [if picture.is_some() { 1.0 } else { 0.0 }; 3];
    Ok(Environment {
        radiance: entry.and_then(|entry| entry.radiance).map_or(unstated, Triple::colour),
        picture,
        rotation: entry.and_then(|entry| entry.rotate).map_or(0.0, f64::from),
    })
}

pub fn light(entry: &LightEntry, place: Place) -> Result<Light> {
    place.takes_only("type", entry.kind.keys())?;
    Ok(match entry.kind {
        LightType::Point => Light::Point {
            position: place.needs(entry.position, "position", "[0, 4, 0]")?.into(),
            intensity: place.needs(entry.intensity, "intensity", "100")?.colour(),
        },
        LightType::Sun => Light::Sun {
            direction: unit(place.needs(entry.direction, "direction", "[1, -2, -1]")?, place)?,
            irradiance: place.needs(entry.irradiance, "irradiance", "3")?.colour(),
            angle: entry.angle.map_or(SUN_ANGLE, f64::from),
        },
    })
}

fn unit(direction: Vector, place: Place) -> Result<DVec3> {
    let direction = DVec3::from(direction);
    if direction.mag() == 0.0 {
        let cure = "give the way that the light travels: [0, -1, 0] is straight down";
        return Err(place.key("direction").error("the sun's direction is zero", cure));
    }
    Ok(direction.normalized())
}

pub fn is_dark(scene: &Scene) -> bool {
    scene.lights.is_empty()
        && scene.environment.radiance == [0.0; 3]
        && !scene
            .materials
            .iter()
            .any(|material| matches!(material.kind, MaterialKind::Emissive { .. }))
}

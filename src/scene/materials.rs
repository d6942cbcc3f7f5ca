//! From the keys of a material to its optics.

use super::files::Files;
use super::format::{BumpType, MaterialEntry, MaterialType, Triple};
use super::source::Place;
use crate::error::Result;
use crate::optics::{Bump, BumpKind, Colour, Dielectric, Material, MaterialKind, Texture};

pub const GLASS_IOR: f32 = 1.5;
pub const GREY: Colour = [0.5; 3];

/// A smooth dielectric that absorbs nothing.
pub const fn clear(ior: f32, priority: u32) -> Dielectric {
    Dielectric { ior, priority, absorption: [0.0; 3], roughness: 0.0, frost: 0.0 }
}

/// The absorption that leaves `colour` of white light after `distance` (Beer and Lambert).
pub fn absorption(colour: Colour, distance: f64) -> Colour {
    const BLACK: f32 = 1e-6;
    colour.map(|left| (libm::log(1.0 / f64::from(left.clamp(BLACK, 1.0))) / distance) as f32)
}

pub fn declared(
    name: &str,
    entry: &MaterialEntry,
    place: Place,
    files: &mut Files,
) -> Result<Material> {
    place.takes_only("type", entry.kind.keys())?;
    let ior = entry.ior.map_or(GLASS_IOR, |ior| ior.0 as f32);
    let roughness = |default| entry.roughness.map_or(default, |alpha| alpha.0 as f32);
    let mut texture = |default| texture(entry, default, place, files);
    let kind = match entry.kind {
        MaterialType::Dielectric => MaterialKind::Dielectric(Dielectric {
            ior,
            priority: entry.priority.map_or(0, |priority| priority.0),
            absorption: stated_absorption(entry, place)?,
            roughness: roughness(0.0),
            frost: entry.frost.map_or(0.0, |frost| frost.0 as f32),
        }),
        MaterialType::Diffuse => MaterialKind::Diffuse { colour: texture(GREY)? },
        MaterialType::Glossy => {
            MaterialKind::Glossy { colour: texture(GREY)?, roughness: roughness(0.1), ior }
        }
        MaterialType::Metal => {
            MaterialKind::Metal { colour: texture([0.9; 3])?, roughness: roughness(0.0) }
        }
        MaterialType::Emissive => MaterialKind::Emissive {
            radiance: place.needs(entry.radiance, "radiance", "5")?.colour(),
        },
    };
    let bump = entry.bump.map(|bump| Bump {
        kind: match bump.kind {
            BumpType::Dimples => BumpKind::Dimples,
            BumpType::Fbm => BumpKind::Fbm,
        },
        height: bump.height.0 as f32,
        size: bump.size.0 as f32,
    });
    Ok(Material { name: name.into(), kind, bump })
}

fn stated_absorption(entry: &MaterialEntry, place: Place) -> Result<Colour> {
    place.not_both("absorption", "color")?;
    place.not_both("absorption", "color_distance")?;
    if entry.color.is_none() && entry.color_distance.is_none() {
        return Ok(entry.absorption.map_or([0.0; 3], Triple::colour));
    }
    let colour = place.needs(entry.color, "color", "[0.9, 0.6, 0.2]")?.colour();
    Ok(absorption(colour, entry.color_distance.map_or(1.0, f64::from)))
}

fn texture(
    entry: &MaterialEntry,
    default: Colour,
    place: Place,
    files: &mut Files,
) -> Result<Texture> {
    place.not_both("checker", "color")?;
    place.not_both("checker", "image")?;
    let colour = entry.color.map(Triple::colour);
    Ok(match (entry.checker, &entry.image) {
        (Some(checker), _) => Texture::Checker {
            colours: checker.colors.map_or([[0.8; 3], [0.2; 3]], |pair| pair.0.map(Triple::colour)),
            size: checker.size.map_or(1.0, |size| size.0 as f32),
        },
        (None, Some(file)) => Texture::Image {
            picture: files.named(file, place.key("image"), Files::picture)?,
            tint: colour.unwrap_or([1.0; 3]),
        },
        (None, None) => Texture::Plain(colour.unwrap_or(default)),
    })
}

//! A `[materials.NAME]` table as the builder takes it.

use super::NamedFiles;
use super::document::Node;
use super::keys::{BumpType, MaterialEntry, MaterialType, Rgb};
use crate::error::Result;
use crate::optics::{Bump, BumpKind, Colour, Dielectric, Material, MaterialKind, Texture};
use crate::scene::assets::{GREY, absorption};

pub fn material(
    name: &str,
    entry: &MaterialEntry,
    node: Node,
    files: &mut NamedFiles,
) -> Result<Material> {
    node.takes_only("type", entry.keys())?;
    let ior = entry.ior.map_or(Dielectric::GLASS.ior, |ior| ior.0 as f32);
    let roughness = |default| entry.roughness.map_or(default, |alpha| alpha.0 as f32);
    let frost = entry.frost.map_or(0.0, |frost| frost.0 as f32);
    let mut texture = |default| texture(entry, default, node, files);
    let kind = match entry.kind {
        MaterialType::Dielectric if entry.thin == Some(true) => {
            MaterialKind::Thin { ior, colour: texture([1.0; 3])?, roughness: roughness(0.0), frost }
        }
        MaterialType::Dielectric => MaterialKind::Dielectric(Dielectric {
            ior,
            priority: entry.priority.map_or(0, |priority| priority.0),
            absorption: stated_absorption(entry, node)?,
            roughness: roughness(0.0),
            frost,
        }),
        MaterialType::Diffuse => MaterialKind::Diffuse { colour: texture(GREY)? },
        MaterialType::Glossy => {
            MaterialKind::Glossy { colour: texture(GREY)?, roughness: roughness(0.1), ior }
        }
        MaterialType::Metal => {
            MaterialKind::Metal { colour: texture([0.9; 3])?, roughness: roughness(0.0) }
        }
        MaterialType::Emissive => MaterialKind::Emissive {
            radiance: node.needs(entry.radiance, "radiance", "5")?.colour(),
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
    Ok(Material { bump, ..Material::new(name, kind) })
}

fn stated_absorption(entry: &MaterialEntry, node: Node) -> Result<Colour> {
    node.not_both("absorption", "color")?;
    node.not_both("absorption", "color_distance")?;
    if entry.color.is_none() && entry.color_distance.is_none() {
        return Ok(entry.absorption.map_or([0.0; 3], Rgb::colour));
    }
    let colour = node.needs(entry.color, "color", "[0.9, 0.6, 0.2]")?.colour();
    Ok(absorption(colour, entry.color_distance.map_or(1.0, f64::from)))
}

fn texture(
    entry: &MaterialEntry,
    default: Colour,
    node: Node,
    files: &mut NamedFiles,
) -> Result<Texture> {
    node.not_both("checker", "color")?;
    node.not_both("checker", "image")?;
    let colour = entry.color.map(Rgb::colour);
    Ok(match (entry.checker, &entry.image) {
        (Some(checker), _) => Texture::Checker {
            colours: checker.colors.map_or([[0.8; 3], [0.2; 3]], |pair| pair.0.map(Rgb::colour)),
            size: checker.size.map_or(1.0, |size| size.0 as f32),
        },
        (None, Some(file)) => Texture::Image {
            picture: files.picture(file, node.key("image"))?,
            tint: colour.unwrap_or([1.0; 3]),
        },
        (None, None) => Texture::Plain(colour.unwrap_or(default)),
    })
}

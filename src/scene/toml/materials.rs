//! A `[materials.NAME]` table as the builder takes it.

use super::NamedFiles;
use super::document::Node;
use super::keys::{BumpType, Fraction, Mappable, MaterialEntry, MaterialType, NonNegative, Rgb};
use crate::error::Result;
use crate::optics::{Bump, BumpKind, Colour, Dielectric, Material, MaterialKind, Texture};
use crate::scene::assets::{Channel, GREY, absorption, channel};
use crate::scene::build::library;
use crate::scene::pictures::Transfer;
use crate::scene::spelling;
use std::sync::Arc;

pub fn material(
    name: &str,
    entry: &MaterialEntry,
    centimetres: f32,
    node: Node,
    files: &mut NamedFiles,
) -> Result<Material> {
    node.takes_only("type", entry.keys())?;
    let base = base(entry, centimetres, node)?;
    let ior = entry.ior.map_or(base.ior, |ior| ior.0 as f32);
    let roughness = |default| number(&entry.roughness, default);
    let frost = number(&entry.frost, 0.0);
    let mut texture = |default| texture(entry, default, node, files);
    let kind = match entry.kind {
        MaterialType::Dielectric if entry.thin == Some(true) => {
            MaterialKind::Thin { ior, colour: texture([1.0; 3])?, roughness: roughness(0.0), frost }
        }
        MaterialType::Dielectric => MaterialKind::Dielectric(Dielectric {
            ior,
            priority: entry.priority.map_or(base.priority, |priority| priority.0),
            abbe: entry.abbe.map(|abbe| abbe.0 as f32).or(base.abbe),
            absorption: stated_absorption(entry, node)?.unwrap_or(base.absorption),
            scattering: entry.scattering.map_or(base.scattering, Rgb::colour),
            anisotropy: entry
                .anisotropy
                .map_or(base.anisotropy, |mean_cosine| mean_cosine.0 as f32),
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
            radiance: radiance(node.needs(entry.radiance.as_ref(), "radiance", "5")?),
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
    let mut material =
        Material { bump, opacity: number(&entry.opacity, 1.0), ..Material::new(name, kind) };
    if material.radiance().is_none() {
        material.glow = entry.radiance.as_ref().map_or([0.0; 3], radiance);
    }
    material.lambertian = entry.lambertian.unwrap_or(false);
    add_maps(&mut material, entry, node, files)?;
    Ok(material)
}

/// The optics that a dielectric has where its keys are left out.
fn base(entry: &MaterialEntry, centimetres: f32, node: Node) -> Result<Dielectric> {
    let Some(name) = &entry.base else { return Ok(Dielectric::clear(Dielectric::GLASS.ior, 0)) };
    Dielectric::built_in(name, centimetres).ok_or_else(|| {
        let problem = format!("no built-in material is named `{name}`");
        node.key("base").error(problem, spelling::advice(name, library::names()))
    })
}

/// The number, or `default` if it is left out or a picture.
fn number(value: &Option<Mappable<Fraction>>, default: f32) -> f32 {
    match value {
        Some(Mappable::Value(number)) => number.0 as f32,
        _ => default,
    }
}

/// The radiance, or the factor on its picture.
fn radiance(value: &Mappable<Rgb<NonNegative>>) -> Colour {
    match value {
        Mappable::Value(radiance) => radiance.colour(),
        Mappable::Map(map) => [map.scale(); 3],
    }
}

fn add_maps(
    material: &mut Material,
    entry: &MaterialEntry,
    node: Node,
    files: &mut NamedFiles,
) -> Result<()> {
    if let Some(file) = &entry.image
        && let Some(alpha) = files.image(file, node.key("image"), Transfer::Srgb)?.alpha
    {
        material.set_opacity_map(alpha);
    }
    let numbers: [(_, _, _, fn(&mut Material, _)); 3] = [
        ("opacity", &entry.opacity, Channel::Mask, Material::set_opacity_map),
        ("roughness", &entry.roughness, Channel::Grey, Material::set_roughness_map),
        ("frost", &entry.frost, Channel::Grey, Material::set_frost_map),
    ];
    for (key, value, which, set) in numbers {
        if let Some(Mappable::Map(map)) = value {
            let image = files.image(&map.image, node.key(key).key("image"), Transfer::Linear)?;
            set(material, Arc::new(channel(&image, which).grey(|[it, ..]| it * map.scale())));
        }
    }
    if let Some(Mappable::Map(map)) = &entry.radiance {
        material.set_radiance_map(files.picture(&map.image, node.key("radiance").key("image"))?);
    }
    if let Some(file) = &entry.normal_map {
        material
            .set_normal_map(files.image(file, node.key("normal_map"), Transfer::Linear)?.picture);
    }
    Ok(())
}

fn stated_absorption(entry: &MaterialEntry, node: Node) -> Result<Option<Colour>> {
    node.not_both("absorption", "color")?;
    node.not_both("absorption", "color_distance")?;
    if entry.color.is_none() && entry.color_distance.is_none() {
        return Ok(entry.absorption.map(Rgb::colour));
    }
    let colour = node.needs(entry.color, "color", "[0.9, 0.6, 0.2]")?.colour();
    Ok(Some(absorption(colour, entry.color_distance.map_or(1.0, f64::from))))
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

//! Our nearest material to an MTL record, by what the program that wrote it meant.
//!
//! | Exporter | Known by | Its habits |
//! |---|---|---|
//! | Blender | its comment, or `Pr` or `Pm` | `Tf` is transmission, and `Ka` metalness |
//! | Blender | its comment | `Ns` is 1000 (1 - roughness)^2 |
//! | 3ds Max | `Tf` equal to `d` | `Tf` is no colour |
//! | Maya | `illum 4` without `d` | `Tf` is opacity |

use super::maps::{Channel, ImageSource, NormalMap, ScalarMap};
use super::material::{Alpha, GREY, MaterialDefinition, outshines, peak, reflectance};
use crate::optics::{Colour, Dielectric, MaterialKind, Texture};
use crate::tools::obj::MtlRecord;
use std::path::PathBuf;

/// How light gets through a surface.
enum Transparency {
    /// It is refracted, and takes this colour if there is one.
    Refracts(Option<Colour>),
    /// It meets an opaque surface with this probability, and otherwise goes straight on.
    Covers(f32),
}

pub fn definition(record: &MtlRecord) -> MaterialDefinition {
    let file = |path: &Option<PathBuf>| path.clone().map(ImageSource::File);
    let scalar =
        |path, channel| file(path).map(|source| ScalarMap { source, channel, factor: 1.0 });
    // A glow in a few places of a map must not turn the whole surface into a lamp.
    let is_lamp = |&emission: &Colour| {
        outshines(emission, record.diffuse.unwrap_or_default())
            && (record.emission_map.is_none()
                || record.diffuse_map.is_none()
                || record.emission_map == record.diffuse_map)
    };
    let emission = record.emission.or(record.emission_map.as_ref().map(|_| [1.0; 3]));
    let emission = emission.map(|radiance| radiance.map(|channel| channel.max(0.0)));
    let base = match (emission.filter(is_lamp), transparency(record)) {
        (Some(radiance), _) => MaterialDefinition {
            colour_map: file(&record.emission_map).map(|source| (source, [1.0; 3])),
            ..MaterialDefinition::new(MaterialKind::Emissive { radiance })
        },
        (None, Transparency::Refracts(transmittance)) => MaterialDefinition {
            transmittance,
            sheet_colour: transmittance.map_or([1.0; 3], reflectance),
            ..MaterialDefinition::new(MaterialKind::Dielectric(dielectric(record)))
        },
        (None, Transparency::Covers(opacity)) => {
            // `Kd` tints `map_Kd`, unless it is the black that Maya writes beside a map.
            let tint = unless_black(record.diffuse).map_or([1.0; 3], reflectance);
            MaterialDefinition {
                opacity,
                colour_map: file(&record.diffuse_map).map(|source| (source, tint)),
                alpha: Alpha::Opacity,
                glow: emission.unwrap_or_default(),
                glow_map: file(&record.emission_map),
                opacity_map: scalar(&record.opacity_map, Channel::Mask),
                ..MaterialDefinition::new(opaque(record))
            }
        }
    };
    let strength = record.bump_strength.unwrap_or(1.0);
    MaterialDefinition {
        roughness_map: scalar(&record.roughness_map, Channel::Grey),
        normal_map: file(&record.bump_map).map(|source| NormalMap { source, strength }),
        tiling: record.diffuse_tiling,
        ..base
    }
}

fn is_pbr(record: &MtlRecord) -> bool {
    record.roughness.is_some() || record.metallic.is_some()
}

/// Exporters write `Ni` and `Tf` on opaque materials too, so neither decides alone.
fn transparency(record: &MtlRecord) -> Transparency {
    use Transparency::{Covers, Refracts};
    let hue =
        unless_black(record.diffuse).map(|colour| colour.map(|channel| channel / peak(colour)));
    let by_opacity =
        |opacity: f32, tint| if opacity > 0.5 { Covers(opacity) } else { Refracts(tint) };
    match (record.filter, record.opacity, record.illumination) {
        (Some(transmission), ..) if is_pbr(record) && peak(transmission) >= 0.5 => {
            Refracts(unless_black(record.diffuse))
        }
        _ if record.opacity_map.is_some() => Covers(1.0),
        (Some(filter), Some(opacity), _) if opacity < 1.0 && filter == [opacity; 3] => {
            by_opacity(opacity, hue)
        }
        (Some(opacity), None, Some(4)) => {
            let passed = reflectance(opacity).map(|channel| 1.0 - channel);
            let is_grey = opacity == [opacity[0]; 3];
            let tint = if is_grey { hue } else { Some(passed.map(|it| it / peak(passed))) };
            by_opacity(1.0 - peak(passed), tint)
        }
        (filter, opacity, illumination) => {
            let filters = unless_black(filter).is_some_and(|filter| filter != [1.0; 3]);
            let is_clear = opacity.is_some_and(|opacity| opacity < 1.0)
                || matches!(illumination, Some(6 | 7 | 9))
                || (illumination == Some(4) && filters);
            if is_clear { Refracts(unless_black(filter).or(hue)) } else { Covers(1.0) }
        }
    }
}

/// The record's optics. They have the priority of glass, so that the parts of a model may overlap.
fn dielectric(record: &MtlRecord) -> Dielectric {
    let ior = record.ior.filter(|ior| (1.0..=10.0).contains(ior));
    let roughness = roughness(record).filter(|_| is_pbr(record) && record.filter.is_some());
    Dielectric {
        ior: ior.unwrap_or(Dielectric::GLASS.ior),
        roughness: roughness.unwrap_or(0.0),
        ..Dielectric::GLASS
    }
}

/// The GGX alpha.
fn roughness(record: &MtlRecord) -> Option<f32> {
    let squared = |perceptual: f32| perceptual.clamp(0.0, 1.0).powi(2);
    match (record.roughness, record.exponent) {
        (Some(perceptual), _) => Some(squared(perceptual)),
        _ if record.roughness_map.is_some() => Some(0.25),
        (_, Some(exponent)) if record.from_blender => {
            Some(squared(1.0 - (exponent.max(0.0) / 1000.0).sqrt()))
        }
        // A Blinn exponent (Walter et al. 2007).
        (_, exponent) => exponent.filter(|&it| it > 0.0).map(|it| (2.0 / (it + 2.0)).sqrt()),
    }
}

fn opaque(record: &MtlRecord) -> MaterialKind {
    let diffuse =
        if record.diffuse_map.is_some() { unless_black(record.diffuse) } else { record.diffuse };
    let (base, roughness) = (diffuse.map_or(GREY, reflectance), roughness(record));
    let is_mirror = matches!(record.illumination, Some(3 | 5 | 8));
    let metal = if record.from_blender || is_pbr(record) {
        let metallic = record.metallic.or(record.ambient.filter(|_| is_mirror).map(peak));
        metallic.filter(|&metallic| metallic >= 0.5).map(|_| base)
    } else {
        let brighter = |it| if peak(base) < peak(it) { reflectance(it) } else { base };
        unless_black(record.specular).filter(|_| is_mirror).map(brighter)
    };
    let has_highlights = matches!(record.illumination, None | Some(2..))
        && (unless_black(record.specular).is_some()
            || (record.specular.is_none() && is_pbr(record)));
    match (metal, roughness) {
        (Some(colour), _) => MaterialKind::Metal {
            colour: Texture::Plain(colour),
            roughness: roughness.unwrap_or(0.0),
        },
        (None, Some(roughness)) if has_highlights => {
            let ior = record.ior.filter(|&ior| ior > 1.0 && ior <= 10.0);
            let ior = ior.unwrap_or(Dielectric::GLASS.ior);
            MaterialKind::Glossy { colour: Texture::Plain(base), roughness, ior }
        }
        _ => MaterialKind::Diffuse { colour: Texture::Plain(base) },
    }
}

fn unless_black(colour: Option<Colour>) -> Option<Colour> {
    colour.filter(|&colour| peak(colour) > 0.0)
}

//! Our nearest material to an MTL record.

use super::material::{GREY, MaterialDefinition, TextureMap};
use crate::optics::{Colour, Dielectric, MaterialKind, Texture};
use crate::tools::obj::MtlRecord;

/// Whether light passes through. Exporters write `Ni` and `Tf` on opaque materials too, and Maya
/// writes `illum 4` on all of them, with a white `Tf` on the opaque ones.
fn is_transparent(record: &MtlRecord) -> bool {
    let filters = record.filter.is_some_and(|filter| peak(filter) > 0.0 && filter != [1.0; 3]);
    record.opacity.is_some_and(|opacity| opacity < 1.0)
        || matches!(record.illumination, Some(6 | 7 | 9))
        || (record.illumination == Some(4) && filters)
}

pub fn definition(record: &MtlRecord) -> MaterialDefinition {
    let hue = lit(record.diffuse).map(|colour| colour.map(|channel| channel / peak(colour)));
    // `Kd` tints `map_Kd`, unless it is the black that Maya writes beside a map.
    let factor = lit(record.diffuse).map_or([1.0; 3], reflectance);
    MaterialDefinition {
        kind: match lit(record.emission) {
            Some(radiance) => MaterialKind::Emissive { radiance: radiance.map(|x| x.max(0.0)) },
            None if is_transparent(record) => MaterialKind::Dielectric(dielectric(record)),
            None => opaque(record),
        },
        transmittance: lit(record.filter).or(hue),
        colour_map: record.diffuse_map.clone().map(|file| TextureMap { file, factor }),
        tiling: record.diffuse_tiling,
    }
}

/// It takes the priority of glass, so that the parts of a model may overlap.
fn dielectric(record: &MtlRecord) -> Dielectric {
    let ior = record.ior.filter(|ior| (1.0..=10.0).contains(ior));
    Dielectric { ior: ior.unwrap_or(Dielectric::GLASS.ior), ..Dielectric::GLASS }
}

fn opaque(record: &MtlRecord) -> MaterialKind {
    let diffuse = if record.diffuse_map.is_some() { lit(record.diffuse) } else { record.diffuse };
    let colour = Texture::Plain(diffuse.map_or(GREY, reflectance));
    let exponent = record.exponent.filter(|&exponent| exponent > 0.0);
    // A Blinn exponent as a microfacet alpha (Walter et al. 2007).
    let roughness = exponent.map(|exponent| (2.0 / (exponent + 2.0)).sqrt());
    match (record.illumination, lit(record.specular), roughness) {
        (Some(3 | 5 | 8), Some(specular), _) => {
            let colour = match colour {
                Texture::Plain(base) if peak(base) < peak(specular) => {
                    Texture::Plain(reflectance(specular))
                }
                base => base,
            };
            MaterialKind::Metal { colour, roughness: roughness.unwrap_or(0.0) }
        }
        (None | Some(2..), Some(_), Some(roughness)) => {
            let ior =
                record.ior.filter(|&ior| ior > 1.0 && ior <= 10.0).unwrap_or(Dielectric::GLASS.ior);
            MaterialKind::Glossy { colour, roughness, ior }
        }
        _ => MaterialKind::Diffuse { colour },
    }
}

/// The colour, unless it is black.
fn lit(colour: Option<Colour>) -> Option<Colour> {
    colour.filter(|&colour| peak(colour) > 0.0)
}

fn peak(colour: Colour) -> f32 {
    colour.into_iter().fold(0.0, f32::max)
}

fn reflectance(colour: Colour) -> Colour {
    colour.map(|channel| channel.clamp(0.0, 1.0))
}

//! Our nearest material to an MTL record.

use super::files::Files;
use super::materials::{GLASS_IOR, GREY, absorption};
use super::palette::GLASS;
use crate::optics::{Colour, Dielectric, Material, MaterialKind, Texture};
use crate::tools::obj::MtlRecord;

/// Whether light passes through. Exporters write `Ni` and `Tf` on opaque materials too, and Maya
/// writes `illum 4` on all of them, with a white `Tf` on the opaque ones.
fn is_transparent(record: &MtlRecord) -> bool {
    let filters = record.filter.is_some_and(|filter| peak(filter) > 0.0 && filter != [1.0; 3]);
    record.opacity.is_some_and(|opacity| opacity < 1.0)
        || matches!(record.illumination, Some(6 | 7 | 9))
        || (record.illumination == Some(4) && filters)
}

/// `thickness` is the distance through which a transparent material shows its colour.
pub fn material(
    name: String,
    record: Option<&MtlRecord>,
    thickness: f64,
    files: &mut Files,
) -> Material {
    let kind = match record {
        Some(record) => material_kind(record, thickness, || base(&name, record, files)),
        None => MaterialKind::Diffuse { colour: Texture::Plain(GREY) },
    };
    Material { name, kind, bump: None }
}

/// The `type` that the record's material would have in a scene file.
pub fn kind(record: &MtlRecord) -> &'static str {
    match material_kind(record, 1.0, || Texture::Plain(GREY)) {
        MaterialKind::Dielectric(_) => "dielectric",
        MaterialKind::Diffuse { .. } => "diffuse",
        MaterialKind::Glossy { .. } => "glossy",
        MaterialKind::Metal { .. } => "metal",
        MaterialKind::Emissive { .. } => "emissive",
    }
}

fn material_kind(
    record: &MtlRecord,
    thickness: f64,
    base: impl FnOnce() -> Texture,
) -> MaterialKind {
    match lit(record.emission) {
        Some(radiance) => MaterialKind::Emissive { radiance: radiance.map(|value| value.max(0.0)) },
        None if is_transparent(record) => MaterialKind::Dielectric(dielectric(record, thickness)),
        None => opaque(record, base()),
    }
}

/// It takes the priority of glass, so that the parts of a model may overlap.
fn dielectric(record: &MtlRecord, thickness: f64) -> Dielectric {
    let hue = lit(record.diffuse).map(|colour| colour.map(|channel| channel / peak(colour)));
    let tint = lit(record.filter).or(hue).unwrap_or([1.0; 3]);
    let ior = record.ior.filter(|ior| (1.0..=10.0).contains(ior)).unwrap_or(GLASS_IOR);
    Dielectric { ior, absorption: absorption(tint, thickness), ..GLASS }
}

fn opaque(record: &MtlRecord, colour: Texture) -> MaterialKind {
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
            let ior = record.ior.filter(|&ior| ior > 1.0 && ior <= 10.0).unwrap_or(GLASS_IOR);
            MaterialKind::Glossy { colour, roughness, ior }
        }
        _ => MaterialKind::Diffuse { colour },
    }
}

/// `Kd` tints `map_Kd`, unless it is the black that Maya writes beside a map.
fn base(name: &str, record: &MtlRecord, files: &mut Files) -> Texture {
    let tint = lit(record.diffuse).map(reflectance);
    match record.diffuse_map.as_ref().map(|path| files.picture(path)) {
        None => Texture::Plain(record.diffuse.map_or(GREY, reflectance)),
        Some(Ok(picture)) => Texture::Image { picture, tint: tint.unwrap_or([1.0; 3]) },
        Some(Err(why)) => {
            files.notes.warnings.push(format!("material `{name}` goes without its texture: {why}"));
            Texture::Plain(tint.unwrap_or(GREY))
        }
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

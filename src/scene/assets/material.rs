//! A material as a model's file defines it. Its pictures are read only if the scene uses it.

use super::Assets;
use crate::optics::{Colour, Material, MaterialKind, Texture};
use crate::tools::obj::Tiling;
use std::path::PathBuf;

/// The colour of a surface that states none.
pub const GREY: Colour = [0.5; 3];

#[derive(Clone, Debug, Default)]
pub struct ModelMaterial {
    /// Empty for faces to which the file gives no material.
    pub name: String,
    /// None if the file only names it.
    pub definition: Option<MaterialDefinition>,
}

#[derive(Clone, Debug)]
pub struct MaterialDefinition {
    /// The material without its pictures, as it stays if they cannot be read.
    pub kind: MaterialKind,
    /// For a dielectric, what is left of white light that has crossed the whole model.
    pub transmittance: Option<Colour>,
    pub colour_map: Option<TextureMap>,
    /// To be applied to the texture coordinates of its faces.
    pub tiling: Tiling,
}

/// A picture, and the factor on it.
#[derive(Clone, Debug)]
pub struct TextureMap {
    pub file: PathBuf,
    pub factor: Colour,
}

/// How a file's dielectric looks on faces that cannot be made solid.
#[derive(Clone, Debug)]
pub struct SheetLook {
    /// What one crossing leaves of white light.
    pub colour: Texture,
    /// Whether the format defines such faces as thin, so that no warning is due.
    pub is_expected: bool,
}

impl ModelMaterial {
    pub fn tiling(&self) -> Tiling {
        self.definition.as_ref().map(|definition| definition.tiling).unwrap_or_default()
    }

    /// The scene's material for a model of this mean `thickness`, and how its sheets would look.
    pub fn instantiate(
        &self,
        name: String,
        thickness: f64,
        assets: &mut Assets,
    ) -> (Material, Option<SheetLook>) {
        let Some(definition) = &self.definition else {
            return (Material::diffuse(name, GREY), None);
        };
        let (mut kind, mut sheets) = (definition.kind.clone(), None);
        if let (MaterialKind::Dielectric(optics), Some(left)) = (&mut kind, definition.transmittance)
        {
            optics.absorption = absorption(left, thickness);
            let colour = Texture::Plain(left.map(|channel| channel.clamp(0.0, 1.0)));
            sheets = Some(SheetLook { colour, is_expected: false });
        }
        if let (Some(colour), Some(map)) = (kind.colour_mut(), &definition.colour_map) {
            match assets.picture(&map.file) {
                Ok(picture) => *colour = Texture::Image { picture, tint: map.factor },
                Err(why) => {
                    let warning = format!("material `{name}` goes without its texture: {why}");
                    assets.warnings.push(warning);
                }
            }
        }
        (Material::new(name, kind), sheets)
    }
}

/// The absorption that leaves `colour` of white light after `distance` (the Beer-Lambert law).
pub fn absorption(colour: Colour, distance: f64) -> Colour {
    const BLACK: f32 = 1e-6;
    colour.map(|left| (libm::log(1.0 / f64::from(left.clamp(BLACK, 1.0))) / distance) as f32)
}

//! A material as a model's file defines it. Its pictures are read only if the scene uses it.

use super::Assets;
use super::maps::{ImageSource, NormalMap, ScalarMap};
use super::pictures::Transfer;
use crate::error::Result;
use crate::optics::{Colour, Material, MaterialKind, Texture};
use crate::tools::obj::Tiling;
use std::sync::Arc;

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
    /// The material without its pictures, as it stays if they cannot be read. A dielectric's
    /// absorption is per unit of the model's own length.
    pub kind: MaterialKind,
    /// For a dielectric, what is left of white light that has crossed the whole model. It takes the
    /// place of the absorption.
    pub transmittance: Option<Colour>,
    /// For a dielectric, its colour where it is an open sheet.
    pub sheet_colour: Colour,
    /// Whether the format defines a dielectric's open faces as thin, so that no warning is due.
    pub expects_sheets: bool,
    /// Whether the file gave a dielectric its priority.
    pub has_priority: bool,
    pub opacity: f32,
    /// A picture of the colour, or of a lamp's radiance, and the factor on it.
    pub colour_map: Option<(ImageSource, Colour)>,
    pub alpha: Alpha,
    /// The radiance that an opaque surface emits besides what it reflects.
    pub glow: Colour,
    /// A factor on `glow`.
    pub glow_map: Option<ImageSource>,
    pub opacity_map: Option<ScalarMap>,
    /// Perceptual roughness, whose square is the GGX alpha.
    pub roughness_map: Option<ScalarMap>,
    /// If its mean is over a half, the surface is a metal.
    pub metallic_map: Option<ScalarMap>,
    pub normal_map: Option<NormalMap>,
    /// To be applied to the texture coordinates of its faces.
    pub tiling: Tiling,
}

/// What the alpha of a colour map means.
#[derive(Clone, Copy, Debug)]
pub enum Alpha {
    Ignored,
    Opacity,
    /// The surface is cut away where it is under this.
    Cutoff(f32),
}

/// How a file's dielectric looks on faces that cannot be made solid.
#[derive(Clone, Debug)]
pub struct SheetLook {
    /// What one crossing leaves of white light.
    pub colour: Texture,
    pub is_expected: bool,
}

/// How large a model is in the scene.
#[derive(Clone, Copy)]
pub struct ModelSize {
    /// The mean edge of its box.
    pub thickness: f64,
    /// The mean factor on its own lengths.
    pub scale: f64,
}

impl ModelMaterial {
    pub fn tiling(&self) -> Tiling {
        self.definition.as_ref().map(|definition| definition.tiling).unwrap_or_default()
    }

    /// The scene's material, and for a dielectric how its sheets would look.
    pub fn instantiate(
        &self,
        name: String,
        size: ModelSize,
        assets: &mut Assets,
    ) -> (Material, Option<SheetLook>) {
        let Some(definition) = &self.definition else {
            return (Material::diffuse(name, GREY), None);
        };
        let (mut material, mut sheets) = (Material::new(name, definition.kind.clone()), None);
        if let MaterialKind::Dielectric(optics) = &mut material.kind {
            optics.absorption = match definition.transmittance {
                Some(left) => absorption(left, size.thickness),
                None => optics.absorption.map(|rate| (rate / size.scale as f32).min(f32::MAX)),
            };
            let colour = Texture::Plain(definition.sheet_colour);
            sheets = Some(SheetLook { colour, is_expected: definition.expects_sheets });
        } else if material.kind.colour().is_some() {
            (material.opacity, material.glow) = (definition.opacity, definition.glow);
            if definition.opacity == 1.0 && definition.colour_map.is_none() && self.sounds_clear() {
                assets.warnings.push(format!(
                    "material `{}` is opaque, though its name suggests otherwise, as many \
                     exporters leave transmission out: replace it with \
                     `materials = {{ {:?} = \"glass\" }}`",
                    material.name, self.name
                ));
            }
        }
        if let Err(why) = definition.add_maps(&mut material, sheets.as_mut(), assets) {
            let warning = format!("material `{}` goes without a texture: {why}", material.name);
            assets.warnings.push(warning);
        }
        (material, sheets)
    }

    /// Whether a word of its name, as in `WineGlass.001`, is that of a dielectric.
    fn sounds_clear(&self) -> bool {
        const CLEAR: [&str; 7] = ["glass", "ice", "icecube", "water", "crystal", "liquid", "glas"];
        let letters: Vec<char> = self.name.chars().collect();
        let joined = |a: &char, b: &char| {
            a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase())
        };
        let mut words = letters.chunk_by(joined).map(String::from_iter);
        words.any(|word| CLEAR.contains(&word.to_lowercase().as_str()))
    }
}

impl MaterialDefinition {
    /// A definition with no pictures.
    pub fn new(kind: MaterialKind) -> Self {
        Self {
            kind,
            transmittance: None,
            sheet_colour: [1.0; 3],
            expects_sheets: false,
            has_priority: false,
            opacity: 1.0,
            colour_map: None,
            alpha: Alpha::Ignored,
            glow: [0.0; 3],
            glow_map: None,
            opacity_map: None,
            roughness_map: None,
            metallic_map: None,
            normal_map: None,
            tiling: Tiling::default(),
        }
    }

    /// Whether it is bright enough all over to light a scene.
    pub fn is_light(&self) -> bool {
        matches!(self.kind, MaterialKind::Emissive { .. })
            || (self.glow_map.is_none() && self.kind.colour().is_some() && peak(self.glow) >= 0.5)
    }

    fn add_maps(
        &self,
        material: &mut Material,
        sheets: Option<&mut SheetLook>,
        assets: &mut Assets,
    ) -> Result<()> {
        if let MaterialKind::Emissive { .. } = material.kind {
            if let Some((source, _)) = &self.colour_map {
                material.set_radiance_map(assets.image(source, Transfer::Srgb)?.picture);
            }
            return Ok(());
        }
        let is_opaque = material.kind.colour().is_some();
        let sheet_colour = sheets.filter(|look| look.is_expected).map(|look| &mut look.colour);
        if let (Some(colour), Some((source, tint))) =
            (material.kind.colour_mut().or(sheet_colour), &self.colour_map)
        {
            let image = assets.image(source, Transfer::Srgb)?;
            *colour = Texture::Image { picture: image.picture, tint: *tint };
            match (image.alpha.filter(|_| is_opaque), self.alpha) {
                (Some(alpha), Alpha::Opacity) => material.set_opacity_map(alpha),
                (Some(alpha), Alpha::Cutoff(least)) => {
                    let mask = alpha.grey(|[alpha, ..]| f32::from(alpha >= least));
                    material.set_opacity_map(Arc::new(mask));
                }
                _ => {}
            }
        }
        if let Some(source) = self.glow_map.as_ref().filter(|_| material.radiance().is_some()) {
            material.set_radiance_map(assets.image(source, Transfer::Srgb)?.picture);
        }
        if let Some(map) = self.opacity_map.as_ref().filter(|_| is_opaque) {
            material.set_opacity_map(Arc::new(map.load(assets)?));
        }
        if let (Some(map), MaterialKind::Glossy { colour, roughness, .. }) =
            (&self.metallic_map, &material.kind)
            && map.load(assets)?.mean() > 0.5
        {
            material.kind = MaterialKind::Metal { colour: colour.clone(), roughness: *roughness };
        }
        if let Some(map) = self.roughness_map.as_ref().filter(|_| self.kind.roughness().is_some()) {
            let alphas = map.load(assets)?.grey(|[perceptual, ..]| perceptual * perceptual);
            material.set_roughness_map(Arc::new(alphas));
        }
        if let Some(map) = &self.normal_map {
            material.set_normal_map(map.load(assets)?);
        }
        Ok(())
    }
}

/// The absorption that leaves `colour` of white light after `distance` (the Beer-Lambert law).
pub fn absorption(colour: Colour, distance: f64) -> Colour {
    const BLACK: f32 = 1e-6;
    colour.map(|left| (libm::log(1.0 / f64::from(left.clamp(BLACK, 1.0))) / distance) as f32)
}

pub fn peak(colour: Colour) -> f32 {
    colour.into_iter().fold(0.0, f32::max)
}

/// The colour with each channel held between 0 and 1.
pub fn reflectance(colour: Colour) -> Colour {
    colour.map(|channel| channel.clamp(0.0, 1.0))
}

/// Whether a surface that glows and reflects is shown as a lamp, which reflects nothing.
pub fn outshines(emission: Colour, base: Colour) -> bool {
    peak(emission) > 0.0 && peak(emission) >= 4.0 * peak(reflectance(base))
}

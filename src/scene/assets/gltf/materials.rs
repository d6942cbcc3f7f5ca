//! Our nearest material to glTF's metallic-roughness model and its extensions.
//!
//! glTF blends metal, dielectric and transmission freely, and each of our materials is one of them,
//! so the larger share decides. A glTF roughness is perceptual: its square is the GGX alpha.

use super::Gltf;
use crate::error::Result;
use crate::geometry::Mesh;
use crate::math::Bounds;
use crate::optics::{Colour, Dielectric, MaterialKind, Texture};
use crate::scene::assets::maps::{Channel, ImageSource, NormalMap, ScalarMap};
use crate::scene::assets::material::{
    Alpha, MaterialDefinition, ModelMaterial, absorption, outshines, peak, reflectance,
};
use crate::scene::build::ranges::{ABBE, IOR, MAX_PRIORITY, NON_NEGATIVE};
use ::gltf::json::extensions::material::Material as Extensions;
use ::gltf::json::extensions::texture::TextureTransform;
use ::gltf::json::material::AlphaMode;
use ::gltf::json::texture::{Info, WrappingMode};
use ::gltf::json::validation::Checked::Valid;
use ::gltf::json::{self, Extras, Index, Material, Value};
use ultraviolet::Vec2;

/// Which texture coordinates a material's pictures use, and how they are transformed.
#[derive(Clone, Copy, PartialEq)]
pub struct UvMapping {
    pub set: u32,
    offset: [f32; 2],
    scale: [f32; 2],
    /// Its sine and cosine.
    rotation: (f32, f32),
}

impl UvMapping {
    fn new(set: u32, transform: Option<&TextureTransform>) -> Self {
        Self {
            set: transform.and_then(|it| it.tex_coord).unwrap_or(set),
            offset: transform.map_or([0.0; 2], |it| it.offset.0),
            scale: transform.map_or([1.0; 2], |it| it.scale.0),
            rotation: libm::sincosf(transform.map_or(0.0, |it| it.rotation.0)),
        }
    }

    /// Our coordinates for the file's, whose v runs down the picture.
    pub fn apply(&self, [u, v]: [f64; 2]) -> Vec2 {
        let ([u, v], (sin, cos)) =
            ([u as f32 * self.scale[0], v as f32 * self.scale[1]], self.rotation);
        let uv = [self.offset[0] + cos * u + sin * v, 1.0 - (self.offset[1] + cos * v - sin * u)];
        uv.map(|x| if x.is_finite() { x } else { 0.0 }).into()
    }
}

/// The base colour with its alpha, its picture, the perceptual roughness and the metalness.
fn base(material: &Material) -> ([f32; 4], Option<&Info>, f32, f32) {
    let pbr = &material.pbr_metallic_roughness;
    match material.extensions.as_ref().and_then(|it| it.pbr_specular_glossiness.as_ref()) {
        Some(old) => {
            (old.diffuse_factor.0, old.diffuse_texture.as_ref(), 1.0 - old.glossiness_factor.0, 0.0)
        }
        None => (
            pbr.base_color_factor.0,
            pbr.base_color_texture.as_ref(),
            pbr.roughness_factor.0,
            pbr.metallic_factor.0,
        ),
    }
}

fn emission(material: &Material) -> Colour {
    let strength = material.extensions.as_ref().and_then(|it| it.emissive_strength.as_ref());
    let (strength, most) =
        (strength.map_or(1.0, |it| it.emissive_strength.0), NON_NEGATIVE.most as f32);
    material.emissive_factor.0.map(|it| (it * strength).max(0.0).min(most))
}

/// The Abbe number. The extension's `dispersion` is 20 divided by it.
fn abbe(extensions: &Extensions) -> Option<f32> {
    let dispersion = extensions.others.get("KHR_materials_dispersion")?["dispersion"].as_f64()?;
    (dispersion > 0.0).then(|| (20.0 / dispersion).clamp(ABBE.least, ABBE.most) as f32)
}

impl Gltf<'_> {
    /// A mesh has one set of texture coordinates, so the material's first picture decides.
    pub fn uv_mapping(&self, index: Option<Index<Material>>) -> Result<UvMapping> {
        let Some(index) = index else { return Ok(UvMapping::new(0, None)) };
        let material = self.get(&self.root.materials, index, "material")?;
        let roughness = material.pbr_metallic_roughness.metallic_roughness_texture.as_ref();
        let infos = [base(material).1, material.emissive_texture.as_ref(), roughness];
        let of_info = |info: &Info| {
            let transform = info.extensions.as_ref().and_then(|it| it.texture_transform.as_ref());
            UvMapping::new(info.tex_coord, transform)
        };
        let of_normals = material.normal_texture.as_ref().map(|normals| {
            let json =
                normals.extensions.as_ref().and_then(|it| it.others.get("KHR_texture_transform"));
            let transform = json.and_then(|json| serde_json::from_value(json.clone()).ok());
            UvMapping::new(normals.tex_coord, transform.as_ref())
        });
        let mut mappings = infos.into_iter().flatten().map(of_info).chain(of_normals);
        let first = mappings.next().unwrap_or(UvMapping::new(0, None));
        if mappings.any(|other| other != first) {
            self.leave_out("different texture coordinates within one material");
        }
        Ok(first)
    }

    /// The `priority` in the `extras` of a node or a material.
    pub fn priority(&self, extras: &Extras) -> Result<Option<u32>> {
        let extras = extras.as_ref().and_then(|raw| serde_json::from_str::<Value>(raw.get()).ok());
        let Some(given) = extras.as_ref().and_then(|it| it.get("priority")) else {
            return Ok(None);
        };
        let is_valid = |it: &f64| it.fract() == 0.0 && (0.0..=MAX_PRIORITY as f64).contains(it);
        let wrong =
            || self.error(format!("`priority` in `extras` is {given}, and no whole number"));
        given.as_f64().filter(is_valid).map(|it| Some(it as u32)).ok_or_else(wrong)
    }

    /// `priority` is the node's, and `mesh` the first primitive with this material.
    pub fn material(
        &self,
        index: Option<Index<Material>>,
        priority: Option<u32>,
        mesh: &Mesh,
    ) -> Result<ModelMaterial> {
        let Some(index) = index else { return Ok(ModelMaterial::default()) };
        let material = self.get(&self.root.materials, index, "material")?;
        let priority = priority.or(self.priority(&material.extras)?);
        let name = material.name.clone().filter(|name| !name.is_empty());
        Ok(ModelMaterial {
            name: name.unwrap_or_else(|| format!("material {}", index.value())),
            definition: Some(match self.lamp(material)? {
                Some(lamp) => lamp,
                None => self.surface(material, priority, mesh)?,
            }),
        })
    }

    fn lamp(&self, material: &Material) -> Result<Option<MaterialDefinition>> {
        let radiance = emission(material);
        let ([r, g, b, _], base_map, ..) = base(material);
        let map = material.emissive_texture.as_ref();
        // A glow in a few places of a map must not turn the whole surface into a lamp.
        let is_patchy = map.zip(base_map).is_some_and(|(a, b)| a.index != b.index);
        if !outshines(radiance, [r, g, b]) || (is_patchy && peak([r, g, b]) > 0.0) {
            return Ok(None);
        }
        Ok(Some(MaterialDefinition {
            colour_map: self.picture(map.map(|it| it.index))?.map(|source| (source, [1.0; 3])),
            ..MaterialDefinition::new(MaterialKind::Emissive { radiance })
        }))
    }

    fn surface(
        &self,
        material: &Material,
        priority: Option<u32>,
        mesh: &Mesh,
    ) -> Result<MaterialDefinition> {
        let ([r, g, b, alpha], base_map, perceptual, metallic) = base(material);
        let (colour, perceptual) = (reflectance([r, g, b]), perceptual.clamp(0.0, 1.0));
        let (roughness, extensions) =
            (perceptual * perceptual, material.extensions.clone().unwrap_or_default());
        let packed = material.pbr_metallic_roughness.metallic_roughness_texture.as_ref();
        let packed = self.picture(packed.map(|it| it.index))?;
        let scalar =
            |channel, factor| packed.clone().map(|source| ScalarMap { source, channel, factor });
        let ior = extensions.ior.as_ref().map(|it| it.ior.0).filter(|&it| IOR.contains(it.into()));
        let ior = ior.unwrap_or(Dielectric::GLASS.ior);
        let transmission = extensions.transmission.as_ref();
        if transmission.is_some_and(|it| it.transmission_texture.is_some()) {
            self.leave_out("transmission textures");
        }

        let plain = Texture::Plain(colour);
        let kind = if metallic >= 0.5 && packed.is_none() {
            MaterialKind::Metal { colour: plain, roughness }
        } else if transmission.is_some_and(|it| it.transmission_factor.0 >= 0.5) {
            let absorption = volume_absorption(colour, &extensions, mesh.bounds());
            let priority = priority.unwrap_or(Dielectric::GLASS.priority);
            if peak(emission(material)) > 0.0 {
                self.leave_out("a glow on a material that transmits");
            }
            MaterialKind::Dielectric(Dielectric {
                abbe: abbe(&extensions),
                absorption,
                roughness,
                ..Dielectric::clear(ior, priority)
            })
        } else {
            MaterialKind::Glossy { colour: plain, roughness, ior: coat_ior(ior, &extensions) }
        };
        let cutoff = material.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0);
        let (opacity, alpha) = match material.alpha_mode {
            Valid(AlphaMode::Blend) => (alpha.clamp(0.0, 1.0), Alpha::Opacity),
            Valid(AlphaMode::Mask) => (f32::from(alpha >= cutoff), Alpha::Cutoff(cutoff / alpha)),
            _ => (1.0, Alpha::Ignored),
        };
        let normals = material.normal_texture.as_ref();
        let strength = normals.map_or(1.0, |it| it.scale.clamp(-1e3, 1e3));
        Ok(MaterialDefinition {
            sheet_colour: colour,
            expects_sheets: true,
            has_priority: priority.is_some(),
            opacity,
            alpha,
            glow: emission(material),
            glow_map: self.picture(material.emissive_texture.as_ref().map(|it| it.index))?,
            colour_map: self.picture(base_map.map(|it| it.index))?.map(|source| (source, colour)),
            roughness_map: scalar(Channel::Green, perceptual),
            metallic_map: scalar(Channel::Blue, metallic),
            normal_map: self
                .picture(normals.map(|it| it.index))?
                .map(|source| NormalMap { source, strength }),
            ..MaterialDefinition::new(kind)
        })
    }

    fn picture(&self, index: Option<Index<json::Texture>>) -> Result<Option<ImageSource>> {
        let Some(index) = index else { return Ok(None) };
        let texture = self.get(&self.root.textures, index, "texture")?;
        if let Some(sampler) = texture.sampler {
            let sampler = self.get(&self.root.samplers, sampler, "sampler")?;
            if [sampler.wrap_s, sampler.wrap_t].contains(&Valid(WrappingMode::MirroredRepeat)) {
                self.leave_out("mirrored repeats of a texture");
            }
        }
        // A texture that only an extension supplies has no source, and the extension is named.
        let has_source = texture.source.value() != u32::MAX as usize;
        has_source.then(|| self.image(texture.source)).transpose()
    }
}

/// The volume's own absorption, and as much again as shows the base colour through the solid.
fn volume_absorption(base: Colour, extensions: &Extensions, bounds: Bounds) -> Colour {
    let size = bounds.size();
    let tint = absorption(base, ((size.x + size.y + size.z) / 3.0).max(1e-12));
    let volume = extensions.volume.as_ref().map_or([0.0; 3], |volume| {
        absorption(volume.attenuation_color.0, f64::from(volume.attenuation_distance.0).max(1e-12))
    });
    std::array::from_fn(|channel| tint[channel] + volume[channel])
}

/// The index whose reflectance at normal incidence is that of `ior`, scaled as `specular` says.
fn coat_ior(ior: f32, extensions: &Extensions) -> f32 {
    let Some(specular) = &extensions.specular else { return ior };
    let scale = specular.specular_factor.0 * peak(specular.specular_color_factor.0);
    let amplitude = ((ior - 1.0).abs() / (ior + 1.0) * scale.max(0.0).sqrt()).min(0.8);
    (1.0 + amplitude) / (1.0 - amplitude)
}

//! Finding materials by name, and numbering those that the scene uses.

use super::error::{At, BuildError, Built};
use super::{check, library};
use crate::optics::{Dielectric, Material, MaterialKind, Texture};
use crate::scene::assets::SheetLook;
use crate::scene::spelling;
use std::collections::{BTreeMap, BTreeSet};

/// What tells one material from another.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum MaterialKey {
    Named(String),
    /// The built-in air, in a scene that defines an `air` of its own.
    ShadowedAir,
    /// The thin form of the solid dielectric with this number.
    Thin(usize),
    /// The droplets of a dielectric, with this priority.
    Droplets(String, u32),
    /// A model's own material. Its absorption depends on the model's `size`, the bits of an f64.
    Imported {
        name: String,
        size: u64,
    },
}

pub struct MaterialTable {
    defined: BTreeMap<String, Material>,
    /// The scene's unit of length, for the built-in materials.
    centimetres: f32,
    /// Indices into `used`.
    numbers: BTreeMap<MaterialKey, usize>,
    /// How the sheets of imported dielectrics look, by index into `used`.
    sheets: BTreeMap<usize, SheetLook>,
    /// In order of first use.
    pub used: Vec<Material>,
}

impl MaterialTable {
    pub fn new(defined: BTreeMap<String, Material>, centimetres: f32) -> Built<Self> {
        defined.iter().try_for_each(|(name, material)| check::material(material).at(name))?;
        let (numbers, sheets, used) = Default::default();
        Ok(Self { defined, centimetres, numbers, sheets, used })
    }

    /// The number of the material of this name.
    pub fn find(&mut self, name: &str) -> Built<usize> {
        let material = self.named(name)?;
        Ok(self.number(MaterialKey::Named(name.into()), || material))
    }

    fn named(&self, name: &str) -> Built<Material> {
        let built_in =
            || Dielectric::built_in(name, self.centimetres).map(|it| dielectric(name, it));
        self.defined.get(name).cloned().or_else(built_in).ok_or_else(|| {
            let mut names: BTreeSet<&str> = self.defined.keys().map(String::as_str).collect();
            library::names().for_each(|name| _ = names.insert(name));
            let help = spelling::advice(name, names);
            BuildError::new(format!("unknown material `{name}`"), help)
        })
    }

    /// The number of a dielectric as droplets have it: with a priority of at least `least`.
    pub fn for_droplets(&mut self, name: &str, least: u32) -> Built<usize> {
        let mut material = self.named(name)?;
        let MaterialKind::Dielectric(Dielectric { priority, .. }) = &mut material.kind else {
            let problem = format!("droplets cannot be of `{name}`, which is no solid dielectric");
            return Err(BuildError::new(problem, "name one, or leave `material` out for water"));
        };
        *priority = least.max(*priority);
        let key = MaterialKey::Droplets(name.into(), *priority);
        material.name = format!("droplets of {name}");
        Ok(self.number(key, || material))
    }

    /// The number of the built-in air, even in a scene that gives its name to something else.
    pub fn air(&mut self) -> usize {
        let air = |name| dielectric(name, Dielectric::AIR);
        if self.defined.get("air").is_none_or(|own| *own == air("air")) {
            self.number(MaterialKey::Named("air".into()), || air("air"))
        } else {
            self.number(MaterialKey::ShadowedAir, || air("built-in air"))
        }
    }

    /// The number of a model's own material, which is made if it is new.
    pub fn imported(
        &mut self,
        key: MaterialKey,
        make: impl FnOnce() -> (Material, Option<SheetLook>),
    ) -> usize {
        let mut look = None;
        let number = self.number(key, || {
            let material;
            (material, look) = make();
            material
        });
        self.sheets.extend(look.map(|look| (number, look)));
        number
    }

    /// The number of the material that the open sheets of a solid dielectric get.
    pub fn thin(&mut self, solid: usize) -> usize {
        let mut material = self.used[solid].clone();
        if let Some(&Dielectric { ior, roughness, frost, .. }) = material.dielectric() {
            let colour = self.sheets.get(&solid).map(|look| look.colour.clone());
            let colour = colour.unwrap_or(Texture::Plain([1.0; 3]));
            material.kind = MaterialKind::Thin { ior, colour, roughness, frost };
        }
        self.number(MaterialKey::Thin(solid), || material)
    }

    /// Whether a dielectric's file means it to be thin wherever it is open.
    pub fn expects_sheets(&self, solid: usize) -> bool {
        self.sheets.get(&solid).is_some_and(|look| look.is_expected)
    }

    /// The number of the material with this key, which is made if it is new.
    fn number(&mut self, key: MaterialKey, make: impl FnOnce() -> Material) -> usize {
        *self.numbers.entry(key).or_insert_with(|| {
            self.used.push(make());
            self.used.len() - 1
        })
    }

    pub fn is_dielectric(&self, number: usize) -> bool {
        self.used[number].dielectric().is_some()
    }
}

fn dielectric(name: &str, optics: Dielectric) -> Material {
    Material::new(name, MaterialKind::Dielectric(optics))
}

/// Whether it is a lamp, or glows.
pub fn emits(material: &Material) -> bool {
    material.radiance().is_some()
}

//! Finding materials by name, and numbering those that the scene uses.

use super::check;
use super::error::{At, BuildError, Built};
use crate::optics::{Dielectric, Material, MaterialKind, Texture};
use crate::scene::assets::SheetLook;
use crate::scene::spelling;
use std::collections::BTreeMap;

const BUILT_IN: [(&str, Dielectric); 4] = [
    ("air", Dielectric::AIR),
    ("glass", Dielectric::GLASS),
    ("ice", Dielectric::ICE),
    ("water", Dielectric::WATER),
];

/// What tells one material from another.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum MaterialKey {
    Named(String),
    /// The built-in air, in a scene that defines an `air` of its own.
    ShadowedAir,
    /// The thin form of the solid dielectric with this number.
    Thin(usize),
    /// A model's own material. Its absorption depends on the model's `size`, the bits of an f64.
    Imported {
        name: String,
        size: u64,
    },
}

pub struct MaterialTable {
    defined: BTreeMap<String, Material>,
    /// Indices into `used`.
    numbers: BTreeMap<MaterialKey, usize>,
    /// How the sheets of imported dielectrics look, by index into `used`.
    sheets: BTreeMap<usize, SheetLook>,
    /// In order of first use.
    pub used: Vec<Material>,
}

impl MaterialTable {
    pub fn new(mut defined: BTreeMap<String, Material>) -> Built<Self> {
        defined.iter().try_for_each(|(name, material)| check::material(material).at(name))?;
        for (name, optics) in BUILT_IN {
            defined.entry(name.into()).or_insert_with(|| dielectric(name, optics));
        }
        Ok(Self { defined, numbers: BTreeMap::new(), sheets: BTreeMap::new(), used: Vec::new() })
    }

    /// The number of the material of this name.
    pub fn find(&mut self, name: &str) -> Built<usize> {
        let Some(material) = self.defined.get(name).cloned() else {
            let help = spelling::advice(name, self.defined.keys().map(String::as_str));
            return Err(BuildError::new(format!("unknown material `{name}`"), help));
        };
        Ok(self.number(MaterialKey::Named(name.into()), || material))
    }

    /// The number of the built-in air, even in a scene that gives its name to something else.
    pub fn air(&mut self) -> usize {
        let air = |name| dielectric(name, Dielectric::AIR);
        if self.defined["air"] == air("air") {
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

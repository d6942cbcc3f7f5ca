//! Finding materials by name, and numbering those that the scene uses.

use super::check;
use super::error::{At, BuildError, Built};
use crate::optics::{Dielectric, Material, MaterialKind};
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
    /// In order of first use.
    pub used: Vec<Material>,
}

impl MaterialTable {
    pub fn new(mut defined: BTreeMap<String, Material>) -> Built<Self> {
        defined.iter().try_for_each(|(name, material)| check::material(material).at(name))?;
        for (name, optics) in BUILT_IN {
            defined.entry(name.into()).or_insert_with(|| dielectric(name, optics));
        }
        Ok(Self { defined, numbers: BTreeMap::new(), used: Vec::new() })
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

    /// The number of the material with this key, which is made if it is new.
    pub fn number(&mut self, key: MaterialKey, make: impl FnOnce() -> Material) -> usize {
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

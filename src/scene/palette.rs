//! Finding materials by name, and numbering those that the scene uses.

use super::files::Files;
use super::format::MaterialEntry;
use super::materials::{self, GLASS_IOR, clear};
use super::source::Place;
use super::spelling;
use crate::error::Result;
use crate::optics::{Dielectric, Material, MaterialKind};
use std::collections::BTreeMap;

const AIR: Dielectric = clear(1.0, 1);
pub const GLASS: Dielectric = clear(GLASS_IOR, 2);
/// None absorbs, since the unit of length is unknown.
const BUILT_IN: [(&str, Dielectric); 4] =
    [("air", AIR), ("glass", GLASS), ("ice", clear(1.31, 3)), ("water", clear(1.333, 4))];

/// What tells one material from another.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Named(String),
    ShadowedAir,
    /// The thickness, as the bits of an f64, sets how strongly a transparent record absorbs.
    Mtl {
        name: String,
        thickness: u64,
    },
}

pub struct Palette {
    known: BTreeMap<String, Material>,
    /// Indices into `used`.
    numbers: BTreeMap<Key, usize>,
    pub used: Vec<Material>,
}

impl Palette {
    pub fn new(
        entries: &BTreeMap<String, MaterialEntry>,
        place: Place,
        files: &mut Files,
    ) -> Result<Self> {
        let mut known =
            BTreeMap::from(BUILT_IN.map(|(name, optics)| (name.into(), plain(name, optics))));
        for (name, entry) in entries {
            known.insert(name.clone(), materials::declared(name, entry, place.key(name), files)?);
        }
        Ok(Self { known, numbers: BTreeMap::new(), used: Vec::new() })
    }

    /// The number of the material that the scene names at `place`.
    pub fn find(&mut self, name: &str, place: Place) -> Result<usize> {
        let Some(material) = self.known.get(name) else {
            let advice = spelling::advice(name, self.known.keys().map(String::as_str));
            let fault = format!("unknown material `{name}`");
            return Err(place.error(fault, advice));
        };
        let material = material.clone();
        Ok(self.number(Key::Named(name.into()), || material))
    }

    /// The number of the built-in air, even in a scene that gives its name to something else.
    pub fn air(&mut self) -> usize {
        if self.known["air"] == plain("air", AIR) {
            self.number(Key::Named("air".into()), || plain("air", AIR))
        } else {
            self.number(Key::ShadowedAir, || plain("built-in air", AIR))
        }
    }

    /// The number of the material with this key, which is made if it is new.
    pub fn number(&mut self, key: Key, make: impl FnOnce() -> Material) -> usize {
        *self.numbers.entry(key).or_insert_with(|| {
            self.used.push(make());
            self.used.len() - 1
        })
    }

    pub fn is_dielectric(&self, number: usize) -> bool {
        self.used[number].dielectric().is_some()
    }
}

fn plain(name: &str, optics: Dielectric) -> Material {
    Material { name: name.into(), kind: MaterialKind::Dielectric(optics), bump: None }
}

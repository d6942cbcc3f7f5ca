//! The identity of a render: everything that decides the value of a sample. Films may be added
//! together only if they share one.

use serde::{Deserialize, Serialize};
use std::fmt;

/// Two films hold samples of one image if their identities are equal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    /// Of the geometry, materials, lights and camera.
    pub scene: Fingerprint,
    /// The width and height of the whole image.
    pub size: [u32; 2],
    /// Chooses the random numbers.
    pub seed: u64,
    /// The most bounces on one path.
    pub max_bounces: u32,
    /// The photon setting, as `--photons` spells it.
    pub photons: String,
    /// Only in the files of frazil 0.1.0, where a saved map took the place of `photons`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub photon_map: Option<Fingerprint>,
}

impl Identity {
    /// Says what this identity has where `other` has something else, if they differ.
    pub fn difference(&self, other: &Self) -> Option<String> {
        let had_map = self.photon_map.is_some() || other.photon_map.is_some();
        let pairs = self.fields().into_iter().zip(other.fields());
        let differences: Vec<String> = pairs
            .filter(|(ours, theirs)| ours != theirs && !(had_map && ours.0 == "--photons"))
            .map(|((name, ours), (_, theirs))| format!("{name} is {ours}, not {theirs}"))
            .collect();
        (!differences.is_empty()).then(|| differences.join("; "))
    }

    /// Its values as text. Stored checksums are taken over this, so it must not change.
    pub(super) fn describe(&self) -> String {
        self.fields().map(|(_, value)| value).join(" ")
    }

    fn fields(&self) -> [(&'static str, String); 5] {
        let [width, height] = self.size;
        [
            ("the scene (a hash of its objects, lights and camera)", self.scene.to_string()),
            ("--size", format!("{width}x{height}")),
            ("--seed", self.seed.to_string()),
            ("--max-bounces", self.max_bounces.to_string()),
            ("--photons", self.photons.clone()),
        ]
    }
}

/// A hash, written in hexadecimal because many readers of JSON round large numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Fingerprint(pub u64);

impl fmt::Display for Fingerprint {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:016x}", self.0)
    }
}

impl From<Fingerprint> for String {
    fn from(fingerprint: Fingerprint) -> Self {
        fingerprint.to_string()
    }
}

impl TryFrom<String> for Fingerprint {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&text, 16).map(Self)
    }
}

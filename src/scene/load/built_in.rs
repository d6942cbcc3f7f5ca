//! The scenes of `scenes/`, which are part of the binary.

use super::Request;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::scene::toml::SceneText;
use crate::scene::{Scene, SceneBuilder, spelling};
use std::path::Path;

/// A scene that needs no file.
#[derive(Clone, Copy, Debug)]
pub struct BuiltIn {
    /// The name by which [`Scene::load`](crate::scene::Scene::load) knows it.
    pub name: &'static str,
    /// Its TOML.
    pub text: &'static str,
}

macro_rules! scenes {
    ($($name:literal),* $(,)?) => {
        &[$(BuiltIn {
            name: $name,
            text: include_str!(concat!("../../../scenes/", $name, ".toml")),
        }),*]
    };
}

/// Every built-in scene.
pub const ALL: &[BuiltIn] = scenes![
    "on-the-rocks",
    "beer",
    "champagne",
    "iced-tea",
    "orange-juice",
    "diamond",
    "ice-cube",
    "ice-in-glass",
    "frosted-cube",
    "heap-of-cubes",
    "frozen-ring",
    "fizzy-drink",
    "ice-sculpture",
    "drink-with-priorities",
    "drink-without-priorities",
    "stress-10k",
    "stress-100k",
    "stress-1m",
    "stress-10m"
];

/// The built-in scene of this name.
pub fn find(name: &str) -> Result<&'static BuiltIn> {
    ALL.iter().find(|scene| scene.name == name).ok_or_else(|| {
        let advice = spelling::advice(name, ALL.iter().map(|scene| scene.name));
        Error::Invalid(format!("no built-in scene is named `{name}`: {advice}"))
    })
}

impl BuiltIn {
    /// The scene, after `adjust` has changed its builder.
    pub fn build(
        &self,
        adjust: impl FnOnce(&mut SceneBuilder),
        progress: &dyn Progress,
    ) -> Result<Scene> {
        self.source().build(Path::new(""), &Request::default(), adjust, progress)
    }

    pub(super) fn source(&self) -> SceneText<'static> {
        SceneText::new(Path::new(self.name), self.text)
    }

    /// One line on what it shows: its first comment.
    pub fn summary(&self) -> &'static str {
        self.text.lines().find_map(|line| line.strip_prefix('#')).unwrap_or_default().trim()
    }
}

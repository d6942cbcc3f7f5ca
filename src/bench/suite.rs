//! The scenes to time.

use crate::error::Result;
use crate::progress::Progress;
use crate::scene::{Scene, built_in};
use std::fmt;
use std::path::Path;

/// A scene to time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    /// Anything that [`Scene::load`] takes.
    Source(String),
    /// The cube of the stress scenes with this many bubbles.
    Bubbles(u32),
    /// That cube with no bubbles, melted into a fine mesh.
    Mesh,
}

impl Subject {
    /// Clouds in and out of cache, overlapping dielectrics, and triangles.
    pub fn standard() -> Vec<Self> {
        let scenes = ["stress-100k", "stress-1m", "ice-in-glass"];
        scenes.into_iter().map(|name| Self::Source(name.into())).chain([Self::Mesh]).collect()
    }

    pub(super) fn load(&self, progress: &dyn Progress) -> Result<Scene> {
        let keys = match *self {
            Self::Source(ref source) => return Scene::load(source, progress),
            Self::Bubbles(count) => toml::toml! { bubbles = { count = count, seed = 1 } },
            Self::Mesh => toml::toml! {
                rounding = 0.5
                waves = { height = 0.015, size = 0.18 }
            },
        };
        let mut scene: toml::Table =
            built_in::find("stress-10k")?.text.parse().expect("valid TOML");
        let cube = scene["objects"][0].as_table_mut().expect("the cube comes first");
        cube.remove("bubbles");
        cube.extend(keys);
        Scene::from_toml(&scene.to_string(), Path::new(""), progress)
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Source(source) => out.pad(source),
            Self::Bubbles(count) => write!(out, "bubbles-{count}"),
            Self::Mesh => out.pad("melted-mesh"),
        }
    }
}

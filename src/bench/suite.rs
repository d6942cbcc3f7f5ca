//! The scenes to time.

use crate::error::Result;
use crate::geometry::shapes::Waves;
use crate::progress::Progress;
use crate::scene::{Geometry, Scene, SceneBuilder, built_in};
use crate::tools::bubbles::Recipe;
use std::fmt;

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
        if let Self::Source(source) = self {
            return Scene::load(source, progress);
        }
        let adjust = |builder: &mut SceneBuilder| {
            let cube = &mut builder.objects[0];
            cube.bubbles.clear();
            if let Self::Bubbles(count) = *self {
                cube.bubbles.push(Recipe { seed: 1, ..Recipe::new(count as usize) }.into());
            } else if let Geometry::Box { rounding, waves, .. } = &mut cube.geometry {
                (*rounding, *waves) = (0.5, Some(Waves { height: 0.015, size: 0.18, seed: 0 }));
            }
        };
        built_in::find("stress-10k")?.build(adjust, progress)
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

//! The scenes to time.

use super::interior;
use crate::error::Result;
use crate::geometry::shapes::Waves;
use crate::progress::Progress;
use crate::scene::{Environment, Geometry, Light, Material, ObjectSpec, RawGeometry};
use crate::scene::{Scene, SceneBuilder, Shape, built_in};
use crate::tools::bubbles::Recipe;
use std::fmt;
use std::path::Path;

/// A scene to time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    /// Anything that [`Scene::load`] takes. A mesh file is timed as it is.
    Source(String),
    /// The cube of the stress scenes with this many bubbles.
    Bubbles(u32),
    /// That cube with no bubbles, melted into a fine mesh.
    Mesh,
    /// A room with large, thin and tiny triangles.
    Interior,
}

impl Subject {
    /// Clouds in and out of cache, overlapping dielectrics, one mesh and a room.
    pub fn standard() -> Vec<Self> {
        let scenes = ["stress-100k", "stress-1m", "ice-in-glass"];
        scenes
            .into_iter()
            .map(|name| Self::Source(name.into()))
            .chain([Self::Mesh, Self::Interior])
            .collect()
    }

    /// The generated scene of this name, or else whatever [`Scene::load`] makes of it.
    pub fn named(name: &str) -> Self {
        let is_it = |subject: &Self| subject.to_string() == name && !Path::new(name).exists();
        [Self::Mesh, Self::Interior].into_iter().find(is_it).unwrap_or(Self::Source(name.into()))
    }

    pub(super) fn is_bare_mesh(&self) -> bool {
        matches!(self, Self::Source(source) if RawGeometry::is_bare_mesh(source))
    }

    pub(super) fn load(&self, progress: &dyn Progress) -> Result<Scene> {
        match self {
            Self::Source(source) if self.is_bare_mesh() => return matte(source, progress),
            Self::Source(source) => return Scene::load(source, progress),
            Self::Interior => return interior::builder().build(progress),
            Self::Bubbles(_) | Self::Mesh => {}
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

/// A mesh with no repair and nothing added to it, in matte grey under a sky and a sun.
fn matte(source: &str, progress: &dyn Progress) -> Result<Scene> {
    let RawGeometry { shapes, inputs, warnings } = RawGeometry::load(source, progress)?;
    let (direction, angle) = ([-0.4, -0.8, -0.45].into(), Light::SUN_ANGLE);
    let mut builder = SceneBuilder::new();
    builder
        .environment(Environment::uniform([0.5; 3]))
        .light(Light::Sun { direction, irradiance: [2.0; 3], angle })
        .material(Material::diffuse("matte", [0.6; 3]));
    for shape in shapes {
        if let Shape::Mesh { mesh, .. } = shape {
            builder.object(ObjectSpec::new(mesh).material("matte"));
        }
    }
    let mut scene = builder.build(progress)?;
    scene.inputs = inputs;
    scene.warnings.extend(warnings);
    Ok(scene)
}

impl fmt::Display for Subject {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Source(source) => out.pad(source),
            Self::Bubbles(count) => write!(out, "bubbles-{count}"),
            Self::Mesh => out.pad("melted-mesh"),
            Self::Interior => out.pad("interior"),
        }
    }
}

//! An object with its material, transform, copies and bubbles.

use super::Geometry;
use crate::tools::bubbles::{Droplets, Recipe};
use std::collections::BTreeMap;
use ultraviolet::DVec3;

/// One object for a [`SceneBuilder`](crate::scene::SceneBuilder). Its methods are named after the
/// keys of `[[objects]]` in a scene file.
#[derive(Clone, Debug)]
#[must_use]
pub struct ObjectSpec {
    pub(crate) geometry: Geometry,
    pub(crate) name: Option<String>,
    pub(crate) material: Option<String>,
    /// The scene's material for each name that a model's file gives to one.
    pub(crate) materials: BTreeMap<String, String>,
    pub(crate) transform: Transform,
    pub(crate) copies: Option<Vec<Transform>>,
    pub(crate) bubbles: Vec<BubbleSpec>,
    pub(crate) droplets: Option<DropletSpec>,
    pub(crate) smooth: Option<f64>,
    pub(crate) visible: bool,
    pub(crate) catcher: bool,
    pub(crate) depth: Option<f64>,
    /// The file that the geometry came from, as the user wrote it. Default names derive from it.
    pub(crate) file: Option<String>,
    /// Decides the order in which unnamed objects of one kind are numbered.
    pub(crate) sort_key: Option<String>,
}

impl ObjectSpec {
    /// An object at the origin. Unless it is a model, it still needs a [material](Self::material).
    pub fn new(geometry: impl Into<Geometry>) -> Self {
        let geometry = geometry.into();
        let file = match &geometry {
            Geometry::Model(model) => model.files.first().map(|path| path.to_string_lossy().into()),
            _ => None,
        };
        Self {
            geometry,
            name: None,
            material: None,
            materials: BTreeMap::new(),
            transform: Transform::default(),
            copies: None,
            bubbles: Vec::new(),
            droplets: None,
            smooth: None,
            visible: true,
            catcher: false,
            depth: None,
            file,
            sort_key: None,
        }
    }

    /// What messages call it.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// The name of its material: one given to the builder, or a built-in one such as `ice`.
    pub fn material(self, name: impl Into<String>) -> Self {
        Self { material: Some(name.into()), ..self }
    }

    /// Puts a material of the scene in place of one that a model's file names.
    pub fn replace_material(mut self, in_file: impl Into<String>, by: impl Into<String>) -> Self {
        self.materials.insert(in_file.into(), by.into());
        self
    }

    /// Its scale, rotation and position together.
    pub fn transform(self, transform: Transform) -> Self {
        Self { transform, ..self }
    }

    /// A factor along each axis. A negative one mirrors.
    pub fn scale(mut self, factors: impl Into<DVec3>) -> Self {
        self.transform.scale = factors.into();
        self
    }

    /// Degrees about x, then y, then z.
    pub fn rotate(mut self, degrees: impl Into<DVec3>) -> Self {
        self.transform.rotation = Rotation::Euler(degrees.into());
        self
    }

    /// Turns its +y toward a point, in place of [`rotate`](Self::rotate).
    pub fn look_at(mut self, point: impl Into<DVec3>) -> Self {
        self.transform.rotation = Rotation::LookAt(point.into());
        self
    }

    /// Where its origin goes.
    pub fn position(mut self, point: impl Into<DVec3>) -> Self {
        self.transform.position = point.into();
        self
    }

    /// Repeats it. Each copy's transform is applied after the object's own.
    pub fn copies(self, copies: impl IntoIterator<Item = Transform>) -> Self {
        Self { copies: Some(copies.into_iter().collect()), ..self }
    }

    /// Adds a population of bubbles to a dielectric. Each copy gets different ones.
    pub fn bubbles(mut self, population: impl Into<BubbleSpec>) -> Self {
        self.bubbles.push(population.into());
        self
    }

    /// Covers its outside with condensation. Each copy gets different droplets.
    pub fn droplets(self, droplets: impl Into<DropletSpec>) -> Self {
        Self { droplets: Some(droplets.into()), ..self }
    }

    /// Makes a solid of a rectangle or an open mesh, reaching this far behind its front.
    pub fn depth(self, depth: f64) -> Self {
        Self { depth: Some(depth), ..self }
    }

    /// Whether camera rays see it. It gives light, casts shadows and is reflected either way.
    pub fn visible(self, visible: bool) -> Self {
        Self { visible, ..self }
    }

    /// Whether it shows only the shadows, caustics and reflections of the other objects.
    pub fn catcher(self, catcher: bool) -> Self {
        Self { catcher, ..self }
    }

    /// Shades faces without normals smoothly across edges that bend by less than this angle.
    pub fn smooth(self, degrees: f64) -> Self {
        Self { smooth: Some(degrees), ..self }
    }
}

/// A scale, then a rotation, then a translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// A factor along each axis. A negative one mirrors.
    pub scale: DVec3,
    /// The rotation.
    pub rotation: Rotation,
    /// Where the origin goes.
    pub position: DVec3,
}

/// How an object is turned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rotation {
    /// Degrees about the fixed x axis, then y, then z.
    Euler(DVec3),
    /// Its +y faces this point, and its x stays level.
    LookAt(DVec3),
}

impl Default for Transform {
    fn default() -> Self {
        Self::at(DVec3::zero())
    }
}

impl Transform {
    /// A translation alone.
    pub fn at(position: impl Into<DVec3>) -> Self {
        let rotation = Rotation::Euler(DVec3::zero());
        Self { scale: DVec3::one(), rotation, position: position.into() }
    }
}

/// One population of bubbles in an object. A [`Recipe`] converts to one of air.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BubbleSpec {
    /// How many there are, how large, and where. Lengths are in the scene's units.
    pub recipe: Recipe,
    /// The name of the dielectric that fills them. Default: the built-in air.
    pub material: Option<String>,
    /// The object or group of a model that holds them. Default: its only dielectric.
    pub object: Option<String>,
}

impl From<Recipe> for BubbleSpec {
    fn from(recipe: Recipe) -> Self {
        Self { recipe, material: None, object: None }
    }
}

/// The condensation on an object. [`Droplets`] convert to those of water.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DropletSpec {
    /// How many there are, and how large. Lengths are in the scene's units.
    pub droplets: Droplets,
    /// The name of their dielectric. Default `water`.
    pub material: Option<String>,
}

impl From<Droplets> for DropletSpec {
    fn from(droplets: Droplets) -> Self {
        Self { droplets, material: None }
    }
}

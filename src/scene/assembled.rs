//! A built scene: every name resolved, every value checked, every object in place.
//! Positions are f64, in the user's frame.

use super::build::{Framing, Planes};
use crate::geometry::{Mesh, SphereList};
use crate::math::{Affine, Bounds};
use crate::optics::{Colour, Material, Picture};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use ultraviolet::DVec3;

/// A scene with its meshes read and repaired and its bubbles generated.
#[derive(Clone, Debug)]
pub struct Scene {
    /// The built-in name, or the stem of the file.
    pub(crate) name: String,
    pub(crate) settings: Settings,
    pub(crate) environment: Environment,
    pub(crate) lights: Vec<Light>,
    pub(crate) materials: Vec<Material>,
    pub(crate) objects: Vec<Object>,
    pub(crate) groups: Vec<Group>,
    /// Every file that was read, so that no output overwrites one.
    pub(crate) inputs: Vec<PathBuf>,
    pub(crate) warnings: Vec<String>,
    pub(super) planes: Planes,
    pub(super) framing: Framing,
}

impl Scene {
    /// The same lights and materials around other objects.
    pub(crate) fn with_objects(&self, objects: Vec<Object>, groups: Vec<Group>) -> Self {
        Self {
            name: self.name.clone(),
            settings: self.settings,
            environment: self.environment.clone(),
            lights: self.lights.clone(),
            materials: self.materials.clone(),
            objects,
            groups,
            inputs: Vec::new(),
            warnings: Vec::new(),
            planes: Planes { placements: Vec::new(), ..self.planes },
            framing: self.framing,
        }
    }

    /// The size, samples and bounces that the scene asks for.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// Its camera, for other sizes and views than that of [`Self::settings`].
    pub fn framing(&self) -> Framing {
        self.framing
    }

    /// What was put right or passed over while loading, such as holes that were capped.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

/// How a scene asks to be rendered: its camera and its `[render]` table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// Where the scene is seen from.
    pub camera: Camera,
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// Samples a pixel.
    pub spp: u32,
    /// For adaptive sampling, the displayed error at which it stops, as a share of white.
    pub noise: Option<f32>,
    /// The cap on samples a pixel in adaptive sampling. It is `spp` if the scene gives that.
    pub most_spp: u32,
    /// The most bounces on one path.
    pub max_bounces: u32,
    /// Chooses the random numbers.
    pub seed: u64,
}

/// A thin-lens camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The centre of the lens.
    pub position: DVec3,
    /// A point in the middle of the view, other than `position`.
    pub look_at: DVec3,
    /// The direction that is up in the image. It must not be parallel to the line of sight.
    pub up: DVec3,
    /// Perspective or orthographic, and how much is in view.
    pub projection: Projection,
    /// How far the view is moved right and up without turning, in heights of the image.
    pub shift: [f64; 2],
    /// The radius of the lens; 0 keeps everything sharp.
    pub aperture: f64,
    /// The distance to the plane that is in focus.
    pub focus_distance: f64,
}

/// How a camera maps the scene to the image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Rays fan out from the lens.
    Perspective {
        /// The vertical field of view, in degrees.
        fov: f64,
    },
    /// Rays are parallel.
    Orthographic {
        /// The height of the view.
        height: f64,
    },
}

/// The light that arrives from infinitely far away.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Environment {
    /// The sky's radiance, or the factor on its picture.
    pub radiance: Colour,
    /// A latitude-longitude map whose top row is +y and whose middle column is -z.
    pub picture: Option<Arc<Picture>>,
    /// Degrees about +y.
    pub rotation: f64,
    /// What the camera sees in its place, directly or through glass.
    pub background: Background,
}

/// What is behind the objects. It gives no light, and reflections do not show it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Background {
    /// The environment itself.
    #[default]
    Sky,
    /// Nothing: the image has alpha.
    Transparent,
    /// One radiance.
    Colour(Colour),
    /// A latitude-longitude panorama if it is twice as wide as it is high, and otherwise a
    /// backplate that fills the view.
    Picture(Arc<Picture>),
}

impl Environment {
    /// The same radiance from every direction.
    pub fn uniform(radiance: Colour) -> Self {
        Self { radiance, picture: None, rotation: 0.0, background: Background::Sky }
    }

    /// An environment map.
    pub fn map(picture: impl Into<Arc<Picture>>) -> Self {
        Self { picture: Some(picture.into()), ..Self::uniform([1.0; 3]) }
    }
}

/// A light that has no surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Light {
    /// Shines equally in all directions.
    Point {
        /// Where it is.
        position: DVec3,
        /// Its power per steradian.
        intensity: Colour,
    },
    /// Shines in a cone.
    Spot {
        /// Where it is.
        position: DVec3,
        /// The cone's axis. In a built scene it is a unit vector.
        direction: DVec3,
        /// Its power per steradian, within the cone.
        intensity: Colour,
        /// The width of the whole cone in degrees, up to 179.
        angle: f64,
        /// The share of the cone's solid angle, from its edge inward, over which it fades.
        blend: f64,
        /// The radius of the disc that it shines from, which softens its shadows.
        radius: f64,
    },
    /// A disc infinitely far away.
    Sun {
        /// The way that its light travels. In a built scene it is a unit vector.
        direction: DVec3,
        /// The power per unit area on a surface that faces it.
        irradiance: Colour,
        /// The width of the disc in degrees, from 0 to 179.
        angle: f64,
    },
}

impl Light {
    /// The width of the real sun, in degrees.
    pub const SUN_ANGLE: f64 = 0.53;
}

/// All that one object of the builder became: its copies, their parts and their bubbles.
#[derive(Clone, Debug)]
pub struct Group {
    pub name: String,
    /// Indices into the scene's objects.
    pub objects: Range<usize>,
    pub visible: bool,
    pub catcher: bool,
}

/// One copy of one object in one material, or one population of its bubbles, pockets or droplets.
#[derive(Clone, Debug)]
pub struct Object {
    /// Unique in the scene. An unnamed object's does not depend on its place in the file.
    pub name: String,
    pub shape: Shape,
    /// An index into the scene's materials.
    pub material: usize,
    /// For bubbles and pockets, the index of the object that holds them. They lie wholly inside
    /// it, and touch neither it nor its other bubbles and pockets.
    pub host: Option<usize>,
    /// The object's rotation and position, without its scale: the frame of bumps and checkers.
    pub frame: Affine,
    /// Whether it is a floor that reaches the horizon, whose bounds say nothing about the scene.
    pub is_plane: bool,
    /// Whether it is condensation, which is meant to be partly sunk into another object.
    pub is_droplets: bool,
}

#[derive(Clone, Debug)]
pub enum Shape {
    /// The mesh of a dielectric is closed and faces out of the solid, and `shells` numbers the
    /// connected piece of each triangle from 0. For other materials `shells` is empty.
    Mesh {
        mesh: Mesh,
        shells: Vec<u32>,
    },
    Spheres(SphereList),
}

impl Object {
    /// An object with no host, which is neither a plane nor droplets.
    pub fn new(name: String, shape: Shape, material: usize, frame: Affine) -> Self {
        Self { name, shape, material, host: None, frame, is_plane: false, is_droplets: false }
    }

    /// The box in which precision matters: all of the object, or the middle square of a plane.
    pub fn extent(&self) -> Bounds {
        self.middle_of_plane().as_ref().unwrap_or(&self.shape).bounds()
    }

    /// If it is a plane, its middle square.
    pub fn middle_of_plane(&self) -> Option<Shape> {
        let (Shape::Mesh { mesh, .. }, true) = (&self.shape, self.is_plane) else { return None };
        let (positions, triangles) = (mesh.positions.clone(), mesh.triangles[..2].to_vec());
        let mesh = Mesh { positions, triangles, ..Mesh::default() };
        Some(Shape::Mesh { mesh, shells: Vec::new() })
    }
}

impl Shape {
    pub fn sphere_count(&self) -> usize {
        if let Self::Spheres(list) = self { list.spheres.len() } else { 0 }
    }

    pub fn bounds(&self) -> Bounds {
        match self {
            Self::Mesh { mesh, .. } => mesh.bounds(),
            Self::Spheres(list) => list.bounds(),
        }
    }
}

//! The scene builder. `assemble` lists its steps.
//!
//! Every object is `prepare`d (checked, tessellated, divided by material and counted against the
//! `budget`) before any is built, so that a mistake in the last one is reported at once. Then
//! `solids` repairs the dielectrics, and `instances` places each copy. The `camera`, each
//! `plane` and the `contents` (bubbles and droplets) come last, as each depends on all the objects.

mod assemble;
mod bubbles;
mod budget;
mod camera;
mod check;
mod contents;
mod displacement;
mod error;
mod instances;
pub(super) mod library;
mod local;
mod materials;
mod names;
mod parts;
mod placement;
mod plane;
mod prepare;
pub(super) mod ranges;
mod shapes;
mod solids;

pub(super) use assemble::Purpose;
pub use camera::Framing;
pub(super) use error::{BuildError, KeyStep};
pub(super) use plane::Planes;

use super::assets::Assets;
use super::{CameraSpec, Environment, Light, ObjectSpec, Scene};
use crate::error::Result;
use crate::optics::Material;
use crate::progress::Progress;
use crate::tools::bubbles::Profile;
use std::collections::BTreeMap;

/// Builds a [`Scene`] from memory: checks every value, repairs the meshes of dielectrics, places
/// the copies and generates the bubbles.
///
/// Space is right-handed with y up, angles are in degrees, and lengths are in any one unit.
///
/// ```
/// use frazil::bubbles::Recipe;
/// use frazil::scene::{CameraSpec, Environment, Geometry, Material, ObjectSpec, SceneBuilder};
///
/// let corners = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 2.0]];
/// let faces = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
/// let ice = ObjectSpec::new(Geometry::mesh(corners, faces)).material("ice");
///
/// let mut builder = SceneBuilder::new();
/// builder
///     .size([320, 240])
///     .camera(CameraSpec::new([4.0, 3.0, 5.0], [0.5, 0.5, 0.5]))
///     .environment(Environment::uniform([1.0; 3]))
///     .material(Material::diffuse("slate", [0.1, 0.1, 0.15]))
///     .object(ObjectSpec::new(Geometry::Plane).material("slate"))
///     .object(ice.bubbles(Recipe::new(500)));
/// let scene = builder.build(&())?;
///
/// assert_eq!(frazil::World::build(scene, &())?.summary().spheres, 500);
/// # Ok::<(), frazil::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SceneBuilder {
    pub(super) name: String,
    size: [u32; 2],
    spp: Option<u32>,
    noise: Option<f32>,
    max_bounces: u32,
    seed: u64,
    time: f64,
    centimetres: f32,
    camera: CameraSpec,
    environment: Environment,
    lights: Vec<Light>,
    materials: BTreeMap<String, Material>,
    pub(crate) objects: Vec<ObjectSpec>,
    pub(super) assets: Assets,
}

impl Default for SceneBuilder {
    fn default() -> Self {
        Self::new()
    }
}

impl SceneBuilder {
    /// An empty scene under a black sky.
    pub fn new() -> Self {
        Self {
            name: "scene".into(),
            size: [800, 600],
            spp: None,
            noise: None,
            max_bounces: 1024,
            seed: 0,
            time: 0.0,
            centimetres: 1.0,
            camera: CameraSpec::default(),
            environment: Environment::uniform([0.0; 3]),
            lights: Vec::new(),
            materials: BTreeMap::new(),
            objects: Vec::new(),
            assets: Assets::default(),
        }
    }

    /// The image's width and height in pixels. Default 800 by 600.
    pub fn size(&mut self, size: [u32; 2]) -> &mut Self {
        self.size = size;
        self
    }

    /// Samples a pixel. Default 64. With [`Self::noise`] it is a cap, by default 4096.
    pub fn spp(&mut self, spp: u32) -> &mut Self {
        self.spp = Some(spp);
        self
    }

    /// Samples each part of the image until its displayed error is under this share of white.
    pub fn noise(&mut self, noise: f32) -> &mut Self {
        self.noise = Some(noise);
        self
    }

    /// The most bounces on one path. Default 1024.
    pub fn max_bounces(&mut self, max_bounces: u32) -> &mut Self {
        self.max_bounces = max_bounces;
        self
    }

    /// Chooses the render's random numbers. Default 0.
    pub fn seed(&mut self, seed: u64) -> &mut Self {
        self.seed = seed;
        self
    }

    /// The unit of length in centimetres, to which the built-in materials are converted. Default 1.
    pub fn unit(&mut self, centimetres: f32) -> &mut Self {
        self.centimetres = centimetres;
        self
    }

    /// The time in seconds, with which rising bubbles move. Default 0.
    pub fn time(&mut self, seconds: f64) -> &mut Self {
        self.time = seconds;
        self
    }

    /// Whether anything in it depends on the [time](Self::time).
    pub fn moves(&self) -> bool {
        let mut populations = self.objects.iter().flat_map(|object| &object.bubbles);
        populations.any(|population| population.recipe.profile == Profile::Rising)
    }

    /// The view. By default it frames the objects.
    pub fn camera(&mut self, camera: impl Into<CameraSpec>) -> &mut Self {
        self.camera = camera.into();
        self
    }

    /// The light from all around.
    pub fn environment(&mut self, environment: Environment) -> &mut Self {
        self.environment = environment;
        self
    }

    /// Adds a light that has no surface. For an area light, give an object an emissive material.
    pub fn light(&mut self, light: Light) -> &mut Self {
        self.lights.push(light);
        self
    }

    /// Defines a material, in place of any of the same name. `glass`, `ice`, `beer` and others
    /// are [built in](crate::scene::Dielectric::built_in).
    pub fn material(&mut self, material: Material) -> &mut Self {
        self.materials.insert(material.name.clone(), material);
        self
    }

    /// Adds an object.
    pub fn object(&mut self, object: ObjectSpec) -> &mut Self {
        self.objects.push(object);
        self
    }

    /// Builds the scene, on the current rayon pool. An error names the value at fault as a scene
    /// file would, as in `objects[2].radius`, counting from 0.
    pub fn build(self, progress: &dyn Progress) -> Result<Scene> {
        Ok(self.assemble(Purpose::Rendering, progress)?)
    }
}

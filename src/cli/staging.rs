//! From the scene that a command names to a world that can be rendered.

use super::console::Console;
use super::options::Tracing;
use super::values;
use crate::error::Result;
use crate::render::{self, Photons, World};
use crate::scene::{LoadOptions, Scene};
use crate::session::MAX_BOUNCES;
use clap::Args;

/// A scene, and the options that override its `[render]` table.
#[derive(Args)]
pub struct Staging {
    /// A TOML or glTF file, a built-in scene, or an OBJ, PLY, STL or sphere list to show as ice
    pub scene: String,
    /// The image's width and height
    #[arg(long, value_name = "WxH", value_parser = values::size, help_heading = "Scene")]
    pub size: Option<[u32; 2]>,
    /// Samples a pixel
    #[arg(long, value_name = "N", value_parser = values::spp, help_heading = "Scene")]
    pub spp: Option<u32>,
    /// Chooses the random numbers
    #[arg(long, value_name = "N", help_heading = "Scene")]
    pub seed: Option<u64>,
    /// The most bounces on one path; a low cap turns a white cloud grey
    #[arg(long, value_name = "N", help_heading = "Scene")]
    #[arg(value_parser = clap::value_parser!(u32).range(..=i64::from(MAX_BOUNCES)))]
    pub max_bounces: Option<u32>,
    /// Photons for caustics and clouds: `off` is plain path tracing, and N sets their number
    #[arg(long, value_name = "auto|off|N", default_value = "auto", help_heading = "Scene")]
    pub photons: Photons,
    /// Override a key of the scene with a TOML value, as in camera.fov=20; may be repeated
    #[arg(long, value_name = "KEY=VALUE", help_heading = "Scene")]
    pub set: Vec<String>,
}

impl Staging {
    /// Loads the scene with the overrides in its settings, and shows its warnings.
    pub fn load(&self, console: &Console) -> Result<Scene> {
        Ok(self
            .adjusted(Scene::load_with(&self.scene, &self.load_options(None), console)?, console))
    }

    pub fn load_options(&self, frame: Option<u32>) -> LoadOptions {
        LoadOptions { size: self.size, frame, fps: None, overrides: self.set.clone() }
    }

    /// The rest of [`Self::load`], for a scene that was loaded with [`Self::load_options`].
    pub fn adjusted(&self, mut scene: Scene, console: &Console) -> Scene {
        console.warn(&scene.warnings);
        let settings = &mut scene.settings;
        settings.spp = self.spp.unwrap_or(settings.spp);
        settings.seed = self.seed.unwrap_or(settings.seed);
        settings.max_bounces = self.max_bounces.unwrap_or(settings.max_bounces);
        scene
    }

    /// The renderer's options for the scene that [`Self::load`] gave.
    pub fn render_options(&self, scene: &Scene, tracing: Tracing) -> render::Options {
        let Tracing { backend, isa } = tracing;
        render::Options { backend, isa, photons: self.photons, ..scene.settings.into() }
    }
}

/// Builds the world of a scene, and shows its warnings.
pub fn build_world(scene: Scene, console: &Console) -> Result<World> {
    rebuild_world(None, scene, console)
}

/// The same, with whatever an earlier world can spare it.
pub fn rebuild_world(earlier: Option<World>, scene: Scene, console: &Console) -> Result<World> {
    World::rebuild(earlier, scene, console).inspect(|world| console.warn(world.warnings()))
}

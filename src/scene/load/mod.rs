//! Loading a scene from a scene file, a built-in name, a mesh or a sphere list.

pub mod built_in;
pub mod import;
mod loader;
mod studio;

pub use loader::{LoadOptions, Request, SceneLoader, numbered, split_at_number};

use super::build::BuildError;
use super::toml::SceneText;
use super::{Model, Scene, SceneBuilder, Shape, spelling};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::tools::tables::{self, SphereFormat};
use crate::tools::{ply, text};
use std::path::{Path, PathBuf};

impl Scene {
    /// Loads a TOML file or a built-in scene. An OBJ, PLY or STL file is shown as ice on a studio
    /// floor, and a sphere list as the bubbles in a block of ice there. A glTF file is shown as it
    /// is, and in that studio if it has no light.
    pub fn load(source: &str, progress: &dyn Progress) -> Result<Self> {
        Self::load_at_size(source, None, progress)
    }

    /// Like [`Scene::load`], with `size` in place of the scene's own width and height, so that a
    /// scene without a camera is framed for the image that will be made.
    pub fn load_at_size(
        source: &str,
        size: Option<[u32; 2]>,
        progress: &dyn Progress,
    ) -> Result<Self> {
        Self::load_with(source, &LoadOptions { size, ..LoadOptions::default() }, progress)
    }

    /// Like [`Scene::load`], for a size, a frame or with keys overridden.
    pub fn load_with(source: &str, options: &LoadOptions, progress: &dyn Progress) -> Result<Self> {
        Request::new(options.clone()).load(source, progress)
    }

    /// Loads a scene from its text. The paths in it count from `folder`.
    pub fn from_toml(text: &str, folder: &Path, progress: &dyn Progress) -> Result<Self> {
        let source = SceneText::new(Path::new("scene"), text);
        source.build(folder, &Request::default(), |_| {}, progress)
    }
}

/// Geometry in its place, with nothing repaired, divided or reordered.
#[derive(Debug)]
pub struct RawGeometry {
    /// The one shape of a mesh file or a sphere list. For a scene, each copy of each object in
    /// the order of the file, followed by its bubbles. Primitive numbers run through them all.
    pub shapes: Vec<Shape>,
    /// Every file that was read.
    pub inputs: Vec<PathBuf>,
    /// What the user should know about them.
    pub warnings: Vec<String>,
}

impl RawGeometry {
    /// Whether a source is a mesh file, and not a scene or a sphere list.
    pub fn is_bare_mesh(source: &str) -> bool {
        matches!(Input::of(source), Ok(Input::Mesh(_)))
    }

    /// Loads a TOML file, a built-in scene, a mesh file or a sphere list.
    pub fn load(source: &str, progress: &dyn Progress) -> Result<Self> {
        Ok(match Input::of(source)? {
            Input::Mesh(path) => {
                let model = Model::read(path, progress)?;
                let (inputs, warnings) = (model.files.clone(), model.warnings.clone());
                let shapes = vec![Shape::Mesh { mesh: model.into_mesh(), shells: Vec::new() }];
                Self { shapes, inputs, warnings }
            }
            Input::Spheres(path) => {
                let mut warnings = Vec::new();
                let list = tables::read_spheres(path, &mut warnings, progress)?;
                Self { shapes: vec![Shape::Spheres(list)], inputs: vec![path.into()], warnings }
            }
            input => {
                let scene = input.load(&Request::for_ray_casting(), progress)?;
                let shapes = scene.objects.into_iter().map(|object| object.shape).collect();
                Self { shapes, inputs: scene.inputs, warnings: scene.warnings }
            }
        })
    }
}

#[derive(Clone, Copy)]
enum Input<'a> {
    Toml(&'a Path),
    BuiltIn(SceneText<'a>),
    Mesh(&'a Path),
    Spheres(&'a Path),
}

impl<'a> Input<'a> {
    fn of(source: &'a str) -> Result<Self> {
        let path = Path::new(source);
        let extension = path.extension().map(|extension| extension.to_ascii_lowercase());
        Ok(match extension.as_ref().and_then(|extension| extension.to_str()) {
            _ if SphereFormat::of(path).is_some() || ply::is_sphere_list(path) => {
                Self::Spheres(path)
            }
            _ if Model::has_extension(path) => Self::Mesh(path),
            Some("toml") => Self::Toml(path),
            Some(other) if path.is_file() => {
                let help = "give a .toml scene, an .obj, .ply, .stl, .gltf or .glb mesh, \
                            or a .csv or .npy sphere list";
                return Err(Error::in_file(
                    path,
                    format!("frazil does not read .{other} files: {help}"),
                ));
            }
            _ => match built_in::find(source) {
                Ok(scene) => Self::BuiltIn(scene.source()),
                Err(_) if path.exists() => Self::Toml(path),
                Err(_) => {
                    let advice =
                        spelling::advice(source, built_in::ALL.iter().map(|scene| scene.name));
                    return Err(Error::Invalid(format!(
                        "`{source}` is neither a file nor a built-in scene: {advice}"
                    )));
                }
            },
        })
    }

    fn load(self, request: &Request, progress: &dyn Progress) -> Result<Scene> {
        let LoadOptions { size, ref overrides, .. } = request.options;
        if size.is_some_and(|size| size.contains(&0)) {
            return Err(Error::Invalid("the size of an image is at least 1x1".into()));
        }
        if !overrides.is_empty() && !matches!(self, Self::BuiltIn(_) | Self::Toml(_)) {
            let problem = "--set changes the keys of a scene file, and this is not one";
            return Err(Error::Invalid(format!(
                "{problem}: `frazil import -o` writes a scene for a mesh"
            )));
        }
        let resize = |builder: &mut SceneBuilder| _ = size.map(|size| builder.size(size));
        let mut assets = request.assets();
        let (path, mut builder, advice) = match self {
            Self::BuiltIn(source) => return source.build(Path::new(""), request, resize, progress),
            Self::Toml(path) => {
                let adjust = |builder: &mut SceneBuilder| {
                    builder.assets.inputs.insert(0, path.into());
                    resize(builder);
                };
                let text = text::read(path)?;
                let source = SceneText::new(path, &text);
                let folder = path.parent().unwrap_or(Path::new(""));
                return source.build(folder, request, adjust, progress);
            }
            Self::Mesh(path) => {
                let builder = studio::with_model(assets.model(path, progress)?);
                (path, builder, "; `frazil import -o` writes a scene for it")
            }
            Self::Spheres(path) => {
                let list = assets.spheres(path, progress)?;
                (path, studio::with_spheres(list, path.to_string_lossy().into()), "")
            }
        };
        builder.name = path.file_stem().unwrap_or_default().to_string_lossy().into();
        builder.assets = assets;
        resize(&mut builder);
        builder.assemble(request.purpose, progress).map_err(|error| match error {
            // The user wrote no keys, so a path through them would mean nothing.
            BuildError::Value { problem, .. } => Error::in_file(path, format!("{problem}{advice}")),
            BuildError::Other(error) => error,
        })
    }
}

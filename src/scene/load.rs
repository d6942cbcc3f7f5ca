//! The ways in: a scene file, a built-in name, a mesh or a sphere list.

use super::assemble::{Request, assemble};
use super::files::Files;
use super::model::{Scene, Shape};
use super::source::Source;
use super::studio::Studio;
use super::{built_in, spelling};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::tools::tables::{self, SphereFormat};
use crate::tools::{obj, text};
use std::path::{Path, PathBuf};

impl Scene {
    /// Loads a TOML file or a built-in scene. An OBJ file is shown as ice on a studio floor, and
    /// a sphere list as the bubbles in a block of ice there.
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
        if size.is_some_and(|size| size.contains(&0)) {
            return Err(Error::Invalid("the size of an image is at least 1x1".into()));
        }
        Input::of(source)?.load(Request { size, as_given: false }, progress)
    }

    /// Loads a scene from its text. The paths in it count from `folder`.
    pub fn from_toml(text: &str, folder: &Path, progress: &dyn Progress) -> Result<Self> {
        let source = Source { label: Path::new("scene"), text };
        assemble(source, Files::new(folder, progress), Request::default())
    }
}

/// Geometry in its place, with nothing repaired, divided or reordered.
#[derive(Debug)]
pub struct RawGeometry {
    /// The one shape of an OBJ file or a sphere list. For a scene, each copy of each object in
    /// the order of the file, followed by its bubbles. Primitive numbers run through them all.
    pub shapes: Vec<Shape>,
    /// Every file that was read.
    pub inputs: Vec<PathBuf>,
    /// What the user should know about them.
    pub warnings: Vec<String>,
}

impl RawGeometry {
    /// Loads a TOML file, a built-in scene, an OBJ file or a sphere list.
    pub fn load(source: &str, progress: &dyn Progress) -> Result<Self> {
        Ok(match Input::of(source)? {
            Input::Mesh(path) => {
                let obj = obj::read(path, progress)?;
                let shapes = vec![Shape::Mesh { mesh: obj.mesh, shells: Vec::new() }];
                Self { shapes, inputs: obj.files, warnings: obj.warnings }
            }
            Input::Spheres(path) => {
                let shapes = vec![Shape::Spheres(tables::read_spheres(path, progress)?)];
                Self { shapes, inputs: vec![path.into()], warnings: Vec::new() }
            }
            input => {
                let scene = input.load(Request { size: None, as_given: true }, progress)?;
                let shapes = scene.objects.into_iter().map(|object| object.shape).collect();
                Self { shapes, inputs: scene.inputs, warnings: scene.warnings }
            }
        })
    }
}

#[derive(Clone, Copy)]
enum Input<'a> {
    Toml(&'a Path),
    BuiltIn(Source<'a>),
    Mesh(&'a Path),
    Spheres(&'a Path),
}

impl<'a> Input<'a> {
    fn of(source: &'a str) -> Result<Self> {
        let path = Path::new(source);
        let extension = path.extension().map(|extension| extension.to_ascii_lowercase());
        Ok(match extension.as_ref().and_then(|extension| extension.to_str()) {
            Some("obj") => Self::Mesh(path),
            _ if SphereFormat::of(path).is_some() => Self::Spheres(path),
            Some("toml") => Self::Toml(path),
            Some(other) if path.is_file() => {
                let cure = "give a .toml scene, an .obj mesh, or a .csv or .npy sphere list";
                return Err(Error::in_file(
                    path,
                    format!("frazil does not read .{other} files: {cure}"),
                ));
            }
            _ => match built_in::find(source) {
                Ok(scene) => Self::BuiltIn(Source { label: path, text: scene.text }),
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

    fn load(self, request: Request, progress: &dyn Progress) -> Result<Scene> {
        let (label, folder) = match self {
            Self::Toml(path) => (path, path.parent()),
            Self::BuiltIn(source) => (source.label, None),
            Self::Mesh(path) | Self::Spheres(path) => (path, None),
        };
        let mut files = Files::new(folder.unwrap_or(Path::new("")), progress);
        let file = label.to_string_lossy();
        let text = match self {
            Self::BuiltIn(source) => source.text.into(),
            Self::Toml(path) => {
                files.notes.inputs.push(path.into());
                text::read(path)?
            }
            Self::Mesh(path) => {
                let obj = files.mesh(path)?;
                Studio::with_mesh(&file, &obj.mesh, "material = \"ice\"\n")
            }
            Self::Spheres(path) => Studio::with_spheres(&file, files.spheres(path)?.bounds()),
        };
        let is_studio = matches!(self, Self::Mesh(_) | Self::Spheres(_));
        assemble(Source { label, text: &text }, files, request).map_err(|why| match why {
            // The user has never seen the studio's text, so its lines would tell them nothing.
            Error::File { message, .. } if is_studio => {
                let fault = message.lines().next().unwrap_or_default();
                let cure = if matches!(self, Self::Mesh(_)) {
                    "; `frazil import -o` writes a scene for it"
                } else {
                    ""
                };
                Error::in_file(label, format!("{fault}{cure}"))
            }
            other => other,
        })
    }
}

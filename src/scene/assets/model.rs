//! A mesh file in a form that does not depend on its format.

use super::maps::ImageSource;
use super::material::{Alpha, GREY, MaterialDefinition, ModelMaterial};
use super::{gltf, mtl, priorities};
use crate::error::{Error, Result};
use crate::geometry::Mesh;
use crate::optics::{MaterialKind, Texture};
use crate::progress::Progress;
use crate::scene::{CameraSpec, Light};
use crate::tools::obj::{self, Obj, ObjMaterial};
use crate::tools::ply::{self, Ply};
use crate::tools::stl::{self, Stl};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The meshes that are part of the binary: what a scene calls each, and its OBJ text.
const BUILT_IN: [(&str, &str); 2] = [
    ("built-in:knot.obj", include_str!("../../../scenes/meshes/knot.obj")),
    ("built-in:brilliant.obj", include_str!("../../../scenes/meshes/brilliant.obj")),
];

/// The triangles of a mesh file with their materials and groups, as the file has them.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// All the faces, in file order.
    pub(crate) mesh: Arc<Mesh>,
    /// The materials that faces use, in order of first use.
    pub(crate) materials: Vec<ModelMaterial>,
    /// An index into `materials` for each triangle.
    pub(crate) material_of: Vec<u32>,
    /// The names of the groups or objects that hold faces.
    pub(crate) groups: Vec<String>,
    /// An index into `groups` for each triangle.
    pub(crate) group_of: Vec<u32>,
    /// The files that were read, the model's own first.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) warnings: Vec<String>,
    /// Says which priorities were chosen, for a scene that uses the model's own dielectrics.
    pub(crate) priority_note: Option<String>,
    /// Whether its format describes whole scenes, so that alone it is shown in its own materials.
    pub(crate) is_whole_scene: bool,
    pub(crate) camera: Option<ModelCamera>,
    pub(crate) lights: Vec<Light>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ModelCamera {
    pub spec: CameraSpec,
    /// The image's width over its height.
    pub aspect: Option<f64>,
}

type Reader = fn(&Path, &dyn Progress) -> Result<Model>;

/// The reader for each extension.
const FORMATS: [(&str, Reader); 5] = [
    ("obj", |path, progress| obj::read(path, progress).map(Model::from)),
    ("ply", |path, progress| ply::read(path, progress).map(|ply| Model::of_ply(ply, path))),
    ("stl", |path, progress| stl::read(path, progress).map(|stl| Model::of_stl(stl, path))),
    ("gltf", gltf::read),
    ("glb", gltf::read),
];

fn reader(path: &Path) -> Option<Reader> {
    let extension = path.extension()?;
    FORMATS.iter().find(|format| extension.eq_ignore_ascii_case(format.0)).map(|format| format.1)
}

impl Model {
    /// Reads an .obj, .ply, .stl, .gltf or .glb file, with its materials. A file with any other
    /// extension is taken for OBJ.
    pub fn read(path: &Path, progress: &dyn Progress) -> Result<Self> {
        if let Some((_, text)) = BUILT_IN.iter().find(|mesh| path.ends_with(mesh.0)) {
            let obj = obj::from_text(text, path, progress)?;
            return Ok(Self { files: Vec::new(), ..obj.into() });
        }
        let mut model = reader(path).unwrap_or(FORMATS[0].1)(path, progress)?;
        let note = priorities::choose(&mut model);
        model.priority_note = note.map(|note| Error::in_file(path, note).to_string());
        Ok(model)
    }

    /// Whether a file's extension is that of a mesh format.
    pub(crate) fn has_extension(path: &Path) -> bool {
        reader(path).is_some()
    }

    /// A mesh of one group, with one material that is not defined.
    fn plain(mesh: Mesh, path: &Path) -> Self {
        Self {
            materials: vec![ModelMaterial::default()],
            material_of: vec![0; mesh.triangles.len()],
            groups: vec![String::new()],
            group_of: vec![0; mesh.triangles.len()],
            mesh: Arc::new(mesh),
            files: vec![path.into()],
            ..Self::default()
        }
    }

    fn of_ply(Ply { mesh, texture, warnings }: Ply, path: &Path) -> Self {
        let definition = texture.map(|file| MaterialDefinition {
            colour_map: Some((ImageSource::File(file), [1.0; 3])),
            alpha: Alpha::Opacity,
            ..MaterialDefinition::new(MaterialKind::Diffuse { colour: Texture::Plain(GREY) })
        });
        let materials = vec![ModelMaterial { name: String::new(), definition }];
        Self { materials, warnings, ..Self::plain(mesh, path) }
    }

    fn of_stl(Stl { mesh, solids: (groups, group_of) }: Stl, path: &Path) -> Self {
        Self { groups, group_of, ..Self::plain(mesh, path) }
    }

    /// All its faces, with nothing repaired.
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    /// The same, without the materials.
    pub fn into_mesh(self) -> Mesh {
        Arc::unwrap_or_clone(self.mesh)
    }

    /// What was missing or skipped.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl From<Obj> for Model {
    fn from(obj: Obj) -> Self {
        let Obj { mesh, materials, material_of, groups, group_of, files, warnings } = obj;
        let material = |ObjMaterial { name, record }| ModelMaterial {
            name,
            definition: record.as_ref().map(mtl::definition),
        };
        let materials = materials.into_iter().map(material).collect();
        Self {
            mesh: Arc::new(mesh),
            materials,
            material_of,
            groups,
            group_of,
            files,
            warnings,
            ..Self::default()
        }
    }
}

//! A mesh file in a form that does not depend on its format.

use super::material::ModelMaterial;
use super::mtl;
use crate::error::Result;
use crate::geometry::Mesh;
use crate::progress::Progress;
use crate::tools::obj::{self, Obj, ObjMaterial};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The one mesh that is part of the binary: what a scene calls it, and its OBJ text.
const BUILT_IN: (&str, &str) =
    ("built-in:knot.obj", include_str!("../../../scenes/meshes/knot.obj"));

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
}

impl Model {
    /// Reads an OBJ file and its materials.
    pub fn read(path: &Path, progress: &dyn Progress) -> Result<Self> {
        if path.ends_with(BUILT_IN.0) {
            let obj = obj::from_text(BUILT_IN.1, path, progress)?;
            return Ok(Self { files: Vec::new(), ..obj.into() });
        }
        obj::read(path, progress).map(Self::from)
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
        Self { mesh: Arc::new(mesh), materials, material_of, groups, group_of, files, warnings }
    }
}

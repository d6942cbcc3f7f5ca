//! glTF 2.0 scenes, as .gltf or .glb.
//!
//! The `gltf` crate parses the JSON. Its own readers assume a valid file, so `buffers` and
//! `accessors` decode the data with every offset checked. `nodes` flattens the tree, `primitives`
//! makes a mesh of each leaf, `materials` maps the PBR model onto ours, and `stage` finds the
//! camera and the lights.

mod accessors;
mod buffers;
mod compression;
mod materials;
mod nodes;
mod primitives;
mod stage;

use super::Model;
use super::material::ModelMaterial;
use crate::error::{Error, Result};
use crate::geometry::{MAX_COORDINATE, Mesh};
use crate::math::Affine;
use crate::progress::Progress;
use crate::tools::labels::Labels;
use crate::tools::limits::check_count;
use crate::tools::text::unreadable;
use ::gltf::json::{Index, Root};
use buffers::Buffers;
use std::cell::{LazyCell, RefCell};
use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

/// What a triangle takes, with its share of the vertices, normals and texture coordinates.
const TRIANGLE_BYTES: usize = 130;

/// The extensions that are read, or that change nothing in a path-traced still.
const SUPPORTED: [&str; 14] = [
    "EXT_meshopt_compression",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_transform",
    "KHR_xmp_json_ld",
];

/// A file that is being read.
struct Gltf<'a> {
    path: &'a Path,
    root: Root,
    buffers: Buffers<'a>,
    /// What the file uses and we do not, for one warning.
    unsupported: RefCell<BTreeSet<String>>,
}

pub fn read(path: &Path, progress: &dyn Progress) -> Result<Model> {
    let bytes = std::fs::read(path).map_err(|why| unreadable(path, why))?;
    let gltf = Gltf::parse(path, &bytes)?;
    let nodes = gltf.placed_nodes()?;
    let mut model = gltf.flatten(&nodes, progress)?;
    let bounds = LazyCell::new(|| model.mesh.bounds());
    (model.camera, model.lights) =
        (gltf.camera(&nodes, || *bounds)?, gltf.lights(&nodes, || *bounds)?);
    model.is_whole_scene = true;
    model.files = [vec![path.into()], gltf.buffers.files()].concat();
    let unsupported = Vec::from_iter(gltf.unsupported.take());
    if !unsupported.is_empty() {
        let why = format!("these are not supported, and were left out: {}", unsupported.join(", "));
        model.warnings.push(Error::in_file(path, why).to_string());
    }
    Ok(model)
}

impl<'a> Gltf<'a> {
    fn parse(path: &'a Path, bytes: &'a [u8]) -> Result<Self> {
        let (json, blob) = buffers::split_glb(bytes).map_err(|why| Error::in_file(path, why))?;
        let text = encoding_rs::UTF_8.decode(json).0;
        let root: Root = serde_json::from_str(text.trim_end_matches('\0')).map_err(|why| {
            let message = format!("it is not valid glTF 2.0: {why}");
            if blob.is_some() {
                Error::in_file(path, message)
            } else {
                Error::at_line(path, why.line(), message)
            }
        })?;
        if !root.asset.version.starts_with("2.") {
            let why = format!("it is glTF {}, and frazil reads 2.0", root.asset.version);
            return Err(Error::in_file(path, why));
        }
        let extensions = root.extensions_used.iter().chain(&root.extensions_required);
        let unknown = extensions.filter(|name| !SUPPORTED.contains(&name.as_str()));
        let mut unsupported: BTreeSet<String> = unknown.cloned().collect();
        unsupported.extend((!root.animations.is_empty()).then(|| "animations".into()));
        let buffers = Buffers::new(&root, blob);
        Ok(Self { path, root, buffers, unsupported: unsupported.into() })
    }

    /// All the primitives of all the nodes as one mesh, with a group for each node.
    fn flatten(&self, nodes: &[nodes::PlacedNode], progress: &dyn Progress) -> Result<Model> {
        let mut leaves = Vec::new();
        for placed in nodes.iter().filter(|it| it.transform.linear.determinant().is_normal()) {
            let Some(mesh) = placed.node.mesh else { continue };
            let mesh = self.get(&self.root.meshes, mesh, "mesh")?;
            let name = placed.node.name.as_ref().or(mesh.name.as_ref());
            let name = name.cloned().unwrap_or_else(|| format!("node {}", placed.index));
            leaves.extend(mesh.primitives.iter().map(|leaf| (placed, name.clone(), leaf)));
        }
        let counts = leaves.iter().map(|(.., primitive)| self.triangle_count(primitive));
        let total = counts.collect::<Result<Vec<_>>>()?.into_iter().fold(0, u64::saturating_add);
        check_count(self.path, "triangles", total, TRIANGLE_BYTES)?;

        let (mut model, mut mesh, mut groups) =
            (Model::default(), Mesh::default(), Labels::default());
        let (mut numbers, mut names) = (HashMap::new(), HashSet::new());
        for (placed, name, primitive) in leaves {
            progress.go_on()?;
            progress.report("reading triangles", mesh.triangles.len() as u64, total);
            let Some(part) = self.primitive(primitive)? else { continue };
            let is_moved = placed.transform != Affine::identity();
            let part = if is_moved { part.transformed(&placed.transform) } else { part };
            if !part
                .positions
                .iter()
                .all(|it| it.mag_sq().is_finite() && it.abs().component_max() <= MAX_COORDINATE)
            {
                let limit = format!("not finite, or past the limit of {MAX_COORDINATE:e}");
                return Err(self.error(format!("`{name}` has a coordinate that is {limit}")));
            }
            let priority = self.priority(&placed.node.extras)?;
            let key = (primitive.material.map(|index| index.value()), priority);
            if let Entry::Vacant(number) = numbers.entry(key) {
                let ModelMaterial { mut name, definition } =
                    self.material(primitive.material, priority, &part)?;
                // A scene replaces materials by name, so each needs its own.
                while !names.insert(name.clone()) {
                    name = format!("{name}#{}", model.materials.len());
                }
                number.insert(model.materials.len() as u32);
                model.materials.push(ModelMaterial { name, definition });
            }
            groups.switch(name, mesh.triangles.len());
            mesh.append(part);
            model.material_of.resize(mesh.triangles.len(), numbers[&key]);
        }
        if mesh.triangles.is_empty() {
            return Err(self.error("no faces: its scene holds no triangles"));
        }
        (model.groups, model.group_of) = groups.finish(mesh.triangles.len());
        Ok(Model { mesh: Arc::new(mesh), ..model })
    }

    /// The item that an index points at.
    fn get<'l, T>(&self, list: &'l [T], index: Index<T>, what: &str) -> Result<&'l T> {
        let (index, count) = (index.value(), list.len());
        list.get(index)
            .ok_or_else(|| self.error(format!("it names {what} {index}, but has {count}")))
    }

    fn error(&self, why: impl ToString) -> Error {
        Error::in_file(self.path, why)
    }

    fn leave_out(&self, what: &str) {
        self.unsupported.borrow_mut().insert(what.into());
    }
}

//! One glTF primitive as a mesh in its own space.

use super::Gltf;
use super::compression::DracoMesh;
use crate::error::Result;
use crate::geometry::{Mesh, unit_normal};
use ::gltf::json::mesh::{Mode, Primitive, Semantic};
use ::gltf::json::validation::Checked::Valid;
use ultraviolet::DVec3;

impl Gltf<'_> {
    /// How many triangles a primitive says that it has.
    pub fn triangle_count(&self, primitive: &Primitive) -> Result<u64> {
        let positions = primitive.attributes.get(&Valid(Semantic::Positions)).copied();
        let Some(corners) = primitive.indices.or(positions) else { return Ok(0) };
        let corners = self.accessor(corners)?.count.0;
        Ok(match primitive.mode {
            Valid(Mode::Triangles) => corners / 3,
            Valid(Mode::TriangleStrip | Mode::TriangleFan) => corners.saturating_sub(2),
            _ => 0,
        })
    }

    /// A primitive's mesh, or None if it has no triangles.
    pub fn primitive(&self, primitive: &Primitive) -> Result<Option<Mesh>> {
        let Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)) =
            primitive.mode
        else {
            self.leave_out("lines and points");
            return Ok(None);
        };
        if primitive.attributes.contains_key(&Valid(Semantic::Colors(0))) {
            self.leave_out("vertex colours");
        }
        if primitive.targets.as_ref().is_some_and(|targets| !targets.is_empty()) {
            self.leave_out("morph targets");
        }
        let draco = primitive.extensions.as_ref();
        let draco = draco.and_then(|it| it.others.get("KHR_draco_mesh_compression"));
        let draco = draco.map(|json| self.decode_draco(json)).transpose()?;
        let source = (primitive, draco.as_ref());

        let positions = self.attribute(source, Semantic::Positions, DVec3::from)?;
        let (indices, mode) = match (&draco, primitive.indices) {
            _ if positions.is_empty() => return Ok(None),
            (Some(draco), _) => (draco.indices(), Mode::Triangles),
            (None, Some(indices)) => (self.array(indices, |[index]| index as u32)?, mode),
            (None, None) => ((0..positions.len() as u32).collect(), mode),
        };
        let count = positions.len();
        if let Some(index) = indices.iter().max().filter(|&&index| index as usize >= count) {
            return Err(self.error(format!("vertex index {index}, but the primitive has {count}")));
        }
        let mut mesh = Mesh { positions, triangles: triangles(indices, mode), ..Mesh::default() };
        let normals = self.attribute(source, Semantic::Normals, |it| unit_normal(it.into()))?;
        let mapping = self.uv_mapping(primitive.material)?;
        let uvs =
            self.attribute(source, Semantic::TexCoords(mapping.set), |uv| mapping.apply(uv))?;
        if [normals.len(), uvs.len()].iter().any(|&values| values != 0 && values != count) {
            return Err(self.error("the attributes of a primitive differ in length"));
        }
        (mesh.normals, mesh.uvs) = (mesh.per_vertex(normals), mesh.per_vertex(uvs));
        Ok((!mesh.triangles.is_empty()).then_some(mesh))
    }

    /// One attribute's value at each vertex. Empty if the primitive lacks it.
    fn attribute<const N: usize, T: Clone + Send>(
        &self,
        (primitive, draco): (&Primitive, Option<&DracoMesh>),
        semantic: Semantic,
        convert: impl Fn([f64; N]) -> T + Sync,
    ) -> Result<Vec<T>> {
        let name = semantic.to_string();
        let Some(&index) = primitive.attributes.get(&Valid(semantic)) else {
            return Ok(Vec::new());
        };
        let accessor = self.accessor(index)?;
        match draco.and_then(|draco| draco.array(&name, accessor, &convert)) {
            Some(values) => Ok(values),
            None => self.array(index, convert),
        }
    }
}

fn triangles(mut indices: Vec<u32>, mode: Mode) -> Vec<[u32; 3]> {
    let steps = indices.windows(3).enumerate();
    match mode {
        Mode::TriangleStrip => steps.map(|(n, it)| [it[0], it[1 + n % 2], it[2 - n % 2]]).collect(),
        Mode::TriangleFan => indices.windows(3).map(|it| [indices[0], it[1], it[2]]).collect(),
        _ => {
            indices.truncate(indices.len() / 3 * 3);
            bytemuck::cast_vec(indices.into_boxed_slice().into_vec())
        }
    }
}

//! The two extensions for compressed meshes: meshopt, on buffer views, and Draco, on primitives.

use super::Gltf;
use super::accessors::full_scale;
use crate::error::Result;
use crate::tools::limits::check_count;
use ::gltf::json::validation::Checked;
use ::gltf::json::{Accessor, Index, Value};
use optimesh::indexcodec::{decode_index_buffer, decode_index_sequence};
use optimesh::vertexcodec::decode_vertex_buffer;
use optimesh::vertexfilter::{decode_filter_exp, decode_filter_oct8, decode_filter_oct16};
use serde::Deserialize;
use std::collections::HashMap;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct MeshoptView {
    buffer: u32,
    #[serde(default)]
    byte_offset: u64,
    byte_length: u64,
    byte_stride: u16,
    count: u32,
    mode: String,
    filter: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DracoExtension {
    buffer_view: u32,
    /// The id of each glTF attribute within the Draco mesh.
    attributes: HashMap<String, u32>,
}

/// A decompressed primitive.
pub struct DracoMesh {
    mesh: draco_core::Mesh,
    attributes: HashMap<String, u32>,
}

impl Gltf<'_> {
    pub fn decode_meshopt(&self, json: &Value) -> Result<Vec<u8>> {
        let damaged = |why: &dyn ToString| {
            self.error(format!("its meshopt data cannot be decoded: {}", why.to_string()))
        };
        let view = MeshoptView::deserialize(json).map_err(|why| damaged(&why))?;
        let (count, stride) = (view.count as usize, usize::from(view.byte_stride));
        check_count(self.path, "values", count as u64 / 3, 6 * stride)?;
        let encoded = self.range(view.buffer, view.byte_offset, view.byte_length)?;
        let decoded = match view.mode.as_str() {
            "ATTRIBUTES" => decode_vertices(encoded, count, stride, view.filter.as_deref()),
            mode => decode_indices(encoded, count, stride, mode == "TRIANGLES"),
        };
        decoded.map_err(|why| damaged(&why))
    }

    pub fn decode_draco(&self, json: &Value) -> Result<DracoMesh> {
        let damaged = |why: &dyn ToString| {
            self.error(format!("its Draco data cannot be decoded: {}", why.to_string()))
        };
        let extension = DracoExtension::deserialize(json).map_err(|why| damaged(&why))?;
        let mut buffer =
            draco_core::DecoderBuffer::new(self.view(Index::new(extension.buffer_view))?);
        let mut mesh = draco_core::Mesh::new();
        draco_core::MeshDecoder::new()
            .decode(&mut buffer, &mut mesh)
            .map_err(|why| damaged(&why))?;
        Ok(DracoMesh { mesh, attributes: extension.attributes })
    }
}

impl DracoMesh {
    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|point| point.0).collect()
    }

    /// One attribute, if it is among those compressed. Its accessor says how it is quantised.
    pub fn array<const N: usize, T>(
        &self,
        name: &str,
        accessor: &Accessor,
        convert: impl Fn([f64; N]) -> T,
    ) -> Option<Vec<T>> {
        let attribute = self.mesh.attribute_by_unique_id(*self.attributes.get(name)?)?;
        let scale = match accessor.component_type {
            Checked::Valid(component) if accessor.normalized => full_scale(component.0),
            _ => 1.0,
        };
        let values = attribute.read_f32s(self.mesh.num_points(), N);
        let element = |element: &[f32; N]| convert(element.map(|value| f64::from(value) / scale));
        Some(values.as_chunks().0.iter().map(element).collect())
    }
}

fn decode_vertices(
    encoded: &[u8],
    count: usize,
    stride: usize,
    filter: Option<&str>,
) -> Result<Vec<u8>, String> {
    if !(4..=256).contains(&stride) || !stride.is_multiple_of(4) {
        return Err(format!("its stride of {stride} is not a multiple of 4 up to 256"));
    }
    let mut words = vec![0u32; count * stride / 4];
    decode_vertex_buffer(bytemuck::cast_slice_mut(&mut words), count, stride, encoded)
        .map_err(|why| format!("{why:?}"))?;
    match (filter, stride) {
        (None | Some("NONE"), _) => {}
        (Some("OCTAHEDRAL"), 4) => decode_filter_oct8(bytemuck::cast_slice_mut(&mut words)),
        (Some("OCTAHEDRAL"), 8) => decode_filter_oct16(bytemuck::cast_slice_mut(&mut words)),
        (Some("EXPONENTIAL"), _) => decode_filter_exp(&mut words),
        (Some(other), _) => return Err(format!("the filter {other} does not suit a vertex")),
    }
    Ok(bytemuck::cast_slice(&words).to_vec())
}

fn decode_indices(
    encoded: &[u8],
    count: usize,
    stride: usize,
    is_triangles: bool,
) -> Result<Vec<u8>, String> {
    if !matches!(stride, 2 | 4) || (is_triangles && !count.is_multiple_of(3)) {
        return Err("its indices have a wrong count or stride".into());
    }
    let mut indices = vec![0u32; count];
    let decode =
        if is_triangles { decode_index_buffer::<u32> } else { decode_index_sequence::<u32> };
    decode(&mut indices, encoded).map_err(|why| format!("{why:?}"))?;
    Ok(indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect())
}

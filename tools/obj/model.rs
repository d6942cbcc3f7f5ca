use crate::geometry::Mesh;
use std::path::PathBuf;

/// An OBJ file as it was written, with nothing repaired.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Obj {
    /// The faces in file order, each of n corners as n - 2 triangles.
    pub mesh: Mesh,
    /// The materials that faces use, in order of first use.
    pub materials: Vec<ObjMaterial>,
    /// An index into `materials` for each triangle.
    pub material_of: Vec<u32>,
    /// The groups and objects that hold faces, in order of first use. Faces outside any group
    /// belong to one with an empty name.
    pub groups: Vec<String>,
    /// An index into `groups` for each triangle.
    pub group_of: Vec<u32>,
    /// The files that were read: the OBJ, then its MTL files.
    pub files: Vec<PathBuf>,
    /// What was missing or skipped.
    pub warnings: Vec<String>,
}

/// A name given to `usemtl`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ObjMaterial {
    /// The name. It is empty for faces that come before any `usemtl`.
    pub name: String,
    /// Its definition, if an MTL file has one.
    pub record: Option<MtlRecord>,
}

/// The values of one `newmtl` block. All are finite.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MtlRecord {
    /// `Kd`.
    pub diffuse: Option<[f32; 3]>,
    /// `map_Kd`: a file that exists, by a path that is ready to open.
    pub diffuse_map: Option<PathBuf>,
    /// `Ks`.
    pub specular: Option<[f32; 3]>,
    /// `Ns`, the Blinn exponent.
    pub exponent: Option<f32>,
    /// `Ke`.
    pub emission: Option<[f32; 3]>,
    /// `Tf`, the colour of transmitted light.
    pub filter: Option<[f32; 3]>,
    /// `Ni`, the index of refraction.
    pub ior: Option<f32>,
    /// `d`, or else one minus `Tr`: from 0 for clear to 1 for opaque.
    pub opacity: Option<f32>,
    /// `illum`.
    pub illumination: Option<u32>,
}

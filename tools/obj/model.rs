//! What the OBJ reader returns.

use crate::geometry::Mesh;
use std::path::PathBuf;
use ultraviolet::Vec2;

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
    /// The `-s` and `-o` options of `map_Kd`, or else of its last other map. They are not applied
    /// to [`Obj::mesh`].
    pub diffuse_tiling: Tiling,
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
    /// `d`, or else one minus `Tr`: from 0 for clear to 1 for opaque. MeshLab writes `Tr 1` for
    /// opaque, so that alone gives none.
    pub opacity: Option<f32>,
    /// `illum`.
    pub illumination: Option<u32>,
    /// `Ka`.
    pub ambient: Option<[f32; 3]>,
    /// `Pr`, a perceptual roughness.
    pub roughness: Option<f32>,
    /// `Pm`.
    pub metallic: Option<f32>,
    /// `map_d`.
    pub opacity_map: Option<PathBuf>,
    /// `map_Pr`, or Blender's `map_Ns`.
    pub roughness_map: Option<PathBuf>,
    /// `map_Ke`.
    pub emission_map: Option<PathBuf>,
    /// `bump`, `map_Bump` or `norm`: a height map or a normal map.
    pub bump_map: Option<PathBuf>,
    /// The `-bm` option of the bump map.
    pub bump_strength: Option<f32>,
    /// Whether a comment at the top of its file says that Blender wrote it.
    pub from_blender: bool,
}

/// How a texture lies on a mesh: it is looked up at `uv * scale + offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tiling {
    /// How often it repeats in one unit of u and of v.
    pub scale: Vec2,
    /// The point of it that lies where u and v are zero.
    pub offset: Vec2,
}

impl Default for Tiling {
    fn default() -> Self {
        Self { scale: Vec2::one(), offset: Vec2::zero() }
    }
}

impl Tiling {
    /// The point of the texture that lies at these coordinates of the mesh.
    pub fn apply(&self, uv: Vec2) -> Vec2 {
        uv * self.scale + self.offset
    }
}

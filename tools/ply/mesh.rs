//! From the vertices and faces of a PLY file to a mesh.

use super::header::PlyFile;
use super::rows::Row;
use super::table::Table;
use crate::error::{Error, Result};
use crate::geometry::{Corners, MAX_COORDINATE, Mesh, unit_normal};
use crate::progress::Progress;
use crate::tools::obj::locate;
use crate::tools::polygon::recut_fans;
use crate::tools::text::{quoted, within_limit};
use std::ops::Range;
use std::path::{Path, PathBuf};
use ultraviolet::{DVec3, Vec2, Vec3};

pub struct Ply {
    pub mesh: Mesh,
    /// A picture to lay over its texture coordinates.
    pub texture: Option<PathBuf>,
    pub warnings: Vec<String>,
}

/// What has been read so far.
#[derive(Default)]
struct Contents {
    mesh: Mesh,
    /// Of each vertex.
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    /// MeshLab gives texture coordinates to the corners of faces.
    corner_uvs: Corners<Vec2>,
    /// The triangles of each face with over three corners.
    polygons: Vec<Range<u32>>,
    vertex_count: usize,
}

/// Which of a vertex's properties are which.
#[derive(Clone, Copy)]
struct VertexColumns {
    position: [usize; 3],
    normal: Option<[usize; 3]>,
    uv: Option<[usize; 2]>,
}

pub fn read(path: &Path, progress: &dyn Progress) -> Result<Ply> {
    let file = PlyFile::open(path)?;
    if !file.has_faces() {
        let help = if file.is_sphere_list() {
            "it is a sphere list, which a scene takes as `shape = \"spheres\"`"
        } else {
            "only points, which would need a `radius` to be spheres"
        };
        return Err(Error::in_file(path, format!("no faces: {help}")));
    }
    let mut contents = Contents { vertex_count: file.count("vertex"), ..Contents::default() };
    contents.read(&file, progress)?;
    let Contents { mut mesh, normals, uvs, corner_uvs, polygons, .. } = contents;
    if mesh.triangles.is_empty() {
        return Err(Error::in_file(path, "no faces: none has three corners"));
    }
    mesh.normals = mesh.per_vertex(normals);
    mesh.uvs = if corner_uvs.values.is_empty() { mesh.per_vertex(uvs) } else { Some(corner_uvs) };
    recut_fans(&mut mesh, &polygons, progress)?;

    let name = file.texture.as_deref().filter(|_| mesh.uvs.is_some());
    let texture = name.and_then(|name| locate(path, name));
    let missing = name.filter(|_| texture.is_none()).map(|name| {
        Error::in_file(path, format!("the texture {} is missing", quoted(name))).to_string()
    });
    Ok(Ply { mesh, texture, warnings: missing.into_iter().collect() })
}

impl Contents {
    fn read(&mut self, file: &PlyFile, progress: &dyn Progress) -> Result<()> {
        let vertex = |names: &[&str]| file.column("vertex", names);
        let normal = vertex(&["nx"]).zip(vertex(&["ny"])).zip(vertex(&["nz"]));
        let u = vertex(&["s", "u", "texture_u", "texture_s"]);
        let columns = VertexColumns {
            position: file.position_columns()?,
            normal: normal.map(|((x, y), z)| [x, y, z]),
            uv: u.zip(vertex(&["t", "v", "texture_v", "texture_t"])).map(Into::into),
        };
        let indices = |element| {
            file.column(element, &["vertex_indices", "vertex_index"]).ok_or_else(|| {
                Error::in_file(file.path, format!("its `{element}` has no `vertex_indices`"))
            })
        };
        let mut rows = file.rows(progress)?;
        for element in file.header.elements.values().filter(|element| element.count > 0) {
            progress.go_on()?;
            match element.name.as_str() {
                "vertex" if rows.read_table(element, |all| self.set_vertices(all, columns)) => {
                    Ok(())
                }
                "vertex" => {
                    self.mesh.positions.reserve_exact(self.vertex_count);
                    rows.read(element, |row| self.add_vertex(row, columns))
                }
                "face" => {
                    let (corners, uvs) = (indices("face")?, file.column("face", &["texcoord"]));
                    let is_plain = uvs.is_none() && self.mesh.triangles.is_empty();
                    if is_plain && rows.read_table(element, |all| self.set_triangles(all, corners))
                    {
                        continue;
                    }
                    self.mesh.triangles.reserve(element.count);
                    rows.read(element, |row| self.add_face(row, corners, uvs))
                }
                "tristrips" => {
                    let corners = indices("tristrips")?;
                    rows.read(element, |row| self.add_strips(row.list(corners)))
                }
                _ => rows.read(element, |_| Ok(())),
            }?;
        }
        if self.corner_uvs.indices.len() != self.mesh.triangles.len() {
            self.corner_uvs = Corners::default();
        }
        Ok(())
    }

    fn set_vertices(&mut self, table: &Table, columns: VertexColumns) -> Option<()> {
        let scalar = |column| (column, 0);
        let position = |point: [f64; 3]| {
            point.iter().all(|x| x.abs() <= MAX_COORDINATE).then_some(DVec3::from(point))
        };
        let positions = table.map(columns.position.map(scalar), position)?;
        let normals = |at: [usize; 3]| table.map(at.map(scalar), |it| Some(unit_normal(it.into())));
        let normals = columns.normal.map_or(Some(Vec::new()), normals)?;
        let uvs = |at: [usize; 2]| table.map(at.map(scalar), |uv| Some(texture_point(uv)));
        self.uvs = columns.uv.map_or(Some(Vec::new()), uvs)?;
        (self.mesh.positions, self.normals) = (positions, normals);
        Some(())
    }

    fn set_triangles(&mut self, table: &Table, corners: usize) -> Option<()> {
        let allowed = 0.0..self.vertex_count as f64;
        let triangle = |[a, b, c]: [f64; 3]| {
            [a, b, c]
                .iter()
                .all(|it| allowed.contains(it))
                .then_some([a as u32, b as u32, c as u32])
        };
        (table.column(corners).length == 3).then_some(())?;
        self.mesh.triangles = table.map([(corners, 0), (corners, 1), (corners, 2)], triangle)?;
        Some(())
    }

    fn add_vertex(&mut self, row: &Row, columns: VertexColumns) -> Result<(), String> {
        let scalar = |column| row.scalar(column);
        let [x, y, z] = columns.position.map(|at| within_limit("coordinate", scalar(at)));
        self.mesh.positions.push(DVec3::new(x?, y?, z?));
        self.normals.extend(columns.normal.map(|at| unit_normal(at.map(scalar).into())));
        self.uvs.extend(columns.uv.map(|at| texture_point(at.map(scalar))));
        Ok(())
    }

    /// A face of fewer than three corners has no surface, and is skipped.
    fn add_face(&mut self, row: &Row, corners: usize, uvs: Option<usize>) -> Result<(), String> {
        let (corners, first) = (row.list(corners), self.mesh.triangles.len() as u32);
        for next in 2..corners.len() {
            self.add_triangle([corners[0], corners[next - 1], corners[next]])?;
        }
        if corners.len() > 3 {
            self.polygons.push(first..self.mesh.triangles.len() as u32);
        }
        if let Some(uvs) = uvs {
            let (given, start) = (row.list(uvs).as_chunks().0, self.corner_uvs.values.len() as u32);
            let uv = |corner| texture_point(given.get(corner).copied().unwrap_or_default());
            self.corner_uvs.values.extend((0..corners.len()).map(uv));
            let fan = (2..corners.len() as u32).map(|next| [0, next - 1, next].map(|n| start + n));
            self.corner_uvs.indices.extend(fan);
        }
        Ok(())
    }

    /// -1 ends a strip.
    fn add_strips(&mut self, indices: &[f64]) -> Result<(), String> {
        for strip in indices.split(|&index| index == -1.0) {
            for (step, corners) in strip.windows(3).enumerate() {
                self.add_triangle([corners[step % 2], corners[1 - step % 2], corners[2]])?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn add_triangle(&mut self, corners: [f64; 3]) -> Result<(), String> {
        let count = self.vertex_count;
        if let Some(index) = corners.iter().find(|index| !(0.0..count as f64).contains(index)) {
            return Err(format!("vertex index {index}, but the file has {count}, counted from 0"));
        }
        self.mesh.triangles.push(corners.map(|index| index as u32));
        Ok(())
    }
}

/// A coordinate that is not finite becomes zero.
fn texture_point(uv: [f64; 2]) -> Vec2 {
    uv.map(|x| if (x as f32).is_finite() { x as f32 } else { 0.0 }).into()
}

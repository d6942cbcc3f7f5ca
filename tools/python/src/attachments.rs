//! Arrays as the meshes, sphere lists and pictures that a scene's text names as files.

use crate::job::Job;
use crate::rows::Array;
use exr::prelude::{Encoding, Image, SpecificChannels, Vec2 as Pixel, WritableImage};
use frazil::mesh::{Corners, Mesh};
use frazil::scene::{self, Model};
use frazil::ultraviolet::{DVec3, Vec2, Vec3};
use frazil::{Error, Observer, SphereList};
use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray3};
use png::{ColorType, Compression, Encoder};
use pyo3::prelude::*;
use std::io::Cursor;
use std::path::PathBuf;

#[pyclass(frozen, module = "frazil._native")]
pub struct Attachment(pub scene::Attachment);

/// Normals or texture coordinates, and whether there is one for each corner and not each vertex.
type Attribute<'py> = Option<(Array<'py>, bool)>;

#[pymethods]
impl Attachment {
    #[staticmethod]
    fn mesh(
        py: Python,
        vertices: Array,
        faces: Array,
        normals: Attribute,
        uvs: Attribute,
    ) -> PyResult<Self> {
        let mut mesh = mesh(py, &vertices, &faces)?;
        let indices = |per_corner| match per_corner {
            true => {
                (0..mesh.triangles.len() as u32).map(|t| [0, 1, 2].map(|c| 3 * t + c)).collect()
            }
            false => mesh.triangles.clone(),
        };
        if let Some((normals, per_corner)) = normals {
            // A zero normal leaves its triangles flat.
            let unit =
                |row: [f64; 3]| Some(DVec3::from(row).normalized()).filter(|n| n.mag() > 0.5);
            let single = |n: DVec3| Vec3::new(n.x as f32, n.y as f32, n.z as f32);
            let normal = |row| Some(unit(row).map_or(Vec3::zero(), single));
            let values = normals.rows("normals")?.convert("", normal)?;
            mesh.normals = Some(Corners { values, indices: indices(per_corner) });
        }
        if let Some((uvs, per_corner)) = uvs {
            let uv = |[u, v]: [f64; 2]| (u + v).is_finite().then(|| Vec2::new(u as f32, v as f32));
            let values = uvs.rows("uvs")?.convert("a texture coordinate must be finite", uv)?;
            mesh.uvs = Some(Corners { values, indices: indices(per_corner) });
        }
        Ok(Self(scene::Attachment::Mesh(mesh.into())))
    }

    #[staticmethod]
    fn spheres(py: Python, spheres: Array) -> PyResult<Self> {
        let rows = spheres.rows("spheres")?;
        py.detach(|| {
            let origin = rows.bounds().recentring_origin();
            let list = SphereList { origin, spheres: rows.spheres(origin)? };
            Ok(Self(scene::Attachment::Spheres(list.into())))
        })
    }

    #[staticmethod]
    fn picture(file: &[u8]) -> Self {
        Self(scene::Attachment::Picture(file.into()))
    }
}

pub fn mesh(py: Python, vertices: &Array, faces: &Array) -> PyResult<Mesh> {
    let (vertices, faces) = (vertices.rows("vertices")?, faces.rows("faces")?);
    py.detach(|| {
        let positions = vertices.points(DVec3::from)?;
        let triangles = faces.faces(positions.len(), |index| index)?;
        Ok(Mesh { positions, triangles, ..Mesh::default() })
    })
}

type Flat<'py, T> = Bound<'py, PyArray1<T>>;

/// The vertices and faces of a mesh file.
#[pyfunction]
pub fn read_mesh<'py>(
    py: Python<'py>,
    path: PathBuf,
    job: Job,
) -> PyResult<(Flat<'py, f64>, Flat<'py, i32>)> {
    let (vertices, faces): (Vec<f64>, Vec<i32>) = job.run(move |watcher| {
        let model = Model::read(&path, watcher)?;
        model.warnings().iter().for_each(|warning| watcher.warning(warning));
        let Mesh { positions, triangles, .. } = model.mesh();
        let vertices = positions.iter().flat_map(|point| [point.x, point.y, point.z]);
        Ok((vertices.collect(), bytemuck::cast_slice(triangles).to_vec()))
    })?;
    Ok((vertices.into_pyarray(py), faces.into_pyarray(py)))
}

fn unwritable(why: impl ToString) -> Error {
    Error::Invalid(why.to_string())
}

/// Linear RGB or RGBA as an EXR file. Only one that is to be kept is worth compressing.
#[pyfunction]
pub fn encode_exr(pixels: PyReadonlyArray3<f32>, compress: bool, job: Job) -> PyResult<Vec<u8>> {
    let pixels = pixels.to_owned_array();
    job.run(move |_| {
        let (height, width, channels) = pixels.dim();
        let colour = SpecificChannels::rgba(|Pixel(x, y): Pixel<usize>| {
            let value = |channel| if channel < channels { pixels[[y, x, channel]] } else { 1.0 };
            (value(0), value(1), value(2), value(3))
        });
        let encoding = if compress { Encoding::SMALL_LOSSLESS } else { Encoding::UNCOMPRESSED };
        let mut file = Cursor::new(Vec::new());
        let image = Image::from_encoded_channels((width, height), encoding, colour);
        image.write().to_buffered(&mut file).map_err(unwritable)?;
        Ok(file.into_inner())
    })
}

/// Contiguous bytes of RGB or RGBA as a PNG file.
#[pyfunction]
pub fn encode_png(pixels: PyReadonlyArray3<u8>, compress: bool, job: Job) -> PyResult<Vec<u8>> {
    let ((height, width, channels), bytes) = (pixels.as_array().dim(), pixels.to_vec()?);
    job.run(move |_| {
        let mut file = Vec::new();
        let mut encoder = Encoder::new(&mut file, width as u32, height as u32);
        encoder.set_color(if channels == 4 { ColorType::Rgba } else { ColorType::Rgb });
        encoder.set_compression(if compress {
            Compression::Fast
        } else {
            Compression::NoCompression
        });
        encoder
            .write_header()
            .and_then(|mut it| it.write_image_data(&bytes))
            .map_err(unwritable)?;
        Ok(file)
    })
}

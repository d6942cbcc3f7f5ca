//! The bubble generator.

use crate::attachments;
use crate::job::Job;
use crate::rows::Array;
use frazil::bubbles::{Host, Profile, Recipe, fill};
use frazil::mesh::{cuboid, repair_watched};
use frazil::ultraviolet::DVec3;
use frazil::{Observer, Sphere};
use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// The keys of a scene's `bubbles`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Keys {
    count: usize,
    radius: Option<[f64; 2]>,
    profile: String,
    core: Option<f64>,
    seed: u64,
}

impl Keys {
    fn recipe(self) -> PyResult<Recipe> {
        let Self { count, radius, profile, core, seed } = self;
        let profile = match &*profile {
            "core" => Profile::Core,
            "chords" => Profile::Chords,
            "uniform" => Profile::Uniform,
            other => return Err(PyValueError::new_err(format!("unknown profile '{other}'"))),
        };
        Ok(Recipe { count, radius, profile, core, seed, ..Recipe::default() })
    }
}

/// Rows of x, y, z and radius, in the host's vertices and faces or else the box from -1 to 1.
#[pyfunction]
pub fn bubbles<'py>(
    py: Python<'py>,
    keys: Keys,
    host: Option<(Array, Array)>,
    job: Job,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let recipe = keys.recipe()?;
    let host =
        host.map(|(vertices, faces)| attachments::mesh(py, &vertices, &faces)).transpose()?;
    let rows: Vec<[f64; 4]> = job.run(move |watcher| {
        let solid = host.map(|mesh| repair_watched(mesh, watcher)).transpose()?;
        if let Some(open) = solid.as_ref().filter(|solid| !solid.repairs.was_closed()) {
            watcher.warning(&format!("the host is not closed: {}", open.repairs));
        }
        let host = solid.map_or_else(|| cuboid(DVec3::broadcast(2.0), 0.0, None), |it| it.mesh);
        let list = fill(Host::Mesh(&host), &[recipe], watcher)?.remove(0).bubbles;
        frazil::check_room("their array", 2 * size_of_val(&*list.spheres) as u64)?;
        let row = |sphere: &Sphere| {
            let DVec3 { x, y, z } = list.centre(sphere);
            [x, y, z, sphere.radius.into()]
        };
        Ok(list.spheres.iter().map(row).collect())
    })?;
    Ok(rows.into_flattened().into_pyarray(py))
}

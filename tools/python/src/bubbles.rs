//! The generator of bubbles and droplets.

use crate::attachments;
use crate::job::{Job, Watcher};
use crate::rows::Array;
use frazil::bubbles::{Droplets, Filling, Host, Profile, Recipe, condense};
use frazil::mesh::{cuboid, repair_watched};
use frazil::ultraviolet::DVec3;
use frazil::{Observer, Sphere, SphereList};
use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Vertices and faces. Without them, the host is the box from -1 to 1.
type HostArrays<'py> = Option<(Array<'py>, Array<'py>)>;
/// Rows of x, y, z and radius.
type Spheres<'py> = PyResult<Bound<'py, PyArray1<f64>>>;

const PROFILES: [(&str, Profile); 6] = [
    ("core", Profile::Core),
    ("chords", Profile::Chords),
    ("uniform", Profile::Uniform),
    ("foam", Profile::Foam),
    ("rising", Profile::Rising),
    ("clinging", Profile::Clinging),
];

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct BubbleKeys {
    count: usize,
    air_fraction: Option<f64>,
    radius: Option<[f64; 2]>,
    spread: Option<f64>,
    profile: String,
    core: Option<f64>,
    seed: u64,
    time: f64,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct DropletKeys {
    count: usize,
    radius: Option<f64>,
    spread: Option<f64>,
    below: Option<f64>,
    seed: u64,
}

#[pyfunction]
pub fn bubbles<'py>(py: Python<'py>, keys: BubbleKeys, host: HostArrays, job: Job) -> Spheres<'py> {
    let BubbleKeys { count, air_fraction, radius, spread, profile, core, seed, time } = keys;
    let Some((_, profile)) = PROFILES.into_iter().find(|(name, _)| *name == profile) else {
        let names = PROFILES.map(|(name, _)| name).join(", ");
        return Err(PyValueError::new_err(format!("profile must be one of {names}")));
    };
    let recipe = Recipe { count, air_fraction, radius, spread, profile, core, pockets: 0, seed };
    generate(py, host, job, move |host, watcher| {
        Ok(Filling::new(host, &[recipe], &[], watcher)?.at(time)?.remove(0).bubbles)
    })
}

#[pyfunction]
pub fn droplets<'py>(
    py: Python<'py>,
    keys: DropletKeys,
    host: HostArrays,
    job: Job,
) -> Spheres<'py> {
    let DropletKeys { count, radius, spread, below, seed } = keys;
    let droplets = Droplets { count, radius, spread, below, seed };
    generate(py, host, job, move |host, watcher| condense(&[host], &droplets, &[], watcher))
}

fn generate<'py>(
    py: Python<'py>,
    host: HostArrays,
    job: Job,
    generator: impl FnOnce(Host, &Watcher) -> frazil::Result<SphereList> + Send + 'static,
) -> Spheres<'py> {
    let host =
        host.map(|(vertices, faces)| attachments::mesh(py, &vertices, &faces)).transpose()?;
    let rows: Vec<[f64; 4]> = job.run(move |watcher| {
        let solid = host.map(|mesh| repair_watched(mesh, watcher)).transpose()?;
        if let Some(open) = solid.as_ref().filter(|solid| !solid.repairs.was_closed()) {
            watcher.warning(&format!("the host is not closed: {}", open.repairs));
        }
        let host = solid.map_or_else(|| cuboid(DVec3::broadcast(2.0), 0.0, None), |it| it.mesh);
        let list = generator(Host::Mesh(&host), watcher)?;
        frazil::check_room("their array", 2 * size_of_val(&*list.spheres) as u64)?;
        let row = |sphere: &Sphere| {
            let DVec3 { x, y, z } = list.centre(sphere);
            [x, y, z, sphere.radius.into()]
        };
        Ok(list.spheres.iter().map(row).collect())
    })?;
    Ok(rows.into_flattened().into_pyarray(py))
}

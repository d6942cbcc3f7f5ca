//! The BVH, and its queries over arrays of rays and points.

use crate::batches::{BATCH_QUERIES, Worker, batches, rays_per_batch, run_tasks};
use crate::hits::{Column, HitColumns, RayArrays};
use crate::job::Job;
use crate::rows::{Array, local};
use frazil::ultraviolet::DVec3;
use frazil::{Hit, PrimitiveSet, Progress, Query, Sphere, Splits, Triangle};
use pyo3::prelude::*;
use std::sync::atomic::{AtomicU64, Ordering};

/// About the memory that building takes for a primitive.
const BUILD_BYTES: u64 = 100;

#[pyclass(frozen, module = "frazil._native")]
pub struct Bvh {
    tree: frazil::Bvh,
    geometry: Geometry,
}

/// A copy of the caller's arrays, which may change after the tree is built.
struct Geometry {
    /// The caller's point that is zero here.
    origin: DVec3,
    triangles: Vec<Triangle>,
    spheres: Vec<Sphere>,
}

impl Geometry {
    fn primitives(&self) -> PrimitiveSet<'_> {
        PrimitiveSet::new(&self.triangles, &self.spheres)
    }
}

#[pymethods]
impl Bvh {
    #[new]
    fn new(py: Python, vertices: Array, faces: Array, spheres: Array, job: Job) -> PyResult<Self> {
        let (vertices, faces) = (vertices.rows("vertices")?, faces.rows("faces")?);
        let spheres = spheres.rows("spheres")?;
        let geometry = py.detach(|| {
            let origin = vertices.bounds().join(spheres.bounds()).recentring_origin();
            let vertices = vertices.points(|point| local(point, origin))?;
            let triangles = faces.faces(vertices.len(), |index| vertices[index as usize])?;
            PyResult::Ok(Geometry { origin, triangles, spheres: spheres.spheres(origin)? })
        })?;
        job.run(move |watcher| {
            let count = (geometry.triangles.len() + geometry.spheres.len()) as u64;
            frazil::check_room(format_args!("a tree of {count} primitives"), count * BUILD_BYTES)?;
            watcher.report("building the BVH", 0, 0);
            let tree = frazil::Bvh::build_with(geometry.primitives(), Splits::Spatial, watcher)?;
            Ok(Self { tree, geometry })
        })
    }

    #[getter]
    fn nbytes(&self) -> usize {
        let Geometry { triangles, spheres, .. } = &self.geometry;
        self.tree.bytes() + size_of_val(&**triangles) + size_of_val(&**spheres)
    }

    fn cast<'py>(&self, py: Python<'py>, rays: RayArrays, job: Job) -> Arrays<'py> {
        let (rays, primitives) = (rays.rows(self.geometry.origin)?, self.geometry.primitives());
        let mut columns = HitColumns::new(py, rays.len());
        let size = rays_per_batch(rays.len(), &job);
        let slices = columns.split(batches(rays.len(), size).map(|batch| batch.len()));
        let tasks = batches(rays.len(), size).zip(slices).collect();
        run_tasks(
            py,
            &job,
            tasks,
            || Worker::new(&self.tree),
            |worker, (batch, slices)| {
                rays.read(batch, &mut worker.rays);
                slices.write(primitives, worker.cast(Query::Closest));
                Ok(())
            },
        )?;
        Ok(columns.finish())
    }

    fn occluded<'py>(&self, py: Python<'py>, rays: RayArrays, job: Job) -> OneArray<'py> {
        let rays = rays.rows(self.geometry.origin)?;
        let (mut column, size) = (Column::new(py, rays.len()), rays_per_batch(rays.len(), &job));
        let tasks = batches(rays.len(), size).zip(column.values().chunks_mut(size)).collect();
        run_tasks(
            py,
            &job,
            tasks,
            || Worker::new(&self.tree),
            |worker, (batch, answers)| {
                rays.read(batch, &mut worker.rays);
                for (answer, (_, hit)) in answers.iter_mut().zip(worker.cast(Query::Any)) {
                    *answer = hit.primitive().is_some();
                }
                Ok(())
            },
        )?;
        Ok(column.finish())
    }

    /// The columns of [`Self::cast`], and then the ray of each hit.
    fn all_hits<'py>(&self, py: Python<'py>, rays: RayArrays, job: Job) -> Arrays<'py> {
        let (rays, primitives) = (rays.rows(self.geometry.origin)?, self.geometry.primitives());
        let batches = || batches(rays.len(), BATCH_QUERIES);
        let mut found: Vec<Vec<(usize, Hit)>> = vec![Vec::new(); batches().len()];
        let total = AtomicU64::new(0);
        run_tasks(
            py,
            &job,
            batches().zip(&mut found).collect(),
            Vec::new,
            |read, (batch, found)| {
                rays.read(batch, read);
                for (index, &ray) in read.iter().enumerate() {
                    found.extend(self.tree.crossings(ray).map(|hit| (index, hit)));
                }
                check_room_for_hits(&total, found.len() as u64)
            },
        )?;

        let total = total.into_inner() as usize;
        let (mut columns, mut ray_column) = (HitColumns::new(py, total), Column::new(py, total));
        let ray_numbers = batches().zip(&found).flat_map(|(batch, found)| {
            found.iter().map(move |(index, _)| (batch.start + index) as i64)
        });
        let ray_of_hit = ray_column.values();
        py.detach(|| ray_of_hit.iter_mut().zip(ray_numbers).for_each(|(to, ray)| *to = ray));
        let slices = columns.split(found.iter().map(Vec::len));
        let tasks = batches().zip(found).zip(slices).collect();
        run_tasks(py, &job, tasks, Vec::new, |read, ((batch, found), slices)| {
            rays.read(batch, read);
            slices.write(primitives, found.into_iter().map(|(index, hit)| (read[index], hit)));
            Ok(())
        })?;
        Ok([columns.finish(), vec![ray_column.finish()]].concat())
    }

    fn contains<'py>(&self, py: Python<'py>, points: Array, job: Job) -> OneArray<'py> {
        let (points, origin) = (points.rows("points")?, self.geometry.origin);
        let mut column = Column::new(py, points.len);
        let answers = column.values().chunks_mut(BATCH_QUERIES);
        let tasks = batches(points.len, BATCH_QUERIES).zip(answers).collect();
        run_tasks(
            py,
            &job,
            tasks,
            || (),
            |(), (batch, answers)| {
                points.for_each(batch, |at, point| {
                    answers[at] = self.tree.contains(local(point, origin))
                });
                Ok(())
            },
        )?;
        Ok(column.finish())
    }

    /// Rows of x, y, z, distance and primitive.
    fn closest_point<'py>(
        &self,
        py: Python<'py>,
        points: Array,
        within: f32,
        job: Job,
    ) -> OneArray<'py> {
        let (points, origin) = (points.rows("points")?, self.geometry.origin);
        let closest = |to: [f32; 3]| {
            let is_finite = to.iter().all(|coordinate| coordinate.is_finite());
            let found = is_finite.then(|| self.tree.closest_point(to, within)).flatten();
            found.map_or([f64::NAN, f64::NAN, f64::NAN, f64::INFINITY, -1.0], |found| {
                let DVec3 { x, y, z } = origin + DVec3::from(found.point.map(f64::from));
                [x, y, z, found.distance.into(), found.primitive.into()]
            })
        };
        let mut column = Column::new(py, 5 * points.len);
        let answers = column.values().as_chunks_mut().0.chunks_mut(BATCH_QUERIES);
        let tasks = batches(points.len, BATCH_QUERIES).zip(answers).collect();
        run_tasks(
            py,
            &job,
            tasks,
            || (),
            |(), (batch, answers)| {
                points.for_each(batch, |at, point| answers[at] = closest(local(point, origin)));
                Ok(())
            },
        )?;
        Ok(column.finish())
    }
}

/// Adds to the count of hits, and at each million asks whether their arrays will still fit.
fn check_room_for_hits(total: &AtomicU64, more: u64) -> frazil::Result<()> {
    let total = total.fetch_add(more, Ordering::Relaxed) + more;
    let is_due = total >> 20 != (total - more) >> 20;
    let bytes = if is_due { total * (HitColumns::ROW_BYTES + 8) } else { 0 };
    frazil::check_room(format_args!("the first {total} hits"), bytes)
}

type OneArray<'py> = PyResult<Bound<'py, PyAny>>;
type Arrays<'py> = PyResult<Vec<Bound<'py, PyAny>>>;

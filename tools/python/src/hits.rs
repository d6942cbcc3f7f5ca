//! Rays from the arrays that hold their parts, and hits as an array for each field.

use crate::rows::{Array, Rows, local};
use frazil::ultraviolet::DVec3;
use frazil::{Hit, PrimitiveSet, Ray, SurfaceHit};
use numpy::{Element, PyArray1, PyArrayMethods, PyReadwriteArray1};
use pyo3::prelude::*;
use std::ops::Range;

/// Origins, directions, `near` and `far`, with a row for each ray.
#[derive(FromPyObject)]
pub struct RayArrays<'py>(Array<'py>, Array<'py>, Array<'py>, Array<'py>);

pub struct RayRows<'a> {
    origins: Rows<'a, 3>,
    directions: Rows<'a, 3>,
    near: Rows<'a, 1>,
    far: Rows<'a, 1>,
    /// The point that is zero in the tree.
    zero: DVec3,
}

impl RayArrays<'_> {
    pub fn rows(&self, zero: DVec3) -> PyResult<RayRows<'_>> {
        let (origins, directions) = (self.0.rows("origins")?, self.1.rows("directions")?);
        let (near, far) = (self.2.rows("near")?, self.3.rows("far")?);
        Ok(RayRows { origins, directions, near, far, zero })
    }
}

impl RayRows<'_> {
    pub fn len(&self) -> usize {
        self.origins.len
    }

    /// Replaces the contents of `rays`.
    pub fn read(&self, range: Range<usize>, rays: &mut Vec<Ray>) {
        rays.resize(range.len(), Ray::default());
        let (rays, zero) = (&mut rays[..], self.zero);
        self.origins.for_each(range.clone(), |at, row| rays[at].origin = local(row, zero));
        let single = |[x, y, z]: [f64; 3]| [x as f32, y as f32, z as f32];
        self.directions.for_each(range.clone(), |at, row| rays[at].direction = single(row));
        self.near.for_each(range.clone(), |at, [near]| rays[at].near = near as f32);
        self.far.for_each(range, |at, [far]| rays[at].far = far as f32);
    }
}

/// A new array that is yet to be filled. NumPy allocates it, because NumPy asks for huge pages.
pub struct Column<'py, T: Element>(PyReadwriteArray1<'py, T>);

impl<'py, T: Element> Column<'py, T> {
    pub fn new(py: Python<'py>, len: usize) -> Self {
        Self(PyArray1::zeros(py, len, false).readwrite())
    }

    pub fn values(&mut self) -> &mut [T] {
        self.0.as_slice_mut().expect("a new array is contiguous")
    }

    pub fn finish(self) -> Bound<'py, PyAny> {
        self.0.as_any().clone()
    }
}

pub struct HitColumns<'py> {
    distance: Column<'py, f32>,
    primitive: Column<'py, i32>,
    u: Column<'py, f32>,
    v: Column<'py, f32>,
    normal: Column<'py, f32>,
    entering: Column<'py, bool>,
}

/// Some rows of the columns.
pub struct HitSlices<'a> {
    distance: &'a mut [f32],
    primitive: &'a mut [i32],
    u: &'a mut [f32],
    v: &'a mut [f32],
    normal: &'a mut [[f32; 3]],
    entering: &'a mut [bool],
}

impl<'py> HitColumns<'py> {
    pub const ROW_BYTES: u64 = 29;

    pub fn new(py: Python<'py>, len: usize) -> Self {
        Self {
            distance: Column::new(py, len),
            primitive: Column::new(py, len),
            u: Column::new(py, len),
            v: Column::new(py, len),
            normal: Column::new(py, 3 * len),
            entering: Column::new(py, len),
        }
    }

    /// Consecutive slices of these lengths.
    pub fn split(&mut self, lengths: impl Iterator<Item = usize>) -> Vec<HitSlices<'_>> {
        fn take<'a, T>(rest: &mut &'a mut [T], len: usize) -> &'a mut [T] {
            rest.split_off_mut(..len).expect("no more rows than the columns have")
        }
        let (mut distance, mut primitive) = (self.distance.values(), self.primitive.values());
        let (mut u, mut v) = (self.u.values(), self.v.values());
        let (mut normal, mut entering) =
            (self.normal.values().as_chunks_mut().0, self.entering.values());
        let next = |len| HitSlices {
            distance: take(&mut distance, len),
            primitive: take(&mut primitive, len),
            u: take(&mut u, len),
            v: take(&mut v, len),
            normal: take(&mut normal, len),
            entering: take(&mut entering, len),
        };
        lengths.map(next).collect()
    }

    /// In the order of the fields of the package's `Hits`.
    pub fn finish(self) -> Vec<Bound<'py, PyAny>> {
        let Self { distance, primitive, u, v, normal, entering } = self;
        let (u, v, normal) = (u.finish(), v.finish(), normal.finish());
        vec![distance.finish(), primitive.finish(), u, v, normal, entering.finish()]
    }
}

impl HitSlices<'_> {
    pub fn write(self, primitives: PrimitiveSet, hits: impl Iterator<Item = (Ray, Hit)>) {
        for (at, (ray, hit)) in hits.enumerate() {
            self.distance[at] = hit.distance;
            self.primitive[at] = hit.primitive().map_or(-1, u32::cast_signed);
            if let Some(SurfaceHit { barycentrics, normal }) = primitives.surface(ray, hit) {
                [self.u[at], self.v[at]] = barycentrics;
                (self.normal[at], self.entering[at]) = (normal, hit.entering());
            }
        }
    }
}

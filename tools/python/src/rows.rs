//! Reading the rows of a numpy array where it lies, whatever its strides and type of number.

use crate::job::raised;
use frazil::ultraviolet::DVec3;
use frazil::{Bounds, MAX_COORDINATE, Sphere};
use numpy::PyReadonlyArray2;
use numpy::ndarray::{ArrayView2, s};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::array;
use std::ops::Range;

/// A borrowed array of two dimensions.
#[derive(FromPyObject)]
pub enum Array<'py> {
    F32(PyReadonlyArray2<'py, f32>),
    F64(PyReadonlyArray2<'py, f64>),
    I32(PyReadonlyArray2<'py, i32>),
    I64(PyReadonlyArray2<'py, i64>),
}

impl Array<'_> {
    /// `name` is what errors call it.
    pub fn rows<const N: usize>(&self, name: &'static str) -> PyResult<Rows<'_, N>> {
        let (view, (len, width)) = match self {
            Self::F32(array) => (View::F32(array.as_array()), array.as_array().dim()),
            Self::F64(array) => (View::F64(array.as_array()), array.as_array().dim()),
            Self::I32(array) => (View::I32(array.as_array()), array.as_array().dim()),
            Self::I64(array) => (View::I64(array.as_array()), array.as_array().dim()),
        };
        if width != N {
            return Err(PyValueError::new_err(format!("{name} must have {N} columns")));
        }
        Ok(Rows { view, name, len })
    }
}

#[derive(Clone, Copy)]
enum View<'a> {
    F32(ArrayView2<'a, f32>),
    F64(ArrayView2<'a, f64>),
    I32(ArrayView2<'a, i32>),
    I64(ArrayView2<'a, i64>),
}

/// Rows of `N` numbers, which any thread may read without the GIL.
#[derive(Clone, Copy)]
pub struct Rows<'a, const N: usize> {
    view: View<'a>,
    name: &'static str,
    pub len: usize,
}

impl<const N: usize> Rows<'_, N> {
    /// Calls `visit` with each of these rows, numbered from 0.
    pub fn for_each(&self, range: Range<usize>, visit: impl FnMut(usize, [f64; N])) {
        match self.view {
            View::F32(view) => for_each(view, range, f64::from, visit),
            View::F64(view) => for_each(view, range, f64::from, visit),
            View::I32(view) => for_each(view, range, f64::from, visit),
            View::I64(view) => for_each(view, range, |number| number as f64, visit),
        }
    }

    /// Converts every row. The first for which `convert` has nothing is refused with `rule`.
    pub fn convert<T>(
        &self,
        rule: &str,
        convert: impl Fn([f64; N]) -> Option<T>,
    ) -> PyResult<Vec<T>> {
        let bytes = self.len.saturating_mul(size_of::<T>());
        frazil::check_room(format_args!("{} {}", self.len, self.name), bytes as u64)
            .map_err(raised)?;
        let (mut converted, mut refused) = (Vec::with_capacity(self.len), None);
        self.for_each(0..self.len, |index, row| match convert(row) {
            Some(value) => converted.push(value),
            None => _ = refused.get_or_insert((index, row)),
        });
        refused.map_or(Ok(converted), |(index, row)| {
            Err(PyValueError::new_err(format!("{}[{index}] is {row:?}: {rule}", self.name)))
        })
    }

    /// The box around the points in the first three columns.
    pub fn bounds(&self) -> Bounds {
        let mut bounds = Bounds::EMPTY;
        self.for_each(0..self.len, |_, row| bounds = bounds.join(Bounds::of([point(row)])));
        bounds
    }
}

fn for_each<T: Copy, const N: usize>(
    view: ArrayView2<T>,
    range: Range<usize>,
    widen: impl Fn(T) -> f64,
    mut visit: impl FnMut(usize, [f64; N]),
) {
    let view = view.slice(s![range, ..]);
    let row = |index: usize| array::from_fn(|column| widen(view[[index, column]]));
    if let Some(numbers) = view.as_slice() {
        let rows = numbers.as_chunks::<N>().0.iter().enumerate();
        rows.for_each(|(index, row)| visit(index, array::from_fn(|column| widen(row[column]))));
    } else if view.strides()[0] == 0 {
        let broadcast = row(0);
        (0..view.nrows()).for_each(|index| visit(index, broadcast));
    } else {
        (0..view.nrows()).for_each(|index| visit(index, row(index)));
    }
}

fn point<const N: usize>(row: [f64; N]) -> DVec3 {
    DVec3::new(row[0], row[1], row[2])
}

fn is_in_range<const N: usize>(row: [f64; N]) -> bool {
    row.iter().all(|number| number.abs() <= MAX_COORDINATE)
}

/// A point in single precision, counted from `origin`.
pub fn local(point: [f64; 3], origin: DVec3) -> [f32; 3] {
    [(point[0] - origin.x) as f32, (point[1] - origin.y) as f32, (point[2] - origin.z) as f32]
}

impl Rows<'_, 3> {
    pub fn points<T>(&self, convert: impl Fn([f64; 3]) -> T) -> PyResult<Vec<T>> {
        let rule = "a coordinate must be finite and within 1e12 of zero";
        self.convert(rule, |row| is_in_range(row).then(|| convert(row)))
    }

    pub fn faces<T>(&self, vertices: usize, corner: impl Fn(u32) -> T) -> PyResult<Vec<[T; 3]>> {
        let rule = format!("there are {vertices} vertices, numbered from 0");
        self.convert(&rule, |row| {
            let face = row.map(|index| index as u32);
            let is_inside = face.iter().all(|&index| (index as usize) < vertices);
            (is_inside && face.map(f64::from) == row).then(|| face.map(&corner))
        })
    }
}

impl Rows<'_, 4> {
    pub fn spheres(&self, origin: DVec3) -> PyResult<Vec<Sphere>> {
        let rule = "a sphere is x, y, z and a radius above zero, all within 1e12 of zero";
        self.convert(rule, |row @ [x, y, z, radius]| {
            let sphere = Sphere { centre: local([x, y, z], origin), radius: radius as f32 };
            (is_in_range(row) && sphere.radius > 0.0).then_some(sphere)
        })
    }
}

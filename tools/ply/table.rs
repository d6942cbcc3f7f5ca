//! The fast path for a binary element whose rows all have one length, as vertices and triangles
//! do. Any row can then be found without reading those before it, so they are decoded in parallel.

use super::rows::binary_value;
use ply_rs_bw::ply::{ElementDef, PropertyType, ScalarType};
use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Little-endian rows, in which every list has as many items as in the first row.
pub struct Table<'a> {
    bytes: &'a [u8],
    stride: usize,
    columns: Vec<Column>,
}

/// Where a property's values lie in a row.
#[derive(Clone)]
pub struct Column {
    offset: usize,
    kind: ScalarType,
    size: usize,
    pub length: usize,
}

impl<'a> Table<'a> {
    /// For the element that `rest` starts with, if it is all there and its rows are alike.
    pub fn new(element: &ElementDef, rest: &'a [u8]) -> Option<Self> {
        let (mut row, mut columns, mut lengths) = (rest, Vec::new(), Vec::new());
        for property in element.properties.values() {
            let (kind, length) = match &property.data_type {
                PropertyType::Scalar(kind) => (kind, 1),
                PropertyType::List(length_kind, kind) => {
                    let start = rest.len() - row.len();
                    let length = binary_value::<false>(&mut row, length_kind).ok()?;
                    lengths.extend(start..rest.len() - row.len());
                    (kind, length as usize)
                }
            };
            let (offset, size) = (rest.len() - row.len(), size_of_kind(kind));
            columns.push(Column { offset, kind: kind.clone(), size, length });
            row = row.get(length.checked_mul(size)?..)?;
        }
        let stride = rest.len() - row.len();
        let bytes = rest.get(..stride.checked_mul(element.count)?).filter(|it| !it.is_empty())?;
        let is_alike = |row: &[u8]| lengths.iter().all(|&at| row[at] == bytes[at]);
        let are_alike = lengths.is_empty() || bytes.par_chunks_exact(stride).all(is_alike);
        are_alike.then_some(Self { bytes, stride, columns })
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    pub fn column(&self, column: usize) -> &Column {
        &self.columns[column]
    }

    /// What `convert` makes of some values of each row, unless it refuses any. Each value is given
    /// as a column and an item of its list.
    pub fn map<const N: usize, T: Default + Send>(
        &self,
        values: [(usize, usize); N],
        convert: impl Fn([f64; N]) -> Option<T> + Sync,
    ) -> Option<Vec<T>> {
        let kind = &self.columns[values[0].0].kind;
        let mut offsets = [0; N];
        for (offset, (column, item)) in offsets.iter_mut().zip(values) {
            let column =
                Some(&self.columns[column]).filter(|it| it.kind == *kind && item < it.length)?;
            *offset = column.offset + item * column.size;
        }
        match kind {
            ScalarType::Float => self.decode(offsets, |it| f32::from_le_bytes(it).into(), convert),
            ScalarType::Double => self.decode(offsets, f64::from_le_bytes, convert),
            ScalarType::Int => self.decode(offsets, |it| i32::from_le_bytes(it).into(), convert),
            ScalarType::UInt => self.decode(offsets, |it| u32::from_le_bytes(it).into(), convert),
            _ => None,
        }
    }

    fn decode<const N: usize, const SIZE: usize, T: Default + Send>(
        &self,
        offsets: [usize; N],
        number: impl Fn([u8; SIZE]) -> f64 + Sync,
        convert: impl Fn([f64; N]) -> Option<T> + Sync,
    ) -> Option<Vec<T>> {
        let is_refused = AtomicBool::new(false);
        let decode = |row: &[u8]| {
            let mut values = [0.0; N];
            for (value, &offset) in values.iter_mut().zip(&offsets) {
                *value = row[offset..].first_chunk().map_or(f64::NAN, |&bytes| number(bytes));
            }
            convert(values).unwrap_or_else(|| {
                is_refused.store(true, Relaxed);
                T::default()
            })
        };
        let all = self.bytes.par_chunks_exact(self.stride).map(decode).collect();
        (!is_refused.into_inner()).then_some(all)
    }
}

fn size_of_kind(kind: &ScalarType) -> usize {
    match kind {
        ScalarType::Char | ScalarType::UChar => 1,
        ScalarType::Short | ScalarType::UShort => 2,
        ScalarType::Int | ScalarType::UInt | ScalarType::Float => 4,
        ScalarType::Double => 8,
    }
}

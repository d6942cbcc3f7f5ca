//! Typed arrays in a glTF file: strided, quantised and sparse.

use super::Gltf;
use crate::error::Result;
use crate::tools::limits::check_count;
use ::gltf::json::accessor::ComponentType;
use ::gltf::json::validation::Checked;
use ::gltf::json::{Accessor, Index};
use rayon::prelude::*;

/// How the elements of an array lie in its bytes.
#[derive(Clone, Copy)]
struct ArrayLayout {
    component: ComponentType,
    normalized: bool,
    offset: u64,
    /// None if the elements are packed.
    stride: Option<usize>,
    count: usize,
}

/// What a quantised value is divided by, if it is normalised.
pub fn full_scale(component: ComponentType) -> f64 {
    match component {
        ComponentType::I8 => i8::MAX.into(),
        ComponentType::U8 => u8::MAX.into(),
        ComponentType::I16 => i16::MAX.into(),
        ComponentType::U16 => u16::MAX.into(),
        ComponentType::U32 => u32::MAX.into(),
        ComponentType::F32 => 1.0,
    }
}

impl Gltf<'_> {
    pub fn accessor(&self, index: Index<Accessor>) -> Result<&Accessor> {
        self.get(&self.root.accessors, index, "accessor")
    }

    /// The elements of an accessor, which must have `N` components each, through `convert`.
    pub fn array<const N: usize, T: Clone + Send>(
        &self,
        index: Index<Accessor>,
        convert: impl Fn([f64; N]) -> T + Sync,
    ) -> Result<Vec<T>> {
        let accessor = self.accessor(index)?;
        let wrong = |why: &str| self.error(format!("accessor {} {why}", index.value()));
        let too_short = || wrong("reaches past the end of its buffer view");
        let (Checked::Valid(component), Checked::Valid(shape)) =
            (&accessor.component_type, &accessor.type_)
        else {
            return Err(wrong("has an unknown type"));
        };
        if shape.multiplicity() != N {
            return Err(wrong(&format!("must have {N} components")));
        }
        check_count(self.path, "values", accessor.count.0 / 3, 3 * size_of::<T>())?;
        let layout = ArrayLayout {
            component: component.0,
            normalized: accessor.normalized,
            offset: accessor.byte_offset.map_or(0, |offset| offset.0),
            stride: None,
            count: accessor.count.0 as usize,
        };
        let mut values = match accessor.buffer_view {
            Some(view) => {
                let stride = self.get(&self.root.buffer_views, view, "buffer view")?.byte_stride;
                let stride = stride.map(|stride| stride.0).filter(|&stride| stride > 0);
                let layout = ArrayLayout { stride, ..layout };
                layout.decode(self.view(view)?, &convert).ok_or_else(too_short)?
            }
            None => vec![convert([0.0; N]); layout.count],
        };
        if let Some(sparse) = &accessor.sparse {
            let Checked::Valid(component) = sparse.indices.component_type else {
                return Err(wrong("has sparse indices of an unknown type"));
            };
            let (count, offset) = (sparse.count.0 as usize, sparse.values.byte_offset.0);
            let changes = ArrayLayout { offset, count, ..layout };
            let offset = sparse.indices.byte_offset.0;
            let places =
                ArrayLayout { component: component.0, normalized: false, offset, ..changes };
            let places = places.decode(self.view(sparse.indices.buffer_view)?, |[at]| at as usize);
            let changes = changes.decode(self.view(sparse.values.buffer_view)?, &convert);
            let (places, changes) = places.zip(changes).ok_or_else(too_short)?;
            for (place, value) in places.into_iter().zip(changes) {
                *values.get_mut(place).ok_or_else(|| wrong("has a sparse index past its end"))? =
                    value;
            }
        }
        Ok(values)
    }
}

impl ArrayLayout {
    /// None if the bytes are too few.
    fn decode<const N: usize, T: Send>(
        self,
        bytes: &[u8],
        convert: impl Fn([f64; N]) -> T + Sync,
    ) -> Option<Vec<T>> {
        let size = N * self.component.size();
        let (stride, bytes) = (self.stride.unwrap_or(size), bytes.get(self.offset as usize..)?);
        let Some(last) = self.count.checked_sub(1) else { return Some(Vec::new()) };
        bytes.get(last.checked_mul(stride)?..)?.get(..size)?;
        let scale = full_scale(self.component);
        let is_scaled = self.normalized && scale > 1.0;
        macro_rules! elements {
            ($number:ty) => {{
                let element = |index: usize| {
                    let words = bytes[index * stride..][..size].as_chunks().0;
                    convert(std::array::from_fn(|component| {
                        let value = f64::from(<$number>::from_le_bytes(words[component]));
                        if is_scaled { (value / scale).max(-1.0) } else { value }
                    }))
                };
                (0..self.count).into_par_iter().with_min_len(1 << 14).map(element).collect()
            }};
        }
        Some(match self.component {
            ComponentType::I8 => elements!(i8),
            ComponentType::U8 => elements!(u8),
            ComponentType::I16 => elements!(i16),
            ComponentType::U16 => elements!(u16),
            ComponentType::U32 => elements!(u32),
            ComponentType::F32 => elements!(f32),
        })
    }
}

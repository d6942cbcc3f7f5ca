//! Copying shapes into leaves.

use super::binary::LeafRange;
use super::prim_ref::Aabb;
use crate::accel::large::LargeLeaf;
use crate::accel::leaf::{LeafWords, SPLIT_BIT, write_leaf};
use crate::accel::primitive::Primitive;
use crate::simd::prefetch;
use bytemuck::Pod;
use std::ops::Range;

/// The shapes of one kind.
pub struct LeafShapes<'a, P> {
    pub shapes: &'a [P],
    /// Their indices as the leaves hold them, with [`SPLIT_BIT`]. The large ones come first.
    pub order: Vec<u32>,
    /// The box of each leaf of large primitives, and its range of that order.
    pub large_leaves: Vec<(Aabb, Range<usize>)>,
    pub first_number: u32,
    /// Whether all the shapes are valid, and so in the order.
    pub is_complete: bool,
}

impl<P: Primitive + Pod> LeafShapes<'_, P> {
    pub fn write(&self, LeafRange { first, count, .. }: LeafRange, words: &mut LeafWords) {
        let order = &self.order[first as usize..];
        // Leaves are written in order, and their shapes lie anywhere.
        for &later in order.iter().skip(2 * P::LANES).take(P::LANES) {
            prefetch(self.shapes.as_ptr().wrapping_add((later & !SPLIT_BIT) as usize).cast());
        }
        write_leaf(words, self.numbered(&order[..count.into()]));
    }

    pub fn large_leaves(&self) -> Vec<LargeLeaf> {
        let large_leaf = |(aabb, range): &(Aabb, Range<usize>)| {
            let mut leaf = vec![0; LargeLeaf::words::<P>()];
            write_leaf(&mut leaf, self.numbered(&self.order[range.clone()]));
            LargeLeaf { bounds: aabb.words(), leaf, used: (1 << range.len()) - 1 }
        };
        self.large_leaves.iter().map(large_leaf).collect()
    }

    pub fn has_small_primitives(&self) -> bool {
        self.order.len() > self.large_leaves.iter().map(|(_, range)| range.len()).sum()
    }

    fn numbered(&self, indices: &[u32]) -> impl Iterator<Item = (&P, u32)> {
        // Fragments of one triangle that share a leaf need only one lane.
        let is_new =
            |&(lane, &at): &(usize, &u32)| at < SPLIT_BIT || !indices[..lane].contains(&at);
        (indices.iter().enumerate().filter(is_new))
            .map(|(_, &at)| (&self.shapes[(at & !SPLIT_BIT) as usize], self.first_number + at))
    }
}

//! Copying shapes into leaves.

use super::binary::Leaf;
use super::item::Extent;
use crate::accel::leaf::{LeafWords, write_leaf};
use crate::accel::primitive::Primitive;
use crate::accel::walls::Panel;
use crate::simd::prefetch;
use bytemuck::Pod;
use std::ops::Range;

/// The shapes of one kind.
pub struct Source<'a, P> {
    pub shapes: &'a [P],
    /// Their indices as the leaves hold them. The walls come first.
    pub order: Vec<u32>,
    /// The box of each panel of walls, and its range of that order.
    pub panels: Vec<(Extent, Range<usize>)>,
    pub first_number: u32,
}

impl<P: Primitive + Pod> Source<'_, P> {
    pub fn write(&self, Leaf { first, count, .. }: Leaf, words: &mut LeafWords) {
        let order = &self.order[first as usize..];
        // Leaves are written in order, and their shapes lie anywhere.
        for &later in order.iter().skip(2 * P::LANES).take(P::LANES) {
            prefetch(self.shapes.as_ptr().wrapping_add(later as usize).cast());
        }
        write_leaf(words, self.numbered(&order[..count.into()]));
    }

    pub fn panels(&self) -> Vec<Panel> {
        let panel = |(extent, range): &(Extent, Range<usize>)| {
            let mut leaf = vec![0; Panel::words::<P>()];
            write_leaf(&mut leaf, self.numbered(&self.order[range.clone()]));
            Panel { bounds: extent.words(), leaf, used: (1 << range.len()) - 1 }
        };
        self.panels.iter().map(panel).collect()
    }

    pub fn has_more_than_walls(&self) -> bool {
        self.order.len() > self.panels.iter().map(|(_, range)| range.len()).sum()
    }

    fn numbered(&self, indices: &[u32]) -> impl Iterator<Item = (&P, u32)> {
        indices.iter().map(|&at| (&self.shapes[at as usize], self.first_number + at))
    }
}

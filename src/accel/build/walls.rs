//! Telling the walls from the rest, and grouping them.

use super::binary::{Binary, Leaf};
use super::item::{Extent, Item};
use super::partition::summarise;
use crate::accel::walls::Panel;
use std::ops::Range;

/// The most walls. Each costs every ray about a twentieth of a step.
const MOST: u32 = 64;
/// A wall has at least this share of the area of the box around the rest.
const LEAST_SHARE: f32 = 1.0 / 16.0;

/// Walls get a panel of their own if their box has less than this share of the area around them.
const APART: f32 = 0.25;

/// Items by the exponent of their area: their count and the box around them.
struct Sizes([(u32, Extent); 256]);

impl Sizes {
    fn of(items: &[Item]) -> Self {
        let mut sizes = Self([(0, Extent::EMPTY); 256]);
        for item in items {
            let (count, extent) = &mut sizes.0[size(item)];
            (*count, *extent) = (*count + 1, extent.join(item.0));
        }
        sizes
    }

    fn merge(mut self, other: Self) -> Self {
        for ((count, extent), more) in self.0.iter_mut().zip(other.0) {
            (*count, *extent) = (*count + more.0, extent.join(more.1));
        }
        self
    }
}

#[inline(always)]
pub fn size(item: &Item) -> usize {
    (item.0.area().to_bits() >> 23) as usize % 256
}

/// The least [`size`] of a wall, if there are any.
pub fn least_size(kinds: [&[Item]; 2]) -> Option<usize> {
    let [a, b] = kinds.map(|items| summarise(items, Sizes::of, Sizes::merge));
    let Sizes(sizes) = a.merge(b);
    let (mut larger, mut rest) = (sizes.iter().map(|size| size.0).sum::<u32>(), None::<Extent>);
    for (size, &(count, extent)) in sizes.iter().enumerate().filter(|(_, size)| size.0 > 0) {
        let area = f32::from_bits((size as u32) << 23);
        if larger <= MOST && rest.is_none_or(|rest| area >= rest.area() * LEAST_SHARE) {
            return Some(size);
        }
        (larger, rest) = (larger - count, Some(rest.map_or(extent, |rest| rest.join(extent))));
    }
    None
}

/// Cuts the walls' tree into panels, the smallest first. Each is a box and a range of the items.
pub fn panels(walls: &Binary) -> Vec<(Extent, Range<usize>)> {
    let Some(halves) = &walls.halves else {
        let range = |leaf: Leaf| leaf.first as usize..leaf.first as usize + usize::from(leaf.count);
        return walls.leaf.map(|leaf| (walls.extent, range(leaf))).into_iter().collect();
    };
    let mut parts: Vec<_> = halves.iter().flat_map(panels).collect();
    if let [(a, first), (b, second)] = &parts[..]
        && first.len() + second.len() <= Panel::LANES
        && a.area().min(b.area()) >= APART * walls.extent.area()
    {
        return vec![(walls.extent, first.start..second.end)];
    }
    parts.sort_by(|a, b| a.0.area().total_cmp(&b.0.area()));
    parts
}

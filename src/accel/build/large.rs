//! Telling the large primitives from the rest, and grouping them into leaves.

use super::binary::{BinaryNode, LeafRange};
use super::partition::summarise;
use super::prim_ref::{Aabb, PrimRef};
use crate::accel::large::LargeLeaf;
use std::f64::consts::SQRT_2;
use std::ops::Range;

/// The most large primitives. Each costs every ray about a twentieth of a step.
const MOST: u32 = 64;
/// A large primitive has at least this share of the area of the box around the rest.
const LEAST_SHARE: f32 = 1.0 / 16.0;

/// Large primitives get a leaf of their own if their box has less than this share of their
/// parent's area.
const APART: f32 = 0.25;

/// Primitives by the exponent of their area: their count and the box around them.
#[derive(Clone, Copy)]
pub struct SizeHistogram([(u32, Aabb); 256]);

impl SizeHistogram {
    pub fn of_all(prims: &[PrimRef]) -> Self {
        summarise(prims, Self::of, Self::merge)
    }

    fn of(prims: &[PrimRef]) -> Self {
        let mut sizes = Self([(0, Aabb::EMPTY); 256]);
        for prim in prims {
            let (count, aabb) = &mut sizes.0[size(prim)];
            (*count, *aabb) = (*count + 1, aabb.join(prim.0));
        }
        sizes
    }

    pub fn merge(mut self, other: Self) -> Self {
        for ((count, aabb), more) in self.0.iter_mut().zip(other.0) {
            (*count, *aabb) = (*count + more.0, aabb.join(more.1));
        }
        self
    }

    /// The least [`size`] of a large primitive, if there are any.
    pub fn least_large(&self) -> Option<usize> {
        let (mut larger, mut rest) = (self.0.iter().map(|size| size.0).sum::<u32>(), None::<Aabb>);
        for (size, &(count, aabb)) in self.0.iter().enumerate().filter(|(_, size)| size.0 > 0) {
            let is_large = |rest: Aabb| least_area(size) >= rest.area() * LEAST_SHARE;
            if larger <= MOST && rest.is_none_or(is_large) {
                return Some(size);
            }
            (larger, rest) = (larger - count, Some(rest.map_or(aabb, |rest| rest.join(aabb))));
        }
        None
    }

    /// About the mean area of the boxes that are under a [`size`], or of all.
    pub fn mean_area_below(&self, size: Option<usize>) -> f64 {
        let counts = self.0[..size.unwrap_or(self.0.len())].iter().map(|size| f64::from(size.0));
        let areas = counts.clone().enumerate().filter(|&(_, count)| count > 0.0);
        let total: f64 = areas.map(|(size, count)| count * f64::from(least_area(size))).sum();
        SQRT_2 * total / counts.sum::<f64>()
    }
}

fn least_area(size: usize) -> f32 {
    f32::from_bits((size as u32) << 23)
}

#[inline(always)]
pub fn size(prim: &PrimRef) -> usize {
    (prim.0.area().to_bits() >> 23) as usize % 256
}

/// Cuts the tree of large primitives into leaves, the smallest first. Each is a box and a range of
/// primitive references.
pub fn large_leaves(large: &BinaryNode) -> Vec<(Aabb, Range<usize>)> {
    let Some(halves) = &large.halves else {
        let range =
            |leaf: LeafRange| leaf.first as usize..leaf.first as usize + usize::from(leaf.count);
        return large.leaf.map(|leaf| (large.aabb, range(leaf))).into_iter().collect();
    };
    let mut parts: Vec<_> = halves.iter().flat_map(large_leaves).collect();
    if let [(a, first), (b, second)] = &parts[..]
        && first.len() + second.len() <= LargeLeaf::LANES
        && a.area().min(b.area()) >= APART * large.aabb.area()
    {
        return vec![(large.aabb, first.start..second.end)];
    }
    parts.sort_by(|a, b| a.0.area().total_cmp(&b.0.area()));
    parts
}

//! Finding the objects whose bounds overlap, without trying every pair.

use super::objects::WorldObject;
use crate::accel::{Bvh, PrimitiveSet, Splits};
use crate::error::Result;
use crate::math::{Bounds, single};
use std::ops::ControlFlow;

/// A BVH over the bounds of some objects.
pub struct ObjectTree<'a> {
    objects: &'a [WorldObject],
    chosen: &'a [usize],
    bvh: Bvh,
}

impl<'a> ObjectTree<'a> {
    pub fn new(objects: &'a [WorldObject], chosen: &'a [usize]) -> Result<Self> {
        // A triangle along the diagonal of a box has that box for its own.
        let diagonal = |&index: &usize| {
            let Bounds { min, max } = objects[index].bounds;
            [min, max, max].map(single)
        };
        let diagonals: Vec<_> = chosen.iter().map(diagonal).collect();
        let bvh = Bvh::build_with(PrimitiveSet::new(&diagonals, &[]), Splits::None, &())?;
        Ok(Self { objects, chosen, bvh })
    }

    /// Visits the chosen objects whose bounds overlap a region, until `visit` breaks.
    pub fn overlapping(
        &self,
        region: Bounds,
        mut visit: impl FnMut(usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.bvh.try_near([region.min, region.max].map(single), |at| {
            let index = self.chosen[at as usize];
            match self.objects[index].bounds.overlaps(region) {
                true => visit(index),
                false => ControlFlow::Continue(()),
            }
        })
    }
}

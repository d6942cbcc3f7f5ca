//! The builder: a binary SAH tree, collapsed to eight children a node and laid out in rows.
//!
//! Large ranges are split by binning and small ones by an exact sweep. Each stage runs in
//! parallel, and none depends on the number of threads.

mod binary;
mod binned;
mod collapse;
mod item;
mod layout;
mod partition;
mod plan;
mod source;
mod sweep;
mod walls;

use super::pages::HugePages;
use super::primitive::Primitive;
use super::{Bvh, Triangle};
use crate::error::{Error, Result};
use crate::geometry::{MAX_PRIMITIVES, Sphere};
use crate::progress::Progress;
use binary::{Binary, Splitter};
use bytemuck::Pod;
use item::Item;
use partition::partition;
use rayon::prelude::*;
use source::Source;

impl Bvh {
    /// Builds a tree on the current rayon pool. Triangles are numbered from 0, and spheres after
    /// them. A primitive that is not finite, or a sphere with a negative radius, is never hit.
    ///
    /// Fails on more than 200 million of either.
    pub fn build(triangles: &[Triangle], spheres: &[Sphere]) -> Result<Self> {
        Self::build_watched(triangles, spheres, &())
    }

    pub(crate) fn build_watched(
        triangles: &[Triangle],
        spheres: &[Sphere],
        progress: &dyn Progress,
    ) -> Result<Self> {
        if triangles.len().max(spheres.len()) > MAX_PRIMITIVES {
            let limit = "a tree holds at most 200 million spheres and 200 million triangles";
            return Err(Error::Invalid(limit.into()));
        }
        let (a, b) = rayon::join(|| Items::of(triangles), || Items::of(spheres));
        let wall_size = walls::least_size([&a.all[..a.valid], &b.all[..b.valid]]);
        // A leaf holds one kind, so each kind gets subtrees. Collapsing mixes them at the top.
        let (([a_walls, a_rest], a), ([b_walls, b_rest], b)) = rayon::join(
            || a.into_trees(triangles, wall_size, progress),
            || b.into_trees(spheres, wall_size, progress),
        );
        progress.go_on()?;
        let b = Source { first_number: triangles.len() as u32, ..b };
        Ok(layout::lay_out([joined(a_walls, b_walls), joined(a_rest, b_rest)], &(a, b)))
    }
}

/// The boxes of one kind of primitive, with the valid ones first.
struct Items {
    all: HugePages<Item>,
    valid: usize,
}

impl Items {
    fn of<P: Primitive + Pod + Sync>(shapes: &[P]) -> Self {
        let mut all = HugePages::<Item>::zeroed(shapes.len());
        let each = all.par_iter_mut().zip(shapes).enumerate().with_min_len(1 << 12);
        let valid = each
            .map(|(index, (item, shape))| {
                *item = Item::new(shape, index as u32);
                usize::from(item.is_valid())
            })
            .sum();
        if valid < shapes.len() {
            partition(&mut all, Item::is_valid);
        }
        Self { all, valid }
    }

    /// The binary trees over the walls and over the rest, and the order of their leaves' shapes.
    fn into_trees<'a, P: Primitive>(
        mut self,
        shapes: &'a [P],
        wall_size: Option<usize>,
        progress: &dyn Progress,
    ) -> ([Option<Binary>; 2], Source<'a, P>) {
        let items = &mut self.all[..self.valid];
        let walls = wall_size.map_or(0, |size| partition(items, |item| walls::size(item) >= size));
        let trees = [0..walls, walls..items.len()].map(|range| {
            let (splitter, first) = (Splitter::new::<P>(range.len(), progress), range.start);
            (!range.is_empty()).then(|| splitter.split(&mut items[range], first, 0))
        });
        let order = items.par_iter().with_min_len(1 << 14).map(Item::index).collect();
        let panels = trees[0].as_ref().map(walls::panels).unwrap_or_default();
        (trees, Source { shapes, order, panels, first_number: 0 })
    }
}

fn joined(a: Option<Binary>, b: Option<Binary>) -> Option<Binary> {
    match (a, b) {
        (Some(a), Some(b)) => Some(Binary::over([a, b], None)),
        (a, b) => a.or(b),
    }
}

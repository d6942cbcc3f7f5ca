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
mod sweep;

use super::pages::Pages;
use super::primitive::Primitive;
use super::{Bvh, Triangle};
use crate::error::{Error, Result};
use crate::geometry::{MAX_PRIMITIVES, Sphere};
use crate::progress::Progress;
use binary::{Binary, Splitter};
use bytemuck::Pod;
use item::Item;
use rayon::prelude::*;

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
        // A leaf holds one kind, so each kind gets a subtree. Collapsing mixes them at the top.
        let ((triangle_tree, triangle_order), (sphere_tree, sphere_order)) =
            rayon::join(|| subtree(triangles, progress), || subtree(spheres, progress));
        progress.go_on()?;
        let root = match (triangle_tree, sphere_tree) {
            (Some(a), Some(b)) => Some(Binary::over([a, b], None)),
            (a, b) => a.or(b),
        };
        let source = layout::Source {
            triangles,
            spheres,
            triangle_order: &triangle_order,
            sphere_order: &sphere_order,
        };
        Ok(layout::lay_out(root.as_ref(), &source))
    }
}

/// The binary tree over one kind, and the order in which its leaves hold the primitives.
fn subtree<P: Primitive + Pod + Sync>(
    shapes: &[P],
    progress: &dyn Progress,
) -> (Option<Binary>, Vec<u32>) {
    let mut all = Pages::<Item>::zeroed(shapes.len());
    let each = all.par_iter_mut().zip(shapes).enumerate().with_min_len(1 << 12);
    let valid = each
        .map(|(index, (item, shape))| {
            *item = Item::new(shape, index as u32);
            usize::from(item.is_valid())
        })
        .sum();
    if valid < shapes.len() {
        partition::partition(&mut all, Item::is_valid);
    }
    let items = &mut all[..valid];
    let splitter = Splitter::new(P::KIND, valid, progress);
    let tree = (valid > 0).then(|| splitter.split(items, 0, 0));
    (tree, items.par_iter().with_min_len(1 << 14).map(Item::index).collect())
}

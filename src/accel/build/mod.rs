//! The BVH builder: a binary tree by the surface area heuristic (SAH; MacDonald and Booth 1990),
//! collapsed to eight children a node and laid out in rows.
//!
//! Long, thin triangles are first cut into fragments. Large ranges are split by binning and small
//! ones by an exact sweep. Each stage runs in parallel, and none depends on the number of threads.

mod binary;
mod binned;
mod collapse;
mod large;
mod layout;
mod leaves;
mod partition;
mod presplit;
mod prim_ref;
mod refit;
mod sweep;
mod wide;

use super::leaf::SPLIT_BIT;
use super::pages::HugePages;
use super::primitive::Primitive;
use super::proximity::SplitTriangles;
use super::{Bvh, PrimitiveSet, Triangle};
use crate::error::{Error, Result};
use crate::geometry::{MAX_PRIMITIVES, Sphere};
use crate::progress::Progress;
use binary::{BinaryNode, Splitter};
use bytemuck::Pod;
use large::SizeHistogram;
use leaves::LeafShapes;
use partition::partition;
use prim_ref::PrimRef;
use rayon::prelude::*;

/// Whether the builder may put a triangle in several leaves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Splits {
    /// Triangles with much larger boxes than the rest are split, which makes rays faster.
    #[default]
    Spatial,
    /// Each primitive is in one leaf. It suits a tree that will be refitted.
    None,
}

impl Bvh {
    /// Builds a tree on the current rayon pool. Triangles are numbered from 0, and spheres after
    /// them. A primitive that is not finite, or a sphere with a negative radius, is never hit.
    ///
    /// Fails on more than 200 million of either.
    pub fn build(triangles: &[Triangle], spheres: &[Sphere]) -> Result<Self> {
        Self::build_with(PrimitiveSet::new(triangles, spheres), Splits::Spatial, &())
    }

    /// As [`Self::build`], for any [`PrimitiveSet`]. It stops if `progress` is cancelled.
    pub fn build_with(
        primitives: PrimitiveSet,
        splits: Splits,
        progress: &dyn Progress,
    ) -> Result<Self> {
        if primitives.triangle_count().max(primitives.spheres.len()) > MAX_PRIMITIVES {
            let limit = "a tree holds at most 200 million spheres and 200 million triangles";
            return Err(Error::Invalid(limit.into()));
        }
        let (triangles, spheres) = (&*primitives.triangles(), primitives.spheres);
        let (mut a, mut b) = rayon::join(|| PrimRefs::of(triangles), || PrimRefs::of(spheres));
        let sizes = [&a, &b].map(|prims| SizeHistogram::of_all(&prims.all[..prims.valid]));
        let large_size = sizes[0].merge(sizes[1]).least_large();
        rayon::join(|| a.put_large_first(large_size), || b.put_large_first(large_size));
        let split_ids = match splits {
            Splits::Spatial => a.split(triangles, sizes[0].mean_area_below(large_size)),
            Splits::None => Vec::new(),
        };
        // A leaf holds one kind, so each kind gets subtrees. Collapsing mixes them at the top.
        let (([a_large, a_rest], a), ([b_large, b_rest], b)) =
            rayon::join(|| a.into_trees(triangles, progress), || b.into_trees(spheres, progress));
        progress.go_on()?;
        let b = LeafShapes { first_number: triangles.len() as u32, ..b };
        let mut bvh = layout::lay_out([joined(a_large, b_large), joined(a_rest, b_rest)], &(a, b));
        if !split_ids.is_empty() {
            let whole: Vec<Triangle> = split_ids.iter().map(|&id| triangles[id as usize]).collect();
            let tree = Self::build_with(PrimitiveSet::new(&whole, &[]), Splits::None, progress)?;
            bvh.split = Some(Box::new(SplitTriangles { tree, ids: split_ids }));
        }
        Ok(bvh)
    }
}

/// The boxes of one kind of primitive, with the valid ones first and the large ones before those.
struct PrimRefs {
    all: HugePages<PrimRef>,
    valid: usize,
    large: usize,
    is_complete: bool,
}

impl PrimRefs {
    fn of<P: Primitive + Pod + Sync>(shapes: &[P]) -> Self {
        let mut all = HugePages::<PrimRef>::zeroed(shapes.len());
        let each = all.par_iter_mut().zip(shapes).enumerate().with_min_len(1 << 12);
        let valid = each
            .map(|(index, (prim, shape))| {
                *prim = PrimRef::new(shape, index as u32);
                usize::from(prim.is_valid())
            })
            .sum();
        if valid < shapes.len() {
            partition(&mut all, PrimRef::is_valid);
        }
        Self { all, valid, large: 0, is_complete: valid == shapes.len() }
    }

    fn put_large_first(&mut self, least_size: Option<usize>) {
        let prims = &mut self.all[..self.valid];
        self.large =
            least_size.map_or(0, |size| partition(prims, |prim| large::size(prim) >= size));
    }

    /// Replaces some of the triangles that are not large by fragments, and returns their ids.
    fn split(&mut self, triangles: &[Triangle], mean_area: f64) -> Vec<u32> {
        let more = presplit::presplit(&mut self.all[self.large..self.valid], triangles, mean_area);
        if !more.is_empty() {
            let mut all = HugePages::zeroed(self.valid + more.len());
            all[..self.valid].copy_from_slice(&self.all[..self.valid]);
            all[self.valid..].copy_from_slice(&more);
            (self.valid, self.all) = (all.len(), all);
        }
        let mut ids: Vec<u32> = more.iter().map(|prim| prim.index() & !SPLIT_BIT).collect();
        ids.dedup();
        ids
    }

    /// The binary trees over the large primitives and over the rest, and the order of their shapes.
    fn into_trees<'a, P: Primitive>(
        mut self,
        shapes: &'a [P],
        progress: &dyn Progress,
    ) -> ([Option<BinaryNode>; 2], LeafShapes<'a, P>) {
        let prims = &mut self.all[..self.valid];
        let trees = [0..self.large, self.large..prims.len()].map(|range| {
            let (splitter, first) = (Splitter::new::<P>(range.len(), progress), range.start);
            (!range.is_empty()).then(|| splitter.split(&mut prims[range], first, 0))
        });
        let order = prims.par_iter().with_min_len(1 << 14).map(PrimRef::index).collect();
        let large_leaves = trees[0].as_ref().map(large::large_leaves).unwrap_or_default();
        (
            trees,
            LeafShapes {
                shapes,
                order,
                large_leaves,
                first_number: 0,
                is_complete: self.is_complete,
            },
        )
    }
}

fn joined(a: Option<BinaryNode>, b: Option<BinaryNode>) -> Option<BinaryNode> {
    match (a, b) {
        (Some(a), Some(b)) => Some(BinaryNode::over([a, b], None)),
        (a, b) => a.or(b),
    }
}

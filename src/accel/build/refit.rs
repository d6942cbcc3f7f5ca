//! Refitting: new positions and boxes for a tree whose shape stays as it is.

use super::prim_ref::Aabb;
use crate::accel::boxes::Boxes;
use crate::accel::large::LargeLeaf;
use crate::accel::leaf::{Leaf, rewrite_leaf};
use crate::accel::primitive::Primitive;
use crate::accel::tree::{LEAF_ROWS, NODE_ROWS, Node, NodeKind, NodeRef, Row};
use crate::accel::{Bvh, PrimitiveSet, Splits, Triangle};
use crate::error::{Error, Result};
use crate::geometry::Sphere;
use crate::math::Vector;
use crate::simd::{
    Float, Int, Kernel, Lanes, Machine, Mask, Record, inlined, kernel, least_of_each,
};
use bytemuck::Pod;
use rayon::prelude::*;
use wide::f32x4;

/// The leaves that one task takes.
const CHUNK: usize = 256;

impl Bvh {
    /// Moves the primitives to where `primitives` has them, on the current rayon pool. It is many
    /// times as quick as building again. Hits stay exact, but rays slow down as primitives leave
    /// their old neighbours, and more so in a tree with [`Splits::Spatial`].
    ///
    /// Fails, and changes nothing, unless there are as many triangles and spheres as before.
    pub fn refit(&mut self, primitives: PrimitiveSet) -> Result<()> {
        let [triangles, spheres] = [primitives.triangle_count(), primitives.spheres.len()];
        if [triangles, spheres] != self.counts {
            return Err(Error::Invalid(format!(
                "the tree has {} triangles and {} spheres, so it cannot be refitted to {triangles} \
                 and {spheres}: build a new one",
                self.counts[0], self.counts[1]
            )));
        }
        // A primitive that is not valid has no place in a tree, so it can neither come nor go.
        if !(self.is_complete && self.refit_valid(primitives)) {
            let splits = if self.split.is_some() { Splits::Spatial } else { Splits::None };
            *self = Self::build_with(primitives, splits, &())?;
        }
        Ok(())
    }

    /// Returns whether all the primitives were valid. If not, the tree must not be used.
    fn refit_valid(&mut self, primitives: PrimitiveSet) -> bool {
        let triangle = |id: u32| primitives.triangle(id as usize);
        let sphere = |id: u32| primitives.spheres[id as usize - primitives.triangle_count()];
        let (nodes, leaves) = self.rows.split_at_mut(self.first_triangle_row);
        let (triangles, spheres) = leaves.split_at_mut(self.first_sphere_row - nodes.len());
        let mut leaf_boxes = vec![Aabb::EMPTY; (triangles.len() + spheres.len()) / LEAF_ROWS];
        let (triangle_boxes, sphere_boxes) = leaf_boxes.split_at_mut(triangles.len() / LEAF_ROWS);
        if !(refit_leaves(self.machine, (triangles, triangle_boxes), &triangle)
            && refit_leaves(self.machine, (spheres, sphere_boxes), &sphere))
        {
            return false;
        }

        // A node's children come after it.
        let (nodes, first_leaf): (&mut [Node], _) =
            (bytemuck::cast_slice_mut(nodes), self.first_triangle_row);
        let mut node_boxes = vec![Aabb::EMPTY; nodes.len()];
        for (at, node) in nodes.iter_mut().enumerate().rev() {
            for lane in 0..node.len() {
                let child = NodeRef(node.children[lane]);
                let aabb = match child.kind() {
                    NodeKind::Inner => node_boxes[child.row() / NODE_ROWS],
                    _ => leaf_boxes[(child.row() - first_leaf) / LEAF_ROWS],
                };
                node.planes.iter_mut().zip(aabb.words()).for_each(|(row, word)| row[lane] = word);
                node_boxes[at] = node_boxes[at].join(aabb);
            }
        }

        if let Some((rest, bounds)) = &mut self.large.rest {
            *bounds = node_boxes[rest.row() / NODE_ROWS].words();
        }
        refit_large::<Triangle>(self.machine, &mut self.large.triangles, &triangle);
        refit_large::<Sphere>(self.machine, &mut self.large.spheres, &sphere);
        self.split.as_mut().is_none_or(|split| {
            let moved: Vec<Triangle> = split.ids.iter().map(|&id| triangle(id)).collect();
            split.tree.refit(PrimitiveSet::new(&moved, &[])).is_ok()
        })
    }
}

fn refit_leaves<P: Primitive + Pod>(
    machine: Machine,
    (rows, boxes): (&mut [Row], &mut [Aabb]),
    shape: &(impl Fn(u32) -> P + Sync),
) -> bool {
    let chunks = rows.par_chunks_mut(CHUNK * LEAF_ROWS).zip(boxes.par_chunks_mut(CHUNK));
    chunks.all(|(rows, boxes)| {
        machine.run_unfused(Leaves {
            words: rows.as_flattened_mut(),
            lanes: P::LANES,
            boxes,
            shape,
        })
    })
}

fn refit_large<P: Primitive + Pod>(
    machine: Machine,
    leaves: &mut [LargeLeaf],
    shape: &impl Fn(u32) -> P,
) {
    for LargeLeaf { bounds, leaf, .. } in leaves {
        let boxes = &mut [Aabb::EMPTY];
        machine.run_unfused(Leaves { words: leaf, lanes: LargeLeaf::LANES, boxes, shape });
        *bounds = boxes[0].words();
    }
}

/// Rewrites some leaves, finds the box of each, and tells whether all their primitives are valid.
struct Leaves<'a, S> {
    words: &'a mut [u32],
    lanes: usize,
    boxes: &'a mut [Aabb],
    shape: &'a S,
}

impl<P: Primitive + Pod, S: Fn(u32) -> P> Kernel for Leaves<'_, S> {
    type Output = bool;

    fn run<L: Lanes>(self) -> bool {
        kernel!(L, {
            let (length, mut lost) = (self.lanes * (P::WORDS + 1), 0);
            for words in self.words.chunks_exact_mut(length) {
                lost += rewrite_leaf(words, self.shape);
            }
            for (words, aabb) in self.words.chunks_exact(length).zip(self.boxes) {
                *aabb = Aabb::EMPTY;
                for first in (0..self.lanes).step_by(L::WIDTH) {
                    let (own, valid) =
                        bounds_of_valid::<L, P>(&Leaf::<P>::new(words).shapes(first));
                    (*aabb, lost) = (aabb.join(own), lost - valid.count());
                }
            }
            lost == 0
        })
    }
}

#[inline(always)]
fn bounds_of_valid<L: Lanes, P: Primitive>(shapes: &P::In<L>) -> (Aabb, Mask<L>) {
    let (Boxes { least, greatest }, far) = (P::bounds(shapes), Float::splat(f32::INFINITY));
    let mut valid = (least + greatest).is_finite() & (greatest - least).smallest().ge(0.0);
    shapes.write(inlined!(|_, word: Int<L>| valid = valid & word.as_float().is_finite()));
    let [a, b]: [Vector<L>; 2] =
        [valid.select(least, far.into()), valid.select(-greatest, far.into())];
    let [least, negated]: [f32x4; 2] =
        bytemuck::cast(least_of_each([a.x, a.y, a.z, far, b.x, b.y, b.z, far]));
    (Aabb { least, greatest: -negated }, valid)
}

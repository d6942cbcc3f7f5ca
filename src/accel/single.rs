//! Single-ray and box queries, which give the same answer on every machine: for loading, and for
//! callers with one ray at a time.

use super::boxes::Boxes;
use super::primitive::Primitive;
use super::ray::Batch;
use super::tree::{LEAF_ROWS, NodeKind, NodeRef};
use super::{Bvh, Hit, Query, Ray, Triangle, scalar};
use crate::geometry::Sphere;
use crate::simd::{Lanes, Mask, One, set_bits};
use rayon::prelude::*;
use std::ops::Range;

type Eight = <One as Lanes>::Eight;

impl Bvh {
    /// The first hit of one ray. A [`Caster`](super::Caster) is several times as fast on many.
    pub fn closest(&self, ray: Ray) -> Hit {
        self.crossings(ray).next().unwrap_or(Hit::MISS)
    }

    /// Every hit of one ray, in order. Hits at one distance each come once.
    pub fn crossings(&self, mut ray: Ray) -> impl Iterator<Item = Hit> {
        let mut after = Hit::LAST_CROSSING;
        std::iter::from_fn(move || {
            let mut hits = [Hit::MISS];
            let (rays, query) = (&[ray], Query::Closest);
            scalar::cast::<One>(
                self,
                &mut Batch { rays, after: &[after], hits: &mut hits, query },
                &mut (),
            );
            let [hit] = hits;
            hit.primitive()?;
            (ray.near, after) = (hit.distance, hit.crossing);
            Some(hit)
        })
    }

    /// Calls `visit` with the number of each primitive whose box meets the box between two corners.
    pub fn near(&self, [least, greatest]: [[f32; 3]; 2], mut visit: impl FnMut(u32)) {
        let query = Boxes { least: least.into(), greatest: greatest.into() };
        self.near_below(NodeRef::ROOT, &query, &mut visit);
    }

    /// The primitive numbers of each leaf. Neighbours in this order are near in space.
    pub(crate) fn leaves(&self) -> impl ParallelIterator<Item = &[u32]> {
        let triangles = self.leaves_of::<Triangle>(self.first_triangle_row..self.first_sphere_row);
        triangles.chain(self.leaves_of::<Sphere>(self.first_sphere_row..self.rows.len()))
    }

    fn leaves_of<P: Primitive>(&self, rows: Range<usize>) -> impl ParallelIterator<Item = &[u32]> {
        rows.into_par_iter().step_by(LEAF_ROWS).map(|row| {
            let leaf = self.leaf::<P>(NodeRef::new(P::KIND, row));
            &leaf.ids()[..leaf.len()]
        })
    }

    fn near_below(&self, node_ref: NodeRef, query: &Boxes<Eight>, visit: &mut impl FnMut(u32)) {
        match node_ref.kind() {
            NodeKind::Inner => {
                let node = self.node(node_ref);
                for lane in meeting(&node.boxes(), query).lanes() {
                    self.near_below(NodeRef(node.children[lane]), query, visit);
                }
            }
            NodeKind::Spheres => self.near_in::<Sphere>(node_ref, query, visit),
            NodeKind::Triangles => self.near_in::<Triangle>(node_ref, query, visit),
            NodeKind::None => {}
        }
    }

    fn near_in<P: Primitive>(
        &self,
        leaf: NodeRef,
        query: &Boxes<Eight>,
        visit: &mut impl FnMut(u32),
    ) {
        let leaf = self.leaf::<P>(leaf);
        for lane in set_bits(leaf.boxes_passing(|boxes| meeting(boxes, query)).into()) {
            visit(leaf.ids()[lane]);
        }
    }
}

/// The boxes that share a point with `query`. A NaN box is not among them.
#[inline(always)]
fn meeting(boxes: &Boxes<Eight>, query: &Boxes<Eight>) -> Mask<Eight> {
    (query.least.max(boxes.least) - query.greatest.min(boxes.greatest)).largest().le(0.0)
}

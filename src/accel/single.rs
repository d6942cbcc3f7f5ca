//! Single-ray traversal of the wide BVH (Wald, Benthin and Boulos 2008): the lanes hold the boxes
//! of a node or the primitives of a leaf.
//!
//! The queries of [`Bvh`] never fuse their arithmetic, so they give the same answer on every
//! machine, and loading a scene can rely on them.

use super::leaf::LeafId;
use super::primitive::Primitive;
use super::traversal_ray::{Interval, TraversalRay};
use super::tree::{Node, NodeKind, NodeRef};
use super::{Bvh, Crossing, Hit, Query, Ray, Triangle};
use crate::geometry::Sphere;
use crate::math::Vector;
use crate::simd::{Float, Int, Kernel, Lanes, Record, inlined, kernel};
use std::collections::BTreeSet;

/// A stack of up to this many entries needs no allocation.
const INLINE_STACK: usize = 96;

impl Bvh {
    /// The first hit of one ray. A [`Caster`](super::Caster) is faster on many.
    pub fn closest(&self, ray: Ray) -> Hit {
        self.machine.run_unfused(SingleRay {
            bvh: self,
            ray: &ray,
            query: Query::Closest,
            filter: (),
        })
    }

    /// Whether one ray hits anything.
    pub fn occluded(&self, ray: Ray) -> bool {
        let search = SingleRay { bvh: self, ray: &ray, query: Query::Any, filter: () };
        self.machine.run_unfused(search).primitive().is_some()
    }

    /// A hit of one ray among those that `accept` lets count, as for a cut-out or for ignoring the
    /// surface that the ray starts on. It sees a hit at most once, in no particular order.
    pub fn filtered(&self, ray: Ray, query: Query, mut accept: impl FnMut(Hit) -> bool) -> Hit {
        let filter = Callback { accept: &mut accept, split_triangles_seen: BTreeSet::new() };
        self.machine.run_unfused(SingleRay { bvh: self, ray: &ray, query, filter })
    }

    /// Every hit of one ray, in order, found in one traversal. Hits at one distance each come once.
    pub fn crossings(&self, ray: Ray) -> impl Iterator<Item = Hit> + use<> {
        let mut hits = Vec::new();
        self.filtered(ray, Query::Closest, |hit| {
            hits.push(hit);
            false
        });
        hits.sort_unstable_by(|a, b| a.order(*b));
        hits.into_iter()
    }

    /// Whether a point is inside a sphere or a closed mesh: whether its winding number is not zero.
    /// For a mesh with holes the answer depends on where they are.
    pub fn contains(&self, point: impl Into<[f32; 3]>) -> bool {
        let mut winding = 0;
        // Any direction is right, as the test is watertight. One off the axes seldom grazes a face.
        self.filtered(Ray::new(point, [0.36, 0.48, 0.8]), Query::Closest, |hit| {
            winding += if hit.entering() { -1 } else { 1 };
            false
        });
        winding != 0
    }
}

/// The hit of one ray, with the rounding of these lanes.
pub(super) fn cast<L: Lanes>(bvh: &Bvh, ray: &Ray, query: Query) -> Hit {
    SingleRay { bvh, ray, query, filter: () }.run::<L>()
}

/// Decides which hits count.
trait Filter {
    const ACCEPTS_ALL: bool;
    fn accepts(&mut self, hit: Hit, is_split: bool) -> bool;
}

impl Filter for () {
    const ACCEPTS_ALL: bool = true;

    #[inline(always)]
    fn accepts(&mut self, _: Hit, _: bool) -> bool {
        true
    }
}

struct Callback<'a> {
    accept: &'a mut dyn FnMut(Hit) -> bool,
    /// A split triangle is in several leaves, and must be offered only once.
    split_triangles_seen: BTreeSet<Option<u32>>,
}

impl Filter for Callback<'_> {
    const ACCEPTS_ALL: bool = false;

    fn accepts(&mut self, hit: Hit, is_split: bool) -> bool {
        (!is_split || self.split_triangles_seen.insert(hit.primitive())) && (self.accept)(hit)
    }
}

struct SingleRay<'a, F> {
    bvh: &'a Bvh,
    ray: &'a Ray,
    query: Query,
    filter: F,
}

impl<F: Filter> Kernel for SingleRay<'_, F> {
    type Output = Hit;

    fn run<L: Lanes>(mut self) -> Hit {
        kernel!(L, {
            let room = self.bvh.stack_depth + L::Eight::WIDTH;
            let (mut inline, mut allocated) = ([0; 2 * INLINE_STACK], Vec::new());
            let words = if room <= INLINE_STACK {
                &mut inline[..]
            } else {
                allocated.resize(2 * room, 0);
                &mut allocated[..]
            };
            self.traverse::<L::Eight>(words.split_at_mut(words.len() / 2))
        })
    }
}

impl<F: Filter> SingleRay<'_, F> {
    #[inline(always)]
    fn traverse<E: Lanes>(&mut self, (nodes, distances): (&mut [u32], &mut [u32])) -> Hit {
        let words: &[u32; 8] = bytemuck::cast_ref(self.ray);
        let (ray, mut interval) = TraversalRay::<E>::from_words(
            std::array::from_fn(inlined!(|word| Int::splat(words[word]))),
            Crossing::last(),
        );
        let [x, y, z] = self.ray.direction.map(|x| x.to_bits() >> 31);
        let octant = x | y << 1 | z << 2;
        let (mut best, mut far) = (Hit::MISS, self.ray.far);
        let (mut node_ref, mut top) = (NodeRef::ROOT, 0);
        loop {
            if node_ref.kind() == NodeKind::Inner {
                let node = self.bvh.node(node_ref);
                let [first, last] = node.planes_facing(octant);
                let first = Vector::read(inlined!(|axis| Int::load(first[axis])));
                let last = Vector::read(inlined!(|axis| Int::load(last[axis])));
                let span = ray.slabs.between(first, last, interval.span());
                let entered = span.exists().bits();
                if entered.is_power_of_two() {
                    node_ref = NodeRef(node.children[entered.trailing_zeros() as usize % 8]);
                    continue;
                } else if entered != 0 {
                    let order = Int::<E>::load(&node.order) >> (Node::ORDER_BITS * octant);
                    let enter = span.enter.bits().permute(order);
                    let wanted = enter.as_float().le(span.leave.bits().permute(order).as_float());
                    let children = Int::<E>::load(&node.children).permute(order);
                    children.compress(wanted).store(&mut nodes[top..]);
                    enter.compress(wanted).store(&mut distances[top..]);
                    top += entered.count_ones() as usize - 1;
                    node_ref =
                        NodeRef(children.to_array()[(wanted.bits() | 1).ilog2() as usize % 8]);
                    continue;
                }
            } else {
                let found = match node_ref.kind() {
                    NodeKind::Spheres => self.visit::<E, Sphere>(node_ref, (&ray, &interval), best),
                    _ => self.visit::<E, Triangle>(node_ref, (&ray, &interval), best),
                };
                if let Some(hit) = found {
                    if self.query == Query::Any {
                        return hit;
                    }
                    (best, far) = (hit, hit.distance);
                    interval.far = far.into();
                    interval.best = Crossing::from_bits(hit.crossing.into());
                }
            }
            loop {
                let Some(below) = top.checked_sub(1) else { return best };
                top = below;
                if f32::from_bits(distances[top]) <= far {
                    node_ref = NodeRef(nodes[top]);
                    break;
                }
            }
        }
    }

    /// The first accepted hit in a leaf, if there is one before `best`.
    #[inline(always)]
    fn visit<E: Lanes, P: Primitive>(
        &mut self,
        leaf: NodeRef,
        (ray, interval): (&TraversalRay<E>, &Interval<E>),
        mut best: Hit,
    ) -> Option<Hit> {
        let (leaf, mut found) = (self.bvh.leaf::<P>(leaf), None);
        for first in (0..P::LANES).step_by(E::WIDTH) {
            let (shapes, ids) = (leaf.shapes::<E>(first), leaf.ids::<E>(first));
            if !P::may_hit(&shapes, ray).any() {
                continue;
            }
            let mut each = *interval;
            // A filter that turns down the way into a sphere is then offered the way out.
            for _ in 0..if F::ACCEPTS_ALL { 1 } else { P::MOST_CROSSINGS } {
                let (distance, crossing) = P::intersect(&shapes, ray, &each, ids);
                for lane in each.holds(distance, crossing).lanes() {
                    let hit = hit_in(lane, distance, crossing);
                    let is_split = LeafId::is_split(ids).bits() >> lane & 1 == 1;
                    if hit.order(best).is_lt() && self.filter.accepts(hit, is_split) {
                        (best, found) = (hit, Some(hit));
                    }
                }
                let passed = each.starts_before(distance, crossing);
                each.near = passed.select(distance, each.near);
                each.after = passed.select(crossing, each.after);
            }
        }
        found
    }
}

#[inline(always)]
fn hit_in<E: Lanes>(lane: usize, distance: Float<E>, crossing: Crossing<E>) -> Hit {
    // Adding zero turns -0 into 0, so that equal distances have equal bits.
    Hit {
        distance: distance.to_array()[lane % 8] + 0.0,
        crossing: crossing.bits().to_array()[lane % 8],
    }
}

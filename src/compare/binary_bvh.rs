//! The `bvh` crate's tree: an independent check on hits, and a baseline for speed.
//!
//! The builder and the box test are the crate's. Its iterators cannot skip what lies behind the
//! best hit so far, so the traversal is ours: an ordered one, nearer child first.

use crate::accel::{Query, Ray, Triangle};
use crate::geometry::Sphere;
use bvh::aabb::{Aabb, Bounded};
use bvh::bounding_hierarchy::{BHShape, BoundingHierarchy};
use bvh::bvh::{Bvh, BvhNode};
use nalgebra::{Point3, Vector3};

/// A binary tree with one primitive in each leaf. Triangles are numbered first, then spheres.
pub struct BinaryBvh(Bvh<f32, 3>);

/// Casts rays at a [`BinaryBvh`] on one thread.
pub struct BinaryCaster<'a> {
    nodes: &'a [BvhNode<f32, 3>],
    /// The nodes that wait, with the distances at which the ray enters them.
    stack: Vec<(f32, usize)>,
}

struct Leaf {
    bounds: Aabb<f32, 3>,
    node: usize,
}

impl Leaf {
    /// The crate misses a ray that lies in the plane of a face, so each box is padded.
    fn new(min: Point3<f32>, max: Point3<f32>) -> Self {
        let room = Vector3::repeat(min.coords.amax().max(max.coords.amax()) * 4.0 * f32::EPSILON);
        Self { bounds: Aabb::with_bounds(min - room, max + room), node: 0 }
    }
}

impl Bounded<f32, 3> for Leaf {
    fn aabb(&self) -> Aabb<f32, 3> {
        self.bounds
    }
}

impl BHShape<f32, 3> for Leaf {
    fn set_bh_node_index(&mut self, node: usize) {
        self.node = node;
    }

    fn bh_node_index(&self) -> usize {
        self.node
    }
}

impl BinaryBvh {
    /// Builds it on the current rayon pool.
    pub fn build(triangles: &[Triangle], spheres: &[Sphere]) -> Self {
        let triangles = triangles.iter().map(|corners| {
            let [a, b, c] = corners.map(Point3::from);
            Leaf::new(a.inf(&b).inf(&c), a.sup(&b).sup(&c))
        });
        let spheres = spheres.iter().map(|sphere| {
            let (centre, reach) = (Point3::from(sphere.centre), Vector3::repeat(sphere.radius));
            Leaf::new(centre - reach, centre + reach)
        });
        Self(Bvh::build_par(&mut triangles.chain(spheres).collect::<Vec<_>>()))
    }

    /// The memory that its nodes take. They do not hold the primitives.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.0.nodes[..])
    }

    /// A caster for one thread.
    pub fn caster(&self) -> BinaryCaster<'_> {
        BinaryCaster { nodes: &self.0.nodes, stack: Vec::new() }
    }
}

impl BinaryCaster<'_> {
    /// The distance and number of the primitive that a ray hits. `test` is given a primitive's
    /// number, and returns the distance of the ray's first crossing of it beyond `ray.near`.
    #[inline(always)]
    pub fn cast(
        &mut self,
        ray: &Ray,
        query: Query,
        mut test: impl FnMut(u32) -> Option<f32>,
    ) -> Option<(f32, u32)> {
        // The crate's own constructor would change the length of the direction.
        let direction = Vector3::from(ray.direction);
        let inv_direction = direction.map(f32::recip);
        let line = bvh::ray::Ray { origin: ray.origin.into(), direction, inv_direction };
        let (mut far, mut best, mut node) = (ray.far, None, self.nodes.first()?);
        self.stack.clear();
        loop {
            let next = match node {
                &BvhNode::Leaf { shape_index, .. } => {
                    if let Some(distance) = test(shape_index as u32).filter(|&found| found < far) {
                        (far, best) = (distance, Some((distance, shape_index as u32)));
                        if query == Query::Any {
                            return best;
                        }
                    }
                    None
                }
                BvhNode::Node {
                    child_l_index, child_l_aabb, child_r_index, child_r_aabb, ..
                } => {
                    let entry = |bounds, &child: &usize| {
                        let (enter, leave) = line.intersection_slice_for_aabb(bounds)?;
                        (enter <= far && leave >= ray.near).then_some((enter, child))
                    };
                    match (entry(child_l_aabb, child_l_index), entry(child_r_aabb, child_r_index)) {
                        (Some(left), Some(right)) => {
                            let (nearer, farther) =
                                if left.0 <= right.0 { (left, right) } else { (right, left) };
                            self.stack.push(farther);
                            Some(nearer)
                        }
                        (left, right) => left.or(right),
                    }
                }
            };
            let waiting = || std::iter::from_fn(|| self.stack.pop()).find(|step| step.0 <= far);
            let Some((_, index)) = next.or_else(waiting) else { return best };
            node = &self.nodes[index];
        }
    }
}

//! Point queries on a closed mesh: the winding number by ray crossings, and the distance.

use super::box_tree::BoxTree;
use crate::math::{Bounds, nearest_on_triangle};
use ultraviolet::DVec3;

/// Some of the triangles of a mesh, ready for queries in f64.
pub(crate) struct MeshQuery<'a> {
    positions: &'a [DVec3],
    triangles: &'a [[u32; 3]],
    tree: BoxTree,
}

impl<'a> MeshQuery<'a> {
    pub fn new(
        positions: &'a [DVec3],
        triangles: &'a [[u32; 3]],
        chosen: impl Iterator<Item = u32>,
    ) -> Self {
        let bounds = |t: u32| Bounds::of(triangles[t as usize].map(|v| positions[v as usize]));
        Self { positions, triangles, tree: BoxTree::new(chosen, bounds) }
    }

    /// How many times the surface winds around the point, counted along a ray toward +x.
    pub fn winding(&self, point: DVec3) -> i32 {
        let ray = Bounds { min: point, max: DVec3 { x: f64::INFINITY, ..point } };
        let mut winding = 0;
        self.tree.near(ray, |triangle| winding += crossing(self.relative_to(point, triangle)));
        winding
    }

    /// The distance to the surface, overstated by a factor of at most `slack`. A little slack
    /// spares a point deep in a round solid from visiting nearly every triangle. The search ends
    /// with 0 as soon as it finds a triangle nearer than `least`.
    pub fn distance(&self, point: DVec3, slack: f64, least: f64) -> f64 {
        let to_box = |bounds: Bounds| {
            let nearest = point.max_by_component(bounds.min).min_by_component(bounds.max);
            (nearest - point).mag_sq() * slack * slack
        };
        let to_triangle = |triangle, best: f64| {
            let corners @ [a, b, c] = self.relative_to(point, triangle);
            // A long or tilted triangle is mostly much farther than its box, and so is its plane.
            let normal = (b - a).cross(c - a);
            if (a.dot(normal) * slack).powi(2) > best * normal.mag_sq() {
                return best;
            }
            let squared = nearest_on_triangle(DVec3::zero(), corners).mag_sq();
            if squared < least * least { 0.0 } else { squared }
        };
        self.tree.least(f64::INFINITY, to_box, to_triangle).sqrt()
    }

    fn relative_to(&self, point: DVec3, triangle: u32) -> [DVec3; 3] {
        self.triangles[triangle as usize].map(|vertex| self.positions[vertex as usize] - point)
    }
}

/// +1 if the +x axis leaves through the triangle's front, -1 if it enters, and 0 if it misses.
fn crossing([a, b, c]: [DVec3; 3]) -> i32 {
    let area = |p: DVec3, q: DVec3| p.y * q.z - p.z * q.y;
    // A ray through an edge is moved off it, the same way for both triangles that share it.
    let side = |p: DVec3, q: DVec3| {
        let ties = [area(p, q), p.z - q.z, q.y - p.y];
        ties.into_iter().find(|&value| value != 0.0).map_or(0, |value| value.signum() as i32)
    };
    let facing = side(a, b);
    let through = facing == side(b, c) && facing == side(c, a);
    let reach = area(b, c) * a.x + area(c, a) * b.x + area(a, b) * c.x;
    if through && reach * f64::from(facing) > 0.0 { facing } else { 0 }
}

//! Point queries on a closed mesh: the winding number by ray crossings, and the distance.

use super::box_tree::BoxTree;
use crate::math::{Bounds, Points};
use crate::simd::{Doubles, ScalarField, in_packets, inlined};
use ultraviolet::DVec3;

/// Some of the triangles of a mesh, ready for queries in f64.
pub(crate) struct MeshQuery<'a> {
    positions: &'a [DVec3],
    triangles: &'a [[u32; 3]],
    tree: BoxTree,
}

struct SquaredDistance<'a> {
    mesh: &'a MeshQuery<'a>,
    slack: f64,
}

impl ScalarField for SquaredDistance<'_> {
    #[inline(always)]
    fn at<D: Doubles>(&self, point: [D; 3]) -> D {
        self.mesh.search(Points(point), self.slack, [0.0, f64::INFINITY]).0
    }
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
        self.search::<f64>(Points(point.into()), slack, [least, f64::INFINITY]).0.sqrt()
    }

    /// The same for many points, with no `least`. They go through the tree in packets, so it is
    /// quickest if each is near the last.
    pub fn distances(&self, points: &[DVec3], slack: f64) -> Vec<f64> {
        in_packets(&SquaredDistance { mesh: self, slack }, points)
            .into_iter()
            .map(f64::sqrt)
            .collect()
    }

    /// The vector from the point to the nearest point of the surface, if that is within `limit`.
    pub fn offset_to_nearest(&self, point: DVec3, limit: f64) -> Option<DVec3> {
        let (squared, offset) = self.search::<f64>(Points(point.into()), 1.0, [0.0, limit]);
        (squared < limit * limit).then(|| offset.0.into())
    }

    /// The squared distance to the surface, up to `most`, and the vector to the nearest point.
    #[inline(always)]
    fn search<D: Doubles>(
        &self,
        point: Points<D>,
        slack: f64,
        [least, most]: [f64; 2],
    ) -> (D, Points<D>) {
        let (slack, zero) = (point.0[0].splat(slack), point.splat(DVec3::zero()));
        let (mut best, mut nearest) = (slack.splat(most * most), zero);
        self.tree.least(
            &mut best,
            inlined!(|it: Bounds| (point.clamped(it.min, it.max) - point).mag_sq() * slack * slack),
            inlined!(|triangle: u32, lanes: D::Mask, best: &mut D| {
                let [a, b, c] = self.triangles[triangle as usize];
                let a = point.splat(self.positions[a as usize]) - point;
                let b = point.splat(self.positions[b as usize]) - point;
                let c = point.splat(self.positions[c as usize]) - point;
                // Cull by the distance to the plane: the box of a long or tilted triangle is loose.
                let normal = (b - a).cross(c - a);
                let to_plane = a.dot(normal) * slack;
                let lanes = lanes & !(*best * normal.mag_sq()).less(to_plane * to_plane);
                if D::any(lanes) {
                    let offset = zero.nearest_on_triangle([a, b, c], lanes);
                    let is_enough = offset.mag_sq().less(best.splat(least * least));
                    let squared = D::select(is_enough, best.splat(0.0), offset.mag_sq());
                    let is_nearer = lanes & squared.less(*best);
                    *best = D::select(is_nearer, squared, *best);
                    nearest = Points::select(is_nearer, offset, nearest);
                }
            }),
        );
        (best, nearest)
    }

    #[inline]
    fn relative_to(&self, point: DVec3, triangle: u32) -> [DVec3; 3] {
        let [a, b, c] = self.triangles[triangle as usize];
        let corner = |vertex: u32| self.positions[vertex as usize] - point;
        [corner(a), corner(b), corner(c)]
    }
}

/// +1 if the +x axis leaves through the triangle's front, -1 if it enters, and 0 if it misses.
fn crossing([a, b, c]: [DVec3; 3]) -> i32 {
    let is_aside = |a: f64, b: f64, c: f64| (a * b > 0.0) & (a * c > 0.0);
    if is_aside(a.y, b.y, c.y) | is_aside(a.z, b.z, c.z) {
        return 0;
    }
    let area = |p: DVec3, q: DVec3| p.y * q.z - p.z * q.y;
    // A ray through an edge is moved off it, the same way for both triangles that share it.
    let side = |p: DVec3, q: DVec3| {
        let sign = |value: f64| i32::from(value > 0.0) - i32::from(value < 0.0);
        (4 * sign(area(p, q)) + 2 * sign(p.z - q.z) + sign(q.y - p.y)).signum()
    };
    let facing = side(a, b);
    let through = facing == side(b, c) && facing == side(c, a);
    let reach = area(b, c) * a.x + area(c, a) * b.x + area(a, b) * c.x;
    if through && reach * f64::from(facing) > 0.0 { facing } else { 0 }
}

//! Point queries on a closed mesh: the winding number by ray crossings, and the distance.

use super::box_tree::BoxTree;
use crate::math::{Bounds, Doubles, Points, Truths};
use crate::simd::{Kernel, Lanes, Machine, inlined, kernel};
use ultraviolet::DVec3;

/// How many points go through the tree together.
const PACKET: usize = 8;

/// Some of the triangles of a mesh, ready for queries in f64.
pub(crate) struct MeshQuery<'a> {
    positions: &'a [DVec3],
    triangles: &'a [[u32; 3]],
    tree: BoxTree,
    machine: Machine,
}

impl<'a> MeshQuery<'a> {
    pub fn new(
        positions: &'a [DVec3],
        triangles: &'a [[u32; 3]],
        chosen: impl Iterator<Item = u32>,
    ) -> Self {
        let bounds = |t: u32| Bounds::of(triangles[t as usize].map(|v| positions[v as usize]));
        Self { positions, triangles, tree: BoxTree::new(chosen, bounds), machine: Machine::best() }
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
        self.search::<1>(Points::splat(point), slack, [least, f64::INFINITY]).0.0[0].sqrt()
    }

    /// The same for many points, with no `least`. It is quickest if each is near the last.
    pub fn distances(&self, points: &[DVec3], slack: f64) -> Vec<f64> {
        self.machine.run_wide(Distances { query: self, points, slack })
    }

    /// The way from the point to the nearest point of the surface, if that is within `limit`.
    pub fn offset_to_nearest(&self, point: DVec3, limit: f64) -> Option<DVec3> {
        let (squared, offset) = self.search::<1>(Points::splat(point), 1.0, [0.0, limit]);
        (squared.0[0] < limit * limit).then(|| offset.first())
    }

    /// The squared distance to the surface, up to `most`, and the way there.
    #[inline(always)]
    fn search<const N: usize>(
        &self,
        point: Points<N>,
        slack: f64,
        [least, most]: [f64; 2],
    ) -> (Doubles<N>, Points<N>) {
        let (slack, zero) = (Doubles::splat(slack), Points::splat(DVec3::zero()));
        let (mut best, mut way) = (Doubles::splat(most * most), zero);
        self.tree.least(
            &mut best,
            inlined!(|it: Bounds| (point.clamped(it.min, it.max) - point).mag_sq() * slack * slack),
            inlined!(|triangle: u32, lanes: Truths<N>, best: &mut Doubles<N>| {
                let [a, b, c] = self.triangles[triangle as usize];
                let a = Points::splat(self.positions[a as usize]) - point;
                let b = Points::splat(self.positions[b as usize]) - point;
                let c = Points::splat(self.positions[c as usize]) - point;
                // A long or tilted triangle is mostly much farther than its box, and so is its plane.
                let normal = (b - a).cross(c - a);
                let to_plane = a.dot(normal) * slack;
                let lanes = lanes & !(*best * normal.mag_sq()).less(to_plane * to_plane);
                if lanes.any() {
                    let offset = zero.nearest_on_triangle([a, b, c], lanes);
                    let is_enough = offset.mag_sq().less(Doubles::splat(least * least));
                    let squared = is_enough.select(Doubles::splat(0.0), offset.mag_sq());
                    let is_nearer = lanes & squared.less(*best);
                    *best = is_nearer.select(squared, *best);
                    way = is_nearer.select_points(offset, way);
                }
            }),
        );
        (best, way)
    }

    fn relative_to(&self, point: DVec3, triangle: u32) -> [DVec3; 3] {
        self.triangles[triangle as usize].map(|vertex| self.positions[vertex as usize] - point)
    }
}

struct Distances<'a> {
    query: &'a MeshQuery<'a>,
    points: &'a [DVec3],
    slack: f64,
}

impl Kernel for Distances<'_> {
    type Output = Vec<f64>;

    fn run<L: Lanes>(self) -> Vec<f64> {
        let mut distances = Vec::with_capacity(self.points.len());
        kernel!(L, {
            for points in self.points.chunks(PACKET) {
                let limits = [0.0, f64::INFINITY];
                let squared =
                    self.query.search::<PACKET>(Points::load(points), self.slack, limits).0;
                distances.extend(squared.0[..points.len()].iter().map(|squared| squared.sqrt()));
            }
        });
        distances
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

//! Orientation propagation: gathers triangles into shells, each wound consistently.

use super::topology::{HalfEdge, Topology};
use super::union_find::UnionFind;
use crate::geometry::area_normal;
use ultraviolet::DVec3;

/// Faces within this many radians of each other around an edge lie on each other.
const FLUSH: f64 = 1e-4;

/// Winds each shell as most of its area was wound, and returns each triangle's shell.
pub fn gather(surface: &mut Topology) -> Vec<u32> {
    let count = surface.triangles.len();
    let mut groups = UnionFind::new(count);
    let mut non_manifold = Vec::new();
    for edge in surface.edges() {
        match edge {
            [_] => {}
            [a, b] => pair(surface, &mut groups, a, b),
            _ => non_manifold.push(edge),
        }
    }
    if !non_manifold.is_empty() {
        pair_at_non_manifold_edges(surface, &mut groups, &non_manifold);
    }

    let votes = sum_by_root(surface, &mut groups, |opposed| if opposed { -1.0 } else { 1.0 });
    let (mut shells, mut found) = (Vec::with_capacity(count), 0);
    for triangle in 0..count {
        let (root, opposed) = groups.find(triangle);
        if opposed != (votes[root] < 0.0) {
            surface.reverse(triangle);
        }
        shells.push(if root == triangle { found } else { shells[root] });
        found += u32::from(root == triangle);
    }
    shells
}

/// Joins the groups of two neighbours. If wound alike, they run their edge in opposite directions.
pub fn pair(surface: &Topology, groups: &mut UnionFind, a: &HalfEdge, b: &HalfEdge) {
    groups.join(a.triangle(), b.triangle(), surface.ascends(a) == surface.ascends(b));
}

/// Pairs up the faces at edges where more than two meet. In order:
/// 1. Two faces of one manifold patch already form a pair, so solids that only touch stay apart.
/// 2. Faces that lie on each other are the two sides of a wall.
/// 3. If an odd number is left, the face of the smallest patch is a fin, and stays unpaired.
/// 4. The rest are joined in order of angle, as inside and outside alternate around the edge.
fn pair_at_non_manifold_edges(surface: &Topology, groups: &mut UnionFind, edges: &[&[HalfEdge]]) {
    let areas = sum_by_root(surface, groups, |_| 1.0);
    let patches: Vec<u32> = (0..areas.len()).map(|face| groups.root(face) as u32).collect();
    let patch = |side: &HalfEdge| patches[side.triangle()] as usize;
    for edge in edges {
        let mut sides = edge.to_vec();
        sides.sort_by_key(patch);
        let runs = sides.chunk_by(|a, b| patch(a) == patch(b));
        let loose = runs.filter(|run| run.len() % 2 == 1).map(|run| run[0]);
        let mut around: Vec<_> = loose.map(|side| (angle(surface, &side), side)).collect();
        around.sort_by(|a, b| a.0.total_cmp(&b.0));

        let mut ring = Vec::new();
        for stack in around.chunk_by(|a, b| b.0 - a.0 < FLUSH) {
            let (walls, odd) = stack.as_chunks();
            walls.iter().for_each(|[a, b]| pair(surface, groups, &a.1, &b.1));
            ring.extend(odd.iter().map(|&(_, side)| side));
        }
        let by_area =
            |&a: &usize, &b: &usize| areas[patch(&ring[a])].total_cmp(&areas[patch(&ring[b])]);
        if let Some(fin) = (0..ring.len()).min_by(by_area).filter(|_| ring.len() % 2 == 1) {
            ring.remove(fin);
        }
        ring.windows(2).for_each(|next| pair(surface, groups, &next[0], &next[1]));
    }
}

/// The angle of a triangle around one of its edges, from a direction unlikely to lie in a face.
fn angle(surface: &Topology, side: &HalfEdge) -> f64 {
    let [from, to] = side.ends.map(|vertex| surface.point(vertex));
    let (along, out) =
        ((to - from).normalized(), surface.point(surface.opposite_vertex(side)) - from);
    let across = along.cross(DVec3::new(0.3719, 0.5507, 0.7473));
    libm::atan2(out.dot(along.cross(across)), out.dot(across))
}

/// Twice each group's area, indexed by its root. `weight` gives a face's factor from whether it is
/// wound against the root.
fn sum_by_root(surface: &Topology, groups: &mut UnionFind, weight: fn(bool) -> f64) -> Vec<f64> {
    let mut sums = vec![0.0; surface.triangles.len()];
    for triangle in 0..sums.len() {
        let (root, opposed) = groups.find(triangle);
        sums[root] += weight(opposed) * area_normal(surface.corners(triangle)).mag();
    }
    sums
}

//! Gathers triangles into shells, each wound one way throughout.

use super::groups::Groups;
use super::surface::{Side, Surface};
use crate::geometry::area_normal;
use ultraviolet::DVec3;

/// Faces within this many radians of each other around an edge lie on each other.
const FLUSH: f64 = 1e-4;

/// Winds each shell as most of its area was wound, and returns each triangle's shell.
pub fn gather(surface: &mut Surface) -> Vec<u32> {
    let count = surface.triangles.len();
    let mut groups = Groups::new(count);
    let mut crowded = Vec::new();
    for edge in surface.edges() {
        match edge {
            [_] => {}
            [a, b] => pair(surface, &mut groups, a, b),
            _ => crowded.push(edge),
        }
    }
    if !crowded.is_empty() {
        pair_at_crowded_edges(surface, &mut groups, &crowded);
    }

    let votes = sum_by_leader(surface, &mut groups, |opposed| if opposed { -1.0 } else { 1.0 });
    let (mut shells, mut found) = (Vec::with_capacity(count), 0);
    for triangle in 0..count {
        let (leader, opposed) = groups.find(triangle);
        if opposed != (votes[leader] < 0.0) {
            surface.reverse(triangle);
        }
        shells.push(if leader == triangle { found } else { shells[leader] });
        found += u32::from(leader == triangle);
    }
    shells
}

/// Neighbours that are wound alike run their shared edge in opposite directions.
fn pair(surface: &Surface, groups: &mut Groups, a: &Side, b: &Side) {
    groups.join(a.triangle(), b.triangle(), surface.ascends(a) == surface.ascends(b));
}

/// Where more than two faces meet, a patch that is there twice is closed on itself, so solids that
/// only touch stay apart. Of the rest, faces that lie on each other are the two sides of a wall,
/// and an odd one out, the smallest, is a fin. Between the others inside and outside alternate.
fn pair_at_crowded_edges(surface: &Surface, groups: &mut Groups, edges: &[&[Side]]) {
    let areas = sum_by_leader(surface, groups, |_| 1.0);
    let patches: Vec<u32> = (0..areas.len()).map(|face| groups.leader(face) as u32).collect();
    let patch = |side: &Side| patches[side.triangle()] as usize;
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

/// How far around its edge a side's triangle stands, from a direction that no model favours.
fn angle(surface: &Surface, side: &Side) -> f64 {
    let [from, to] = side.ends.map(|vertex| surface.point(vertex));
    let (along, out) = ((to - from).normalized(), surface.point(surface.apex(side)) - from);
    let across = along.cross(DVec3::new(0.3719, 0.5507, 0.7473));
    libm::atan2(out.dot(along.cross(across)), out.dot(across))
}

/// Each group's area, at its leader's place, weighted by whether a face opposes that leader.
fn sum_by_leader(surface: &Surface, groups: &mut Groups, weight: fn(bool) -> f64) -> Vec<f64> {
    let mut sums = vec![0.0; surface.triangles.len()];
    for triangle in 0..sums.len() {
        let (leader, opposed) = groups.find(triangle);
        sums[leader] += weight(opposed) * area_normal(surface.corners(triangle)).mag();
    }
    sums
}

//! Gathers triangles into shells, each wound one way throughout.

use super::groups::Groups;
use super::surface::{Side, Surface};
use crate::geometry::area_normal;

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

/// Where more than two faces meet, a patch that is there twice pairs with itself, so that solids
/// which only touch stay apart. The others pair off from the largest down, which leaves fins and
/// inner walls over.
fn pair_at_crowded_edges(surface: &Surface, groups: &mut Groups, edges: &[&[Side]]) {
    let areas = sum_by_leader(surface, groups, |_| 1.0);
    let patches: Vec<u32> = (0..areas.len()).map(|face| groups.leader(face) as u32).collect();
    let patch = |side: &Side| patches[side.triangle()] as usize;
    for edge in edges {
        let mut sides = edge.to_vec();
        sides.sort_by(|a, b| {
            areas[patch(b)].total_cmp(&areas[patch(a)]).then(patch(a).cmp(&patch(b)))
        });
        let runs = sides.chunk_by(|a, b| patch(a) == patch(b));
        let loose: Vec<Side> = runs.filter(|run| run.len() % 2 == 1).map(|run| run[0]).collect();
        loose.as_chunks().0.iter().for_each(|[a, b]| pair(surface, groups, a, b));
    }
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

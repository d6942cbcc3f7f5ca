//! Telling open sheets, which cannot be closed, from solids that merely have holes.
//!
//! A capped shell is sound if its winding number is 0 in front of each face and 1 behind. Where a
//! cap passes through the sheet the number turns negative, and where it lies on the sheet there is
//! nothing between them.

use super::nesting::{Shell, THINNEST_CAPPED, by_shell};
use super::topology::Topology;
use crate::geometry::{MeshQuery, area_normal};
use rayon::prelude::*;

/// Caps with less than this share of a shell's own area only close holes in a solid. A box without
/// its lid has 0.2, and a hemisphere 0.5.
const LEAST_CAP_SHARE: f64 = 0.25;
/// A shell is a sheet if more than these shares of its area lie beyond its caps, or on them. A
/// solid with a ragged rim has a little of both.
const MOST_CROSSED: f64 = 0.002;
const MOST_FLUSH: f64 = 0.25;
/// The most faces of one shell at which the winding number is taken.
const SAMPLES: usize = 4096;

/// For each shell, whether it has an edge that no other face shares. One that has none is a wall
/// or a patch on other shells, and no sheet. To be asked before the holes are capped.
pub fn with_free_edges(surface: &Topology, shell_of: &[u32]) -> Vec<bool> {
    let mut free = vec![false; shell_of.iter().max().map_or(0, |&last| last as usize + 1)];
    for edge in surface.edges().filter(|edge| edge.len() == 1) {
        free[shell_of[edge[0].triangle()] as usize] = true;
    }
    free
}

/// For each shell of a capped surface, whether it is a sheet. Only the `candidates` can be.
pub fn find(surface: &Topology, shell_of: &[u32], candidates: Vec<bool>) -> Vec<bool> {
    if !candidates.contains(&true) {
        return candidates;
    }
    let order = by_shell(shell_of);
    let shells = order.par_chunk_by(|&a, &b| shell_of[a as usize] == shell_of[b as usize]);
    let judge = |triangles: &[u32]| {
        candidates[shell_of[triangles[0] as usize] as usize] && is_sheet(surface, triangles)
    };
    shells.map(judge).collect()
}

fn is_sheet(surface: &Topology, triangles: &[u32]) -> bool {
    let area = |triangle: &u32| area_normal(surface.corners(*triangle as usize)).mag();
    let (own, caps): (Vec<u32>, Vec<u32>) =
        triangles.iter().partition(|&&t| surface.origins[t as usize].triangle.is_some());
    let [own_area, cap_area] = [&own, &caps].map(|faces| faces.iter().map(area).sum::<f64>());
    let shell = Shell::measure(surface, triangles);
    if shell.volume == 0.0 || cap_area < LEAST_CAP_SHARE * own_area {
        return shell.volume == 0.0 && own_area > 0.0;
    }

    let query = MeshQuery::new(surface.positions, &surface.triangles, triangles.iter().copied());
    let (offset, sign) = (THINNEST_CAPPED * shell.bounds.size().mag(), shell.volume.signum());
    let (mut sampled, mut crossed, mut flush) = (0.0, 0.0, 0.0);
    for triangle in
        own.iter().step_by(own.len().div_ceil(SAMPLES).max(1)).filter(|&t| area(t) > 0.0)
    {
        let corners @ [a, b, c] = surface.corners(*triangle as usize);
        let step = area_normal(corners).normalized() * offset;
        let windings = [step, -step].map(|step| query.winding((a + b + c) / 3.0 + step));
        sampled += area(triangle);
        if windings.iter().any(|&winding| f64::from(winding) * sign < 0.0) {
            crossed += area(triangle);
        } else if windings == [0, 0] {
            flush += area(triangle);
        }
    }
    crossed > MOST_CROSSED * sampled || flush > MOST_FLUSH * sampled
}

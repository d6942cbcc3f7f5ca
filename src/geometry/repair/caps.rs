//! Hole filling: each boundary loop of a shell is triangulated.

use super::topology::Topology;
use crate::geometry::{area_normal, triangulate};
use std::collections::HashMap;
use ultraviolet::DVec3;

/// Adds triangles until each edge of a shell has as many half-edges one way as the other.
/// Returns the shell of each hole.
pub fn close(surface: &mut Topology, shells: &mut Vec<u32>) -> Vec<u32> {
    let wanted = unmatched_edges(surface, shells);
    let mut holes = Vec::new();
    for boundary in wanted.chunk_by(|a, b| a.0 == b.0) {
        for hole in loops(boundary.iter().map(|&(_, ends)| ends).collect()) {
            cap(surface, &hole).into_iter().for_each(|triangle| surface.add(triangle));
            holes.push(boundary[0].0);
        }
        shells.resize(surface.triangles.len(), boundary[0].0);
    }
    holes
}

/// The half-edges that each shell lacks to be closed, in order of shell.
pub fn unmatched_edges(surface: &Topology, shells: &[u32]) -> Vec<(u32, [u32; 2])> {
    let mut wanted: Vec<(u32, [u32; 2])> = Vec::new();
    let mut runs = Vec::new();
    for edge in surface.edges() {
        runs.clear();
        runs.extend(
            edge.iter().map(|half_edge| (shells[half_edge.triangle()], surface.ascends(half_edge))),
        );
        runs.sort_unstable();
        for shell in runs.chunk_by(|a, b| a.0 == b.0) {
            let missing = missing(edge[0].ends, shell.iter().map(|run| run.1));
            wanted.extend(missing.map(|ends| (shell[0].0, ends)));
        }
    }
    wanted.sort_by_key(|&(shell, _)| shell);
    wanted
}

/// The half-edges that would balance an edge, given which present ones go from `low` to `high`.
fn missing(
    [low, high]: [u32; 2],
    ascents: impl Iterator<Item = bool>,
) -> impl Iterator<Item = [u32; 2]> {
    let excess: isize = ascents.map(|ascends| if ascends { 1 } else { -1 }).sum();
    std::iter::repeat_n(if excess > 0 { [high, low] } else { [low, high] }, excess.unsigned_abs())
}

/// Splits directed edges, of which as many reach each vertex as leave it, into simple loops.
fn loops(edges: Vec<[u32; 2]>) -> Vec<Vec<u32>> {
    let mut exits: HashMap<u32, Vec<u32>> = HashMap::new();
    edges.iter().for_each(|&[from, to]| exits.entry(from).or_default().push(to));
    let (mut found, mut path, mut places) = (Vec::new(), Vec::new(), HashMap::new());
    for [mut vertex, _] in edges {
        while let Some(next) = exits.get_mut(&vertex).and_then(Vec::pop) {
            places.insert(vertex, path.len());
            path.push(vertex);
            if let Some(&place) = places.get(&next) {
                let closed = path.split_off(place);
                for vertex in &closed {
                    places.remove(vertex);
                }
                found.push(closed);
            }
            vertex = next;
        }
    }
    found
}

/// Triangles whose boundary is exactly the loop.
fn cap(surface: &Topology, hole: &[u32]) -> Vec<[u32; 3]> {
    let mut triangles = ears(surface, hole);
    // Ear cutting skips vertices in a straight line, and gives up on a loop whose outline crosses
    // itself. Fans close whatever it leaves.
    let backward = hole.iter().cycle().skip(1).zip(hole).map(|(&to, &from)| [to, from]);
    let made = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let mut runs: Vec<_> =
        backward.chain(made).map(|[a, b]| ([a.min(b), a.max(b)], a < b)).collect();
    runs.sort_unstable();
    let edges = runs.chunk_by(|a, b| a.0 == b.0);
    let left = edges.flat_map(|edge| missing(edge[0].0, edge.iter().map(|run| run.1)));
    triangles.extend(loops(left.collect()).iter().flat_map(|rest| fan(rest)));
    triangles
}

fn fan(ring: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    ring[1..].windows(2).map(|pair| [ring[0], pair[0], pair[1]])
}

/// Cuts the loop into triangles as it appears from the direction in which it looks largest.
fn ears(surface: &Topology, hole: &[u32]) -> Vec<[u32; 3]> {
    let normal_of = |triangle: [u32; 3]| area_normal(triangle.map(|v| surface.point(v)));
    let normal: DVec3 = fan(hole).map(normal_of).sum();
    if normal.mag_sq() == 0.0 {
        return Vec::new();
    }
    let aside = if normal.x.abs() < normal.y.abs() { DVec3::unit_x() } else { DVec3::unit_y() };
    let right = normal.cross(aside).normalized();
    let axes = [right, normal.normalized().cross(right)];
    let flatten = |&v: &u32| axes.map(|axis| axis.dot(surface.point(v) - surface.point(hole[0])));
    let ears = triangulate(&hole.iter().map(flatten).collect::<Vec<_>>());
    let mut triangles: Vec<[u32; 3]> = ears.iter().map(|ear| ear.map(|at| hole[at])).collect();
    if triangles.iter().map(|&ear| normal_of(ear).dot(normal)).sum::<f64>() < 0.0 {
        triangles.iter_mut().for_each(|ear| ear.swap(1, 2));
    }
    triangles
}

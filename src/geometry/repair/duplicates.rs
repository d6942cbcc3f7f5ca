//! Faces that are present more than once.
//!
//! Most are a surface written twice, and count once. But where two solids share a wall, each
//! brings its own copy, and both must go for the two to become one.

use super::retriangulated;
use super::topology::Topology;
use super::union_find::UnionFind;

#[derive(Clone, Copy, PartialEq)]
enum Face {
    Single,
    /// The first of several, not all of which are wound alike.
    TwoSided,
    Repeat,
}

/// Drops repeated faces and shared walls, and returns the number of faces dropped.
pub fn remove(surface: &mut Topology) -> usize {
    let mut faces = classify(surface);
    for repeat in retriangulated::repeats(surface, |face| faces[face] == Face::Single) {
        repeat.copy.iter().for_each(|&face| faces[face] = Face::Repeat);
        if repeat.opposed {
            repeat.original.iter().for_each(|&face| faces[face] = Face::TwoSided);
        }
    }
    let mut kept: Vec<bool> = faces.iter().map(|&face| face != Face::Repeat).collect();
    if faces.contains(&Face::TwoSided) {
        drop_walls(surface, &faces, &mut kept);
    }
    surface.keep(&kept);
    faces.len() - surface.triangles.len()
}

/// Finds the triangles that have the same three corners.
fn classify(surface: &Topology) -> Vec<Face> {
    let mut faces = vec![Face::Single; surface.triangles.len()];
    let mut half_edges = Vec::new();
    for edge in surface.edges() {
        // Each face is looked at once, from the edge between its two lowest vertices.
        half_edges.clear();
        half_edges.extend(
            edge.iter()
                .copied()
                .filter(|half_edge| surface.opposite_vertex(half_edge) > half_edge.ends[1]),
        );
        half_edges.sort_by_key(|half_edge| surface.opposite_vertex(half_edge));
        for equal in
            half_edges.chunk_by(|a, b| surface.opposite_vertex(a) == surface.opposite_vertex(b))
        {
            for repeat in &equal[1..] {
                faces[repeat.triangle()] = Face::Repeat;
                if surface.ascends(repeat) != surface.ascends(&equal[0]) {
                    faces[equal[0].triangle()] = Face::TwoSided;
                }
            }
        }
    }
    faces
}

/// Drops the walls between solids. A wall is a connected sheet of two-sided faces whose rim lies
/// on a surface that is closed without it.
fn drop_walls(surface: &Topology, faces: &[Face], kept: &mut [bool]) {
    let mut sheets = UnionFind::new(faces.len());
    let (mut ending, mut needed) = (Vec::new(), Vec::new());
    for edge in surface.edges() {
        let all = |kind| {
            edge.iter().map(|half_edge| half_edge.triangle()).filter(move |&t| faces[t] == kind)
        };
        let Some(first) = all(Face::TwoSided).next() else { continue };
        all(Face::TwoSided).for_each(|other| sheets.join(first, other, false));
        let singles = all(Face::Single).count();
        if singles % 2 == 1 {
            needed.push(first);
        } else if singles > 0 && all(Face::TwoSided).count() % 2 == 1 {
            ending.push(first);
        }
    }
    let mut is_wall = vec![false; faces.len()];
    ending.into_iter().for_each(|face| is_wall[sheets.root(face)] = true);
    needed.into_iter().for_each(|face| is_wall[sheets.root(face)] = false);
    kept.iter_mut().enumerate().for_each(|(face, kept)| *kept &= !is_wall[sheets.root(face)]);
}

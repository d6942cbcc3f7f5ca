//! Faces that have the same three corners.
//!
//! Most are a surface written twice, and count once. But where two solids share a wall, each
//! brings its own copy, and both must go for the two to become one.

use super::groups::Groups;
use super::surface::Surface;

#[derive(Clone, Copy, PartialEq)]
enum Face {
    Single,
    /// The first of several, not all of which are wound alike.
    TwoSided,
    Repeat,
}

/// Returns the number of faces dropped.
pub fn remove(surface: &mut Surface) -> usize {
    let faces = classify(surface);
    let mut kept: Vec<bool> = faces.iter().map(|&face| face != Face::Repeat).collect();
    if faces.contains(&Face::TwoSided) {
        drop_walls(surface, &faces, &mut kept);
    }
    surface.keep(&kept);
    faces.len() - surface.triangles.len()
}

fn classify(surface: &Surface) -> Vec<Face> {
    let mut faces = vec![Face::Single; surface.triangles.len()];
    let mut sides = Vec::new();
    for edge in surface.edges() {
        // Each face is looked at once, from the edge between its two lowest vertices.
        sides.clear();
        sides.extend(edge.iter().copied().filter(|side| surface.apex(side) > side.ends[1]));
        sides.sort_by_key(|side| surface.apex(side));
        for equal in sides.chunk_by(|a, b| surface.apex(a) == surface.apex(b)) {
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

/// A wall is a connected sheet of two-sided faces that ends on a surface closed without it.
fn drop_walls(surface: &Surface, faces: &[Face], kept: &mut [bool]) {
    let mut sheets = Groups::new(faces.len());
    let (mut ending, mut needed) = (Vec::new(), Vec::new());
    for edge in surface.edges() {
        let all = |kind| edge.iter().map(|side| side.triangle()).filter(move |&t| faces[t] == kind);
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
    ending.into_iter().for_each(|face| is_wall[sheets.leader(face)] = true);
    needed.into_iter().for_each(|face| is_wall[sheets.leader(face)] = false);
    kept.iter_mut().enumerate().for_each(|(face, kept)| *kept &= !is_wall[sheets.leader(face)]);
}

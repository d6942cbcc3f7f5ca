//! Finding a face that is present twice but was cut into triangles in two different ways.
//!
//! The two copies share no triangle, only their outline. So the mesh is cut into patches at every
//! edge where more than two faces meet or two fold back on each other, and patches with the same
//! outline are compared.

use super::shells::pair;
use super::topology::{HalfEdge, Topology};
use super::union_find::UnionFind;
use crate::geometry::{MeshQuery, area_normal};
use std::collections::BTreeMap;
use ultraviolet::DVec3;

/// Two faces are folded if the cosine of the angle between them is above this: under 45 degrees.
const FOLD_COSINE: f64 = 0.7;
/// Patches coincide if the gap between them is under this share of their width.
const GAP: f64 = 1e-5;
/// A polygon is nearly flat if its outline encloses this share of its area, seen from the front.
const FLATNESS: f64 = 0.7;

/// The most patches with one outline that a further one is compared with.
const MOST_COMPARED: usize = 8;

/// A patch that repeats an earlier one.
pub struct Repeat {
    pub original: Vec<usize>,
    pub copy: Vec<usize>,
    /// Whether the two are wound opposite ways.
    pub opposed: bool,
}

#[derive(Default)]
struct Patch {
    triangles: Vec<usize>,
    /// In the order of the edges.
    outline: Vec<HalfEdge>,
    /// Whether a third face meets it at some edge of its outline.
    is_attached: bool,
}

/// The patches that repeat another, among the triangles that `is_single` accepts.
pub fn repeats(surface: &Topology, is_single: impl Fn(usize) -> bool) -> Vec<Repeat> {
    let is_cut = |edge: &[HalfEdge]| match edge {
        [a, b] => is_folded(surface, a, b),
        _ => edge.len() > 2,
    };
    let cuts: Vec<bool> = surface.edges().map(is_cut).collect();
    if !cuts.contains(&true) {
        return Vec::new();
    }
    let mut groups = UnionFind::new(surface.triangles.len());
    for (edge, &is_cut) in surface.edges().zip(&cuts) {
        if let ([a, b], false) = (edge, is_cut) {
            pair(surface, &mut groups, a, b);
        }
    }
    let mut patches: BTreeMap<usize, Patch> = BTreeMap::new();
    for (edge, _) in surface.edges().zip(cuts).filter(|(edge, is_cut)| *is_cut || edge.len() == 1) {
        for half_edge in edge.iter().filter(|half_edge| is_single(half_edge.triangle())) {
            let patch = patches.entry(groups.root(half_edge.triangle())).or_default();
            patch.outline.push(*half_edge);
            patch.is_attached |= edge.len() > 2;
        }
    }
    for triangle in 0..surface.triangles.len() {
        if let Some(patch) = patches.get_mut(&groups.root(triangle)) {
            patch.triangles.push(triangle);
        }
    }

    let mut originals: BTreeMap<Vec<[u32; 2]>, Vec<&Patch>> = BTreeMap::new();
    let mut found = Vec::new();
    for copy in patches.values() {
        let outline = copy.outline.iter().map(|half_edge| half_edge.ends).collect();
        let rivals = originals.entry(outline).or_default();
        let mut nearest = rivals.iter().rev().take(MOST_COMPARED);
        match nearest.find(|original| coincide(surface, &mut groups, original, copy)) {
            Some(original) => {
                let [first, second] = [original, copy].map(|it| surface.ascends(&it.outline[0]));
                let (original, copy) = (original.triangles.clone(), copy.triangles.clone());
                found.push(Repeat { original, copy, opposed: first != second });
            }
            None => rivals.push(copy),
        }
    }
    found
}

fn is_folded(surface: &Topology, a: &HalfEdge, b: &HalfEdge) -> bool {
    let [from, to] = a.ends.map(|vertex| surface.point(vertex));
    let [a, b] =
        [a, b].map(|face| (to - from).cross(surface.point(surface.opposite_vertex(face)) - from));
    a.dot(b) > 0.0 && a.dot(b).powi(2) > FOLD_COSINE * FOLD_COSINE * a.mag_sq() * b.mag_sq()
}

/// Whether two patches with one outline are one surface. Two triangulations of a polygon that is
/// not quite flat do enclose a sliver, so it is enough that they use no other vertex. But alone
/// they could be a thin tetrahedron, and so they must also be attached to something.
fn coincide(surface: &Topology, groups: &mut UnionFind, one: &Patch, other: &Patch) -> bool {
    let mut is_polygon = |patch: &Patch| {
        patch.is_attached
            && patch.triangles.len() + 2 == patch.outline.len()
            && patch.projected_area(surface, groups) >= FLATNESS * patch.area(surface)
    };
    if is_polygon(one) && is_polygon(other) {
        return true;
    }
    let area = one.area(surface);
    if (other.area(surface) - area).abs() > 1e-3 * area {
        return false;
    }
    let faces = one.triangles.iter().map(|&triangle| triangle as u32);
    let query = MeshQuery::new(surface.positions, &surface.triangles, faces);
    let gap = GAP * area.sqrt();
    other.triangles.iter().all(|&triangle| {
        let [a, b, c] = surface.corners(triangle);
        query.distance((a + b + c) / 3.0, 1.0, gap) <= gap
    })
}

impl Patch {
    fn area(&self, surface: &Topology) -> f64 {
        self.triangles.iter().map(|&face| area_normal(surface.corners(face)).mag() / 2.0).sum()
    }

    /// The area within its outline, seen from the direction in which that is largest.
    fn projected_area(&self, surface: &Topology, groups: &mut UnionFind) -> f64 {
        let normal = |&face: &usize| {
            area_normal(surface.corners(face)) * if groups.find(face).1 { -0.5 } else { 0.5 }
        };
        self.triangles.iter().map(normal).sum::<DVec3>().mag()
    }
}

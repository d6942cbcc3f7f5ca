//! Stitching cracks: boundary vertices that nearly coincide, and T-junctions.

use super::topology::Topology;
use super::union_find::UnionFind;
use crate::geometry::box_tree::BoxTree;
use crate::math::Bounds;
use rayon::prelude::*;

/// The widest crack, as a share of the mesh's size: the rounding of a file with six digits.
const OF_MESH: f64 = 1e-5;
/// And as a share of the edge beside it, so that fine detail is not taken for a crack.
const OF_EDGE: f64 = 0.02;

/// Stitches the cracks, and returns the number of vertices that were joined to a vertex or an edge.
pub fn sew(surface: &mut Topology) -> usize {
    let Some(mut boundary) = Boundary::of(surface) else { return 0 };
    let mut sewn = snap_vertices(surface, &boundary);
    if sewn > 0 {
        let Some(rest) = Boundary::of(surface) else { return sewn };
        boundary = rest;
    }
    // Slivers fill the T-junctions. They have no area in f64, but cover the gap that f32 opens.
    let junctions: Vec<_> =
        boundary.edges.par_iter().map(|&ends| boundary.within(surface, ends)).collect();
    for (&[start, end], between) in boundary.edges.iter().zip(junctions) {
        let before = [start].into_iter().chain(between.iter().copied());
        before.zip(&between).for_each(|(a, &b)| surface.add([end, a, b]));
        sewn += between.len();
    }
    sewn
}

/// The edges that have an odd number of faces.
struct Boundary {
    edges: Vec<[u32; 2]>,
    vertices: BoxTree,
    widest: f64,
}

impl Boundary {
    fn of(surface: &Topology) -> Option<Self> {
        let edges: Vec<_> =
            surface.edges().filter(|edge| edge.len() % 2 == 1).map(|edge| edge[0].ends).collect();
        if edges.is_empty() {
            return None;
        }
        let mut vertices = edges.concat();
        vertices.par_sort_unstable();
        vertices.dedup();
        let vertices = BoxTree::new(vertices.into_iter(), |v| Bounds::of([surface.point(v)]));
        let bounds = Bounds::of(surface.triangles.iter().flatten().map(|&v| surface.point(v)));
        Some(Self { edges, vertices, widest: OF_MESH * bounds.size().mag() })
    }

    fn tolerance(&self, surface: &Topology, [a, b]: [u32; 2]) -> f64 {
        self.widest.min(OF_EDGE * (surface.point(b) - surface.point(a)).mag())
    }

    /// The boundary's vertices that lie along an edge, in order from its first end.
    fn within(&self, surface: &Topology, ends: [u32; 2]) -> Vec<u32> {
        let ([a, b], tolerance) = (ends.map(|v| surface.point(v)), self.tolerance(surface, ends));
        let mut found = Vec::new();
        self.vertices.along([a, b], tolerance, |vertex| {
            let offset = surface.point(vertex) - a;
            let along = offset.dot(b - a) / (b - a).mag_sq();
            let beside = (offset - (b - a) * along).mag();
            if !ends.contains(&vertex) && 0.0 < along && along < 1.0 && beside <= tolerance {
                found.push((along, vertex));
            }
        });
        found.sort_by(|p, q| p.0.total_cmp(&q.0));
        found.into_iter().map(|(_, vertex)| vertex).collect()
    }
}

/// Merges boundary vertices that nearly coincide, and returns how many were merged away.
fn snap_vertices(surface: &mut Topology, boundary: &Boundary) -> usize {
    let mut groups = UnionFind::new(surface.positions.len());
    for &ends in &boundary.edges {
        let tolerance = boundary.tolerance(surface, ends);
        for vertex in ends {
            let point = surface.point(vertex);
            boundary.vertices.near(Bounds::of([point]).grown(tolerance), |other| {
                if (surface.point(other) - point).mag() <= tolerance {
                    groups.join(vertex as usize, other as usize, false);
                }
            });
        }
    }
    let roots: Vec<u32> = (0..surface.positions.len()).map(|v| groups.root(v) as u32).collect();
    let snapped = roots.iter().zip(0..).filter(|&(&root, vertex)| root != vertex).count();
    if snapped > 0 {
        surface.merge_vertices(|vertex| roots[vertex as usize]);
    }
    snapped
}

//! The mesh under repair, with its edge adjacency as a sorted list of half-edges.

use crate::geometry::Mesh;
use rayon::prelude::*;
use std::sync::OnceLock;
use ultraviolet::DVec3;

pub struct Topology<'a> {
    pub positions: &'a [DVec3],
    /// Each has three different vertices.
    pub triangles: Vec<[u32; 3]>,
    pub origins: Vec<Origin>,
    /// Sorted. Kept until the triangles change, so that a sound mesh is sorted only once.
    half_edges: OnceLock<Vec<HalfEdge>>,
}

/// Where a triangle came from.
#[derive(Clone, Copy)]
pub struct Origin {
    /// Its number in the mesh as given; none if the repair made it.
    pub triangle: Option<u32>,
    /// Whether its last two corners have changed places since.
    pub reversed: bool,
}

impl Origin {
    pub fn is_turned(self) -> bool {
        self.reversed && self.triangle.is_some()
    }
}

/// One triangle's use of an edge.
#[derive(Clone, Copy)]
pub struct HalfEdge {
    /// The lower vertex first.
    pub ends: [u32; 2],
    triangle: u32,
}

impl HalfEdge {
    pub fn triangle(&self) -> usize {
        self.triangle as usize
    }
}

impl<'a> Topology<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        let triangles = mesh.welded_triangles();
        let origin = |triangle| Origin { triangle: Some(triangle), reversed: false };
        let origins = (0..triangles.len() as u32).map(origin).collect();
        let mut surface =
            Self { positions: &mesh.positions, triangles, origins, half_edges: OnceLock::new() };
        surface.merge_vertices(|vertex| vertex);
        surface
    }

    pub fn point(&self, vertex: u32) -> DVec3 {
        self.positions[vertex as usize]
    }

    pub fn corners(&self, triangle: usize) -> [DVec3; 3] {
        self.triangles[triangle].map(|vertex| self.point(vertex))
    }

    /// The half-edges at each edge, in the order of their triangles.
    pub fn edges(&self) -> impl Iterator<Item = &[HalfEdge]> {
        let half_edges = self.half_edges.get_or_init(|| {
            let mut half_edges = Vec::with_capacity(3 * self.triangles.len());
            for (&[a, b, c], triangle) in self.triangles.iter().zip(0..) {
                let half_edge =
                    |(p, q): (u32, u32)| HalfEdge { ends: [p.min(q), p.max(q)], triangle };
                half_edges.extend([(a, b), (b, c), (c, a)].map(half_edge));
            }
            half_edges.par_sort_unstable_by_key(|&HalfEdge { ends: [low, high], triangle }| {
                (u64::from(low) << 32 | u64::from(high), triangle)
            });
            half_edges
        });
        half_edges.chunk_by(|a, b| a.ends == b.ends)
    }

    /// Whether the half-edge's triangle runs from its lower vertex to its higher.
    pub fn ascends(&self, half_edge: &HalfEdge) -> bool {
        let [a, b, c] = self.triangles[half_edge.triangle()];
        [[a, b], [b, c], [c, a]].contains(&half_edge.ends)
    }

    /// The third vertex of the half-edge's triangle.
    pub fn opposite_vertex(&self, half_edge: &HalfEdge) -> u32 {
        let [a, b, c] = self.triangles[half_edge.triangle()];
        a ^ b ^ c ^ half_edge.ends[0] ^ half_edge.ends[1]
    }

    pub fn reverse(&mut self, triangle: usize) {
        self.triangles[triangle].swap(1, 2);
        self.origins[triangle].reversed ^= true;
    }

    pub fn add(&mut self, triangle: [u32; 3]) {
        self.triangles.push(triangle);
        self.origins.push(Origin { triangle: None, reversed: false });
        self.half_edges.take();
    }

    /// Replaces each vertex, and drops the triangles that then have two corners the same.
    pub fn merge_vertices(&mut self, into: impl Fn(u32) -> u32) {
        self.triangles.iter_mut().for_each(|corners| *corners = corners.map(&into));
        self.half_edges.take();
        let whole = |&[a, b, c]: &[u32; 3]| a != b && b != c && c != a;
        self.keep(&self.triangles.iter().map(whole).collect::<Vec<_>>());
    }

    pub fn keep(&mut self, kept: &[bool]) {
        if kept.contains(&false) {
            keep(&mut self.triangles, kept);
            keep(&mut self.origins, kept);
            self.half_edges.take();
        }
    }
}

/// Keeps the values that are marked.
pub fn keep<T>(values: &mut Vec<T>, kept: &[bool]) {
    let mut marks = kept.iter();
    values.retain(|_| marks.next() == Some(&true));
}

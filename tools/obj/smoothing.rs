//! Normals from smoothing groups, for the corners to which the file gives none.

use crate::error::Result;
use crate::geometry::{Corners, Mesh, area_normal, unit_normal};
use crate::progress::Progress;
use std::collections::HashMap;
use ultraviolet::DVec3;

/// `runs` holds the first triangle of each run and its group, 0 for flat. Normal 0 stands for none.
pub fn fill_in_normals(
    mesh: &mut Mesh,
    runs: &[(usize, u32)],
    progress: &dyn Progress,
) -> Result<()> {
    let count = mesh.triangles.len();
    let smooth = || {
        let ends = runs.iter().skip(1).map(|&(first, _)| first).chain([count]);
        let runs = runs.iter().zip(ends).filter(|((_, group), _)| *group != 0);
        runs.flat_map(|(&(first, group), end)| (first..end).map(move |triangle| (triangle, group)))
    };
    let lacks = |t: usize| mesh.normals.as_ref().is_none_or(|given| given.indices[t].contains(&0));
    if !smooth().any(|(triangle, _)| lacks(triangle)) {
        return Ok(());
    }
    let mut normals = mesh.normals.take().unwrap_or_else(|| Corners::zeros(count));
    let mut sums = Sums::new(mesh.positions.len());
    for (triangle, group) in smooth() {
        if triangle % (1 << 16) == 0 {
            progress.go_on()?;
        }
        for (corner, share) in shares(mesh.corners(triangle)).into_iter().enumerate() {
            let slot = sums.add(mesh.triangles[triangle][corner], group, share);
            let index = &mut normals.indices[triangle][corner];
            if *index == 0 {
                *index = normals.values.len() as u32 + slot;
            }
        }
    }
    normals.values.extend(sums.sums.into_iter().map(unit_normal));
    mesh.normals = Some(normals);
    Ok(())
}

/// What a triangle adds to the normal at each corner. The weights are exact for vertices on a
/// sphere (Max 1999, "Weights for Computing Vertex Normals from Facet Normals").
fn shares([a, b, c]: [DVec3; 3]) -> [DVec3; 3] {
    let normal = area_normal([a, b, c]);
    let [ab, bc, ca] = [b - a, c - b, a - c].map(|edge| edge.mag_sq());
    [ca * ab, ab * bc, bc * ca].map(|size| if size > 0.0 { normal / size } else { DVec3::zero() })
}

/// A sum for each pair of a vertex and a group.
struct Sums {
    sums: Vec<DVec3>,
    /// The first group met at each vertex, and its slot. Most vertices have no other.
    first: Vec<(u32, u32)>,
    others: HashMap<(u32, u32), u32>,
}

impl Sums {
    fn new(vertices: usize) -> Self {
        Self { sums: Vec::new(), first: vec![(0, 0); vertices], others: HashMap::new() }
    }

    /// Returns the slot that was added to.
    fn add(&mut self, vertex: u32, group: u32, share: DVec3) -> u32 {
        let fresh = self.sums.len() as u32;
        let first = &mut self.first[vertex as usize];
        if first.0 == 0 {
            *first = (group, fresh);
        }
        let slot = match *first {
            (known, slot) if known == group => slot,
            _ => *self.others.entry((vertex, group)).or_insert(fresh),
        };
        match self.sums.get_mut(slot as usize) {
            Some(sum) => *sum += share,
            None => self.sums.push(share),
        }
        slot
    }
}

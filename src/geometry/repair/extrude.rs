//! Making a solid of an open sheet, by adding a back and walls.
//!
//! A height field, such as the surface of water, gets a flat back if there is room for one. Any
//! other sheet is offset along its vertex normals, like a pane of curved glass.

use super::nesting::by_shell;
use super::topology::Topology;
use super::{caps, carry, cracks, duplicates, sheets, shells};
use crate::geometry::{Corners, Mesh, area_normal};
use std::collections::BTreeMap;
use ultraviolet::DVec3;

/// Closes each open piece of a mesh with a back that lies behind its front. `depth` gives the
/// distance along a unit normal. Closed pieces stay as they are.
pub fn extrude(mesh: &Mesh, depth: impl Fn(DVec3) -> f64) -> Mesh {
    let mut surface = Topology::new(mesh);
    duplicates::remove(&mut surface);
    cracks::sew(&mut surface);
    let shell_of = shells::gather(&mut surface);
    let is_open = sheets::with_free_edges(&surface, &shell_of);
    let rims = caps::unmatched_edges(&surface, &shell_of);

    let mut solid = carry(mesh.clone(), surface.triangles.clone(), &surface.origins);
    let order = by_shell(&shell_of);
    for front in order.chunk_by(|&a, &b| shell_of[a as usize] == shell_of[b as usize]) {
        let shell = shell_of[front[0] as usize];
        if !is_open[shell as usize] {
            continue;
        }
        let mut behind = BTreeMap::new();
        for (vertex, position) in back_positions(&surface, front, &depth) {
            behind.insert(vertex, solid.positions.len() as u32);
            solid.positions.push(position);
        }
        for &triangle in front {
            let [a, b, c] = surface.triangles[triangle as usize].map(|vertex| behind[&vertex]);
            solid.triangles.push([a, c, b]);
        }
        let rim = rims[rims.partition_point(|edge| edge.0 < shell)..].iter();
        for &(_, [a, b]) in rim.take_while(|edge| edge.0 == shell) {
            solid.triangles.extend([[a, b, behind[&b]], [a, behind[&b], behind[&a]]]);
        }
    }
    let count = solid.triangles.len();
    solid.normals.iter_mut().for_each(|normals| pad(normals, count));
    solid.uvs.iter_mut().for_each(|uvs| pad(uvs, count));
    solid
}

/// Where the back lies behind each vertex of the front.
fn back_positions(
    surface: &Topology,
    front: &[u32],
    depth: impl Fn(DVec3) -> f64,
) -> Vec<(u32, DVec3)> {
    let faces = front.iter().map(|&triangle| surface.corners(triangle as usize));
    let mut normals: BTreeMap<u32, DVec3> = BTreeMap::new();
    for (&triangle, corners) in front.iter().zip(faces.clone()) {
        for vertex in surface.triangles[triangle as usize] {
            *normals.entry(vertex).or_default() += area_normal(corners);
        }
    }
    let mean_normal: DVec3 = faces.clone().map(area_normal).sum();
    let up = mean_normal.normalized();
    // The mean over the sheet's outline, so that the solid's volume is that area times the depth.
    let height = |corners @ [a, b, c]: [DVec3; 3]| area_normal(corners).dot(up) * up.dot(a + b + c);
    let floor = faces.clone().map(height).sum::<f64>() / (3.0 * mean_normal.mag()) - depth(up);
    let above_floor = |vertex: u32| up.dot(surface.point(vertex)) - floor;
    let is_height_field = faces.clone().all(|corners| area_normal(corners).dot(up) >= 0.0);
    let has_floor = is_height_field && normals.keys().all(|&vertex| above_floor(vertex) > 0.0);

    let back = |(vertex, normal): (u32, DVec3)| {
        let step = match normal.normalized() {
            _ if has_floor => up * above_floor(vertex),
            unit if unit.mag().is_normal() => unit * depth(unit),
            _ => DVec3::zero(),
        };
        (vertex, surface.point(vertex) - step)
    };
    normals.into_iter().map(back).collect()
}

/// Gives zero values to the corners of new triangles, up to `count`.
fn pad<T: Default>(corners: &mut Corners<T>, count: usize) {
    corners.indices.resize(count, [corners.values.len() as u32; 3]);
    corners.values.push(T::default());
}

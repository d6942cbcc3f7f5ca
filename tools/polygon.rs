//! Triangulating a face of n corners into exactly n - 2 triangles that keep its winding and
//! its edges.

use crate::error::Result;
use crate::geometry::{Mesh, area_normal, triangulate};
use crate::progress::Progress;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use ultraviolet::DVec3;

/// Three corners of a polygon, by their place in it.
type Triangle = [usize; 3];

/// Each range of triangles is a fan around a face's first corner. Replaces the fans that do not
/// cover their face.
pub fn recut_fans(mesh: &mut Mesh, fans: &[Range<u32>], progress: &dyn Progress) -> Result<()> {
    let span = |fan: &Range<u32>| fan.start as usize..fan.end as usize;
    for fans in fans.chunks(1 << 14) {
        progress.go_on()?;
        let recut = |points: &mut Vec<DVec3>, fan| {
            points.clear();
            points.extend(outline(&mesh.triangles[span(fan)]).map(|v| mesh.positions[v as usize]));
            Some((fan, better_than_fan(points)?))
        };
        let cuts: Vec<_> = fans.par_iter().map_init(Vec::new, recut).flatten_iter().collect();
        for (fan, cut) in cuts {
            let uvs = mesh.uvs.as_mut().map(|uvs| &mut uvs.indices);
            let normals = mesh.normals.as_mut().map(|normals| &mut normals.indices);
            for indices in [Some(&mut mesh.triangles), uvs, normals].into_iter().flatten() {
                let corners: Vec<_> = outline(&indices[span(fan)]).collect();
                for (old, new) in indices[span(fan)].iter_mut().zip(&cut) {
                    *old = new.map(|corner| corners[corner]);
                }
            }
        }
    }
    Ok(())
}

fn outline(fan: &[[u32; 3]]) -> impl Iterator<Item = u32> {
    [fan[0][0], fan[0][1]].into_iter().chain(fan.iter().map(|triangle| triangle[2]))
}

fn better_than_fan(points: &[DVec3]) -> Option<Vec<Triangle>> {
    let fan_normals = || points[1..].windows(2).map(|p| area_normal([points[0], p[0], p[1]]));
    let normal: DVec3 = fan_normals().sum();
    if fan_normals().all(|part| part.dot(normal) > 0.0) {
        return None;
    }
    let flat = flatten(points, normal);
    let mut triangles = complete(points.len(), &triangulate(&flat));
    flip_slivers(&mut triangles, &flat);
    Some(triangles)
}

/// Drops an axis, which keeps collinear corners exactly collinear where a rotation would not.
fn flatten(points: &[DVec3], normal: DVec3) -> Vec<[f64; 2]> {
    let size = normal.abs();
    let axis = (0..3).find(|&axis| size[axis] == size.component_max()).unwrap_or(0);
    points.iter().map(|point| [1, 2].map(|step| point[(axis + step) % 3])).collect()
}

/// `triangulate` leaves out repeated and collinear corners, which would crack the mesh where
/// another face uses them. This keeps its diagonals and adds more until all corners are used.
fn complete(corners: usize, ears: &[Triangle]) -> Vec<Triangle> {
    let sides = ears.iter().flat_map(|&ear| edges(ear));
    let diagonals: BTreeSet<_> = sides.map(|(a, b)| (a.min(b), a.max(b))).collect();
    let mut triangles = Vec::with_capacity(corners - 2);
    let mut spans = vec![(0, corners - 1)];
    while let Some((first, last)) = spans.pop() {
        if last - first > 1 {
            let longest = diagonals.range((first, first + 1)..(first, last)).next_back();
            let apex = longest.map_or(first + 1, |&(_, end)| end);
            triangles.push([first, apex, last]);
            spans.extend([(apex, last), (first, apex)]);
        }
    }
    triangles
}

fn edges([a, b, c]: Triangle) -> [(usize, usize); 3] {
    [(a, b), (b, c), (c, a)]
}

/// Where a corner lies on the opposite edge of its own triangle, splits the triangle across that
/// edge at the corner, so that both have an area. Each flip leaves one sliver fewer.
fn flip_slivers(triangles: &mut [Triangle], points: &[[f64; 2]]) {
    let arms = |[a, b, c]: Triangle| [b, c].map(|p| [0, 1].map(|i| points[p][i] - points[a][i]));
    let is_sliver = |triangle| matches!(arms(triangle), [u, v] if u[0] * v[1] == u[1] * v[0]);
    let is_between = |triangle| matches!(arms(triangle), [u, v] if u[0] * v[0] + u[1] * v[1] < 0.0);
    let mut waiting: Vec<_> = (0..triangles.len()).filter(|&t| is_sliver(triangles[t])).collect();
    if waiting.is_empty() {
        return;
    }
    let owned = |index: usize, triangle| edges(triangle).map(|edge| (edge, index));
    let mut owner: BTreeMap<_, _> =
        triangles.iter().enumerate().flat_map(|(index, &t)| owned(index, t)).collect();
    while let Some(index) = waiting.pop() {
        let [a, b, c] = triangles[index];
        let mut turns = [[a, b, c], [b, c, a], [c, a, b]].into_iter();
        let turned = turns.find(|&turn| is_between(turn)).filter(|_| is_sliver([a, b, c]));
        let Some([middle, from, to]) = turned else { continue };
        let Some(&across) = owner.get(&(to, from)) else { continue };
        let far = triangles[across].iter().sum::<usize>() - from - to;
        let halves = [[middle, from, far], [middle, far, to]];
        if is_sliver(triangles[across]) || halves.into_iter().any(is_sliver) {
            continue;
        }
        for (index, half) in [index, across].into_iter().zip(halves) {
            triangles[index] = half;
            owner.extend(owned(index, half));
        }
        owner.remove(&(from, to));
        owner.remove(&(to, from));
        let beside = [(from, middle), (middle, to)].into_iter().filter_map(|edge| owner.get(&edge));
        waiting.extend(beside.filter(|&&index| is_sliver(triangles[index])));
    }
}

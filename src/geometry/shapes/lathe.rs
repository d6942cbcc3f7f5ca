//! Solids of revolution about y. A texture's u runs around them and its v along the outline.

use super::patches::{PatchMesh, Vertex};
use super::profile::{OutlinePoint, outline};
use crate::geometry::Mesh;
use std::f64::consts::{PI, TAU};
use ultraviolet::{DVec2, DVec3};

/// The same for every turned shape, so that a drink drawn flush with its glass has the same facets.
const SEGMENTS: usize = 96;

/// The solid swept by a profile of `[radius, y]` points, in either order. Ends that stop short of
/// the axis are joined to it, unless they meet each other and so make a ring. Gentle bends are
/// shaded smooth; corners stay sharp, or get fillets of radius `rounding` as far as there is room.
/// A profile that encloses nothing gives no triangles.
pub fn lathe(profile: &[[f64; 2]], rounding: f64) -> Mesh {
    turned(profile, rounding, SEGMENTS)
}

/// An upright cylinder whose two rims have the radius `rounding`.
pub fn cylinder(radius: f64, height: f64, rounding: f64) -> Mesh {
    let rounding = rounding.min(radius).min(height / 2.0);
    lathe(&[[radius, -height / 2.0], [radius, height / 2.0]], rounding)
}

/// A sphere of triangles, which unlike a true one can be scaled unevenly.
pub fn ball(radius: f64) -> Mesh {
    let rings = SEGMENTS / 2;
    let outline_point = |ring: usize| {
        let (sin, cos) = libm::sincos(PI * ring as f64 / rings as f64);
        let normal = DVec2::new(if ring == rings { 0.0 } else { sin }, -cos);
        OutlinePoint { point: normal * radius, normal }
    };
    sweep(&(0..=rings).map(outline_point).collect::<Vec<_>>(), SEGMENTS)
}

/// A [`lathe`] with a chosen number of segments.
pub(crate) fn turned(profile: &[[f64; 2]], rounding: f64, segments: usize) -> Mesh {
    sweep(&outline(profile, rounding), segments)
}

fn sweep(outline_points: &[OutlinePoint], segments: usize) -> Mesh {
    let length = |pair: &[OutlinePoint]| {
        let on_axis = pair[0].point.x == 0.0 && pair[1].point.x == 0.0;
        if on_axis { 0.0 } else { (pair[1].point - pair[0].point).mag() }
    };
    let total: f64 = outline_points.windows(2).map(length).sum();
    let (mut patches, mut travelled) = (PatchMesh::default(), 0.0);
    for pair in outline_points.windows(2).filter(|pair| length(pair) > 0.0) {
        let v = [travelled, travelled + length(pair)];
        patches.patch([segments + 1, 2], |segment, end| {
            // The texture's seam is at the back, toward -z.
            let (sin, cos) = libm::sincos(TAU * (segment % segments) as f64 / segments as f64);
            let spin = |flat: DVec2| DVec3::new(-flat.x * sin, flat.y, -flat.x * cos);
            let uv = [segment as f64 / segments as f64, v[end] / total];
            Vertex { position: spin(pair[end].point), normal: spin(pair[end].normal), uv }
        });
        travelled = v[1];
    }
    patches.smooth()
}

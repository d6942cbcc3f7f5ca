//! Which dielectrics overlap, and which lie wholly inside which.
//!
//! Short lines just under the surface of each solid, spread over it and wherever it touches
//! another, are followed through the tree to see what else they are in.

use super::contacts::{FLUSH, Samples};
use super::object_tree::ObjectTree;
use super::objects::Layout;
use super::primitives::Primitive;
use crate::accel::Ray;
use crate::error::Result;
use crate::math::{double, nearest_on_triangle, single};
use crate::progress::Progress;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow::{Break, Continue};
use ultraviolet::DVec3;

/// Primitives probed on each object, besides those in contact and one of each shell.
const SPREAD: u32 = 16;
const MOST_SHELLS: usize = 4096;
/// How far under the surface a line runs, in units of the distance at which surfaces are flush.
const DEPTH: f64 = 16.0;

/// Pairs of dielectric objects.
#[derive(Default)]
pub struct Nesting {
    /// They touch or share some space, in either order.
    pub meeting: BTreeSet<[usize; 2]>,
    /// The first has a solid wholly inside the second.
    pub inside: BTreeSet<[usize; 2]>,
    /// The first has a solid that is partly inside the second and partly not.
    pub straddling: BTreeSet<[usize; 2]>,
}

/// What the lines through one solid found.
#[derive(Default)]
struct Findings {
    stretches: usize,
    /// How many of those lay in each other object.
    within: BTreeMap<usize, usize>,
}

pub fn find(layout: Layout, contacts: &Samples, progress: &dyn Progress) -> Result<Nesting> {
    let objects = layout.objects;
    let solids: Vec<usize> = (0..objects.len())
        .filter(|&index| objects[index].is_dielectric && objects[index].host.is_none())
        .collect();
    let tree = ObjectTree::new(objects, &solids)?;
    let has_neighbour = |&&index: &&usize| {
        let is_other = |other| if other == index { Continue(()) } else { Break(()) };
        tree.overlapping(objects[index].bounds, is_other).is_break()
    };
    let spread =
        solids.par_iter().filter(has_neighbour).flat_map_iter(|&index| spread_over(layout, index));
    let mut probes: Vec<[u32; 2]> = spread.map(|number| [number, number]).collect();
    probes.extend(contacts.values().flatten().flat_map(|&(_, [a, b])| [[a, b], [b, a]]));
    probes.retain(|&[number, _]| objects[layout.object_of(number)].host.is_none());
    // The lines under a triangle are the same whatever it touches.
    for [number, toward] in &mut probes {
        if matches!(layout.primitives.get(*number), Primitive::Triangle(_)) {
            *toward = *number;
        }
    }
    probes.par_sort_unstable();
    probes.dedup();
    let found: Vec<Findings> =
        (probes.par_iter())
            .map(|&probe| {
                if progress.cancelled() { Findings::default() } else { probe_under(layout, probe) }
            })
            .collect();
    progress.go_on()?;

    let mut by_solid: BTreeMap<(usize, u32), Findings> = BTreeMap::new();
    for ([number, _], found) in probes.into_iter().zip(found) {
        let all = by_solid.entry((layout.object_of(number), layout.solid_of(number))).or_default();
        all.stretches += found.stretches;
        found
            .within
            .into_iter()
            .for_each(|(other, count)| *all.within.entry(other).or_default() += count);
    }
    let mut nesting = Nesting { meeting: contacts.keys().copied().collect(), ..Nesting::default() };
    for ((object, _), Findings { stretches, within }) in by_solid {
        for (other, count) in within {
            nesting.meeting.insert([object, other]);
            if count == stretches { &mut nesting.inside } else { &mut nesting.straddling }
                .insert([object, other]);
        }
    }
    Ok(nesting)
}

/// Some primitives from all over an object. Any of its shells or spheres may be the one that lies
/// inside another solid, so up to a limit each gets one.
fn spread_over(layout: Layout, index: usize) -> Vec<u32> {
    let object = &layout.objects[index];
    let count = object.numbers.len();
    let is_mesh = !object.shells.is_empty();
    let evenly = object
        .numbers
        .clone()
        .step_by(count.div_ceil(if is_mesh { SPREAD as usize } else { 256 }).max(1));
    let mut seen = BTreeSet::new();
    let first_of_shell =
        object.numbers.clone().zip(&object.shells).filter(|&(_, &shell)| seen.insert(shell));
    evenly.chain(first_of_shell.map(|(number, _)| number).take(MOST_SHELLS)).collect()
}

/// Follows lines under the first primitive, which may touch the second.
fn probe_under(layout: Layout, [number, toward]: [u32; 2]) -> Findings {
    let shape = layout.primitives.get(number);
    let depth = shape.bounds().magnitude() * FLUSH * DEPTH;
    let lines = match shape {
        Primitive::Triangle(corners) => {
            let [a, b, c] = corners.map(double);
            let (inward, middle) = ((c - a).cross(b - a).normalized(), (a + b + c) / 3.0);
            let [a, b, c] =
                [a, b, c].map(|corner| corner + (middle - corner) * 1e-3 + inward * depth);
            vec![[a, b], [b, c], [c, a]]
        }
        Primitive::Sphere(sphere) => {
            let centre = double(sphere.centre);
            let nearest = match layout.primitives.get(toward) {
                Primitive::Triangle(corners) => nearest_on_triangle(centre, corners.map(double)),
                Primitive::Sphere(other) => double(other.centre),
            };
            let heading = if nearest == centre {
                DVec3::new(0.36, 0.48, 0.8)
            } else {
                (nearest - centre).normalized()
            };
            vec![[
                centre - heading * f64::from(sphere.radius),
                centre + heading * f64::from(sphere.radius),
            ]]
        }
    };
    let mut findings = Findings::default();
    for line in lines {
        follow(layout, layout.object_of(number), line, depth, &mut findings);
    }
    findings
}

/// Counts the stretches of a line that are in `own` and longer than `shortest`.
fn follow(
    layout: Layout,
    own: usize,
    [from, to]: [DVec3; 2],
    shortest: f64,
    findings: &mut Findings,
) {
    let ray =
        Ray { near: f32::NEG_INFINITY, far: 1.0, ..Ray::new(single(from), single(to - from)) };
    let shortest = (shortest / (to - from).mag()) as f32;
    let (mut counts, mut start) = (BTreeMap::<usize, i32>::new(), 0.0f32);
    let crossings = layout.bvh.crossings(ray).map(|hit| {
        let object = hit.primitive().map(|number| layout.object_of(number));
        (
            hit.distance,
            object.filter(|&object| layout.objects[object].is_dielectric),
            hit.entering(),
        )
    });
    for (distance, object, entering) in crossings.chain([(1.0, None, true)]) {
        if distance - start > shortest && counts.contains_key(&own) {
            findings.stretches += 1;
            for &other in counts.keys().filter(|&&other| other != own) {
                *findings.within.entry(other).or_default() += 1;
            }
        }
        start = distance.max(0.0);
        if let Some(object) = object {
            *counts.entry(object).or_default() += if entering { 1 } else { -1 };
            counts.retain(|_, count| *count != 0);
        }
    }
}

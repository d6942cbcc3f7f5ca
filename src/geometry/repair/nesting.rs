//! Decides which way each closed shell faces.
//!
//! A shell is a cavity if it lies wholly in solid matter and was wound against the shell around
//! it. Every other shell faces outward, so those that overlap add up to their union.

use super::topology::{Topology, keep};
use crate::error::Result;
use crate::geometry::box_tree::BoxTree;
use crate::geometry::{MeshQuery, area_normal};
use crate::math::Bounds;
use crate::progress::Progress;
use rayon::prelude::*;
use std::cell::OnceCell;
use ultraviolet::DVec3;

/// A shell thinner than this share of its width encloses nothing.
const THINNEST: f64 = 1e-10;
/// The same for a capped sheet, whose few written digits leave it not quite flat.
pub const THINNEST_CAPPED: f64 = 1e-5;
/// How many of a shell's triangles, besides its six outermost, are tested for lying in another.
const SAMPLES: usize = 26;

pub struct Shell<'a> {
    triangles: &'a [u32],
    pub bounds: Bounds,
    /// Negative if it faces inward, and zero if it is flat.
    pub volume: f64,
}

/// What a closed shell is to the solid.
#[derive(Clone, Copy, PartialEq)]
enum ShellRole {
    Matter,
    Cavity,
    /// It is flat, or it is the reverse side of a shell that was written twice.
    Nothing,
}

/// The numbers of all the triangles, sorted by shell.
pub fn by_shell(shell_of: &[u32]) -> Vec<u32> {
    let mut order: Vec<u32> = (0..shell_of.len() as u32).collect();
    order.par_sort_by_key(|&triangle| shell_of[triangle as usize]);
    order
}

/// Winds each shell to face out of the solid, and drops those that enclose nothing. Returns the
/// solid's volume and the number dropped.
pub fn face_outward(
    surface: &mut Topology,
    shell_of: &mut Vec<u32>,
    progress: &dyn Progress,
) -> Result<(f64, usize)> {
    let order = by_shell(shell_of);
    let shells: Vec<Shell> = order
        .par_chunk_by(|&a, &b| shell_of[a as usize] == shell_of[b as usize])
        .map(|triangles| Shell::measure(surface, triangles))
        .collect();
    let roles = find_roles(surface, &shells, progress)?;

    let (mut volume, mut solid) = (0.0, 0);
    let mut kept = vec![false; order.len()];
    for (shell, role) in shells.iter().zip(roles).filter(|pair| pair.1 != ShellRole::Nothing) {
        let is_cavity = role == ShellRole::Cavity;
        for &triangle in shell.triangles {
            if is_cavity != (shell.volume < 0.0) {
                surface.reverse(triangle as usize);
            }
            (shell_of[triangle as usize], kept[triangle as usize]) = (solid, true);
        }
        volume += if is_cavity { -shell.volume.abs() } else { shell.volume.abs() };
        solid += 1;
    }
    surface.keep(&kept);
    keep(shell_of, &kept);
    Ok((volume.max(0.0), shells.len() - solid as usize))
}

fn find_roles(
    surface: &Topology,
    shells: &[Shell],
    progress: &dyn Progress,
) -> Result<Vec<ShellRole>> {
    let role =
        |shell: &Shell| if shell.volume == 0.0 { ShellRole::Nothing } else { ShellRole::Matter };
    let mut roles: Vec<ShellRole> = shells.iter().map(role).collect();
    if shells.iter().all(|shell| shell.volume >= 0.0) {
        return Ok(roles);
    }
    let mut largest_first: Vec<usize> =
        (0..shells.len()).filter(|&shell| shells[shell].volume != 0.0).collect();
    largest_first.sort_by(|&a, &b| shells[b].volume.abs().total_cmp(&shells[a].volume.abs()));
    let ranked = |rank: u32| &shells[largest_first[rank as usize]];
    let tree = BoxTree::new(0..largest_first.len() as u32, |rank| ranked(rank).bounds);
    let queries: Vec<OnceCell<MeshQuery>> = largest_first.iter().map(|_| OnceCell::new()).collect();
    let holds = |rank: u32, point: DVec3| {
        let triangles = ranked(rank).triangles.iter().copied();
        let build = || MeshQuery::new(surface.positions, &surface.triangles, triangles);
        ranked(rank).bounds.overlaps(Bounds::of([point]))
            && queries[rank as usize].get_or_init(build).winding(point) != 0
    };
    let mut larger = Vec::new();
    for (rank, &shell) in (0..).zip(&largest_first) {
        progress.go_on()?;
        let mut is_twin = false;
        let is_cavity = shells[shell].samples(surface).all(|point| {
            larger.clear();
            tree.near(Bounds::of([point]), |other| larger.extend((other < rank).then_some(other)));
            larger.sort_unstable();
            larger.retain(|&other| roles[largest_first[other as usize]] != ShellRole::Nothing);
            larger.iter().rfind(|&&other| holds(other, point)).is_some_and(|&around| {
                is_twin = shells[shell].coincides_with(ranked(around));
                let opposed = (ranked(around).volume < 0.0) != (shells[shell].volume < 0.0);
                opposed && roles[largest_first[around as usize]] == ShellRole::Matter
            })
        });
        if is_cavity {
            roles[shell] = if is_twin { ShellRole::Nothing } else { ShellRole::Cavity };
        }
    }
    Ok(roles)
}

impl<'a> Shell<'a> {
    pub fn measure(surface: &Topology, triangles: &'a [u32]) -> Self {
        let faces = triangles.iter().map(|&triangle| surface.corners(triangle as usize));
        let bounds = Bounds::of(faces.clone().flatten());
        let (volume, area) = faces.fold((0.0, 0.0), |(volume, area), corners| {
            let normal = area_normal(corners);
            (volume + normal.dot(corners[0] - bounds.centre()) / 6.0, area + normal.mag() / 2.0)
        });
        let capped = triangles.iter().any(|&t| surface.origins[t as usize].triangle.is_none());
        let thinnest = if capped { THINNEST_CAPPED } else { THINNEST } * bounds.size().mag();
        let encloses = f64::abs(volume) > thinnest * area;
        Self { triangles, bounds, volume: if encloses { volume } else { 0.0 } }
    }

    /// Whether a shell that lies within `outer` leaves no room between them.
    fn coincides_with(&self, outer: &Self) -> bool {
        self.volume.abs() >= (1.0 - THINNEST_CAPPED) * outer.volume.abs()
    }

    /// Points just inside the shell, so that one flush with its container counts as within it.
    fn samples(&self, surface: &Topology) -> impl Iterator<Item = DVec3> {
        let faces = (self.triangles.iter().map(|&triangle| surface.corners(triangle as usize)))
            .filter(|&corners| area_normal(corners).mag_sq() > 0.0);
        let turns = faces.clone().flat_map(|[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]);
        let outermost = (0..6).filter_map(move |side| {
            let limit = [self.bounds.min, self.bounds.max][side / 3][side % 3];
            turns.clone().find(|corners| corners[0][side % 3] == limit)
        });
        let inward = -(THINNEST_CAPPED * self.bounds.size().mag()).copysign(self.volume);
        let spread = faces.step_by(self.triangles.len().div_ceil(SAMPLES));
        spread.chain(outermost).map(move |[a, b, c]| {
            a + ((b - a) + (c - a)) * 0.01 + area_normal([a, b, c]).normalized() * inward
        })
    }
}

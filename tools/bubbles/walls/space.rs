//! The part of a host that no other solid displaces.

use super::super::Host;
use super::super::host::HostSurface;
use super::sites::{Site, Sites};
use crate::geometry::BoxTree;
use crate::math::Bounds;
use ultraviolet::DVec3;

/// Where the host's own surface faces up by more than this, it is a drink's top, not a wall.
const LEVEL: f64 = 0.9;
/// How often a ball is pushed off the nearest wall, which takes it out of a corner.
const PUSHES: usize = 4;

/// Some solids, ready for point queries.
pub struct Solids<'a> {
    solids: Vec<HostSurface<'a>>,
    tree: BoxTree,
}

impl<'a> Solids<'a> {
    /// Points are relative to `origin`. What encloses nothing is left out.
    pub fn new(solids: &[Host<'a>], origin: DVec3) -> Self {
        let solids: Vec<_> = solids
            .iter()
            .filter_map(|&solid| HostSurface::relative_to(origin, solid).ok())
            .collect();
        let tree = BoxTree::new(0..solids.len() as u32, |number| solids[number as usize].bounds);
        Self { solids, tree }
    }

    pub fn contain(&self, point: DVec3) -> bool {
        let mut inside = false;
        self.tree.near(Bounds::of([point]), |number| {
            inside = inside || self.solids[number as usize].contains(point);
        });
        inside
    }
}

pub struct FreeSpace<'a> {
    pub host: &'a HostSurface<'a>,
    others: Solids<'a>,
    /// On the host, which is surface 0, and on the others.
    pub(super) sites: Sites<'a>,
}

impl<'a> FreeSpace<'a> {
    pub fn new(host: &'a HostSurface<'a>, solid: Host<'a>, others: &[Host<'a>]) -> Self {
        let region = host.bounds.grown(host.gap);
        let sites = Sites::new([&[solid], others].concat(), host.origin, region);
        Self { host, others: Solids::new(others, host.origin), sites }
    }

    /// The nearest point of any surface, if one is within `limit`.
    fn nearest(&self, point: DVec3, limit: f64) -> Option<DVec3> {
        let mut nearest = self.host.nearest(point, limit);
        self.others.tree.near(Bounds::of([point]).grown(limit), |number| {
            let limit = nearest.map_or(limit, |nearest| (nearest - point).mag());
            nearest = self.others.solids[number as usize].nearest(point, limit).or(nearest);
        });
        nearest
    }

    /// The distance to the nearest surface, up to `limit`.
    pub fn clearance(&self, point: DVec3, limit: f64) -> f64 {
        self.nearest(point, limit).map_or(limit, |nearest| (nearest - point).mag())
    }

    /// The centre of a ball of this radius that lies against the wall at a site and is wholly in
    /// the free space, if there is one.
    pub(super) fn against_wall(&self, site: Site, radius: f64) -> Option<DVec3> {
        if site.surface == 0 && site.normal.y > LEVEL {
            return None;
        }
        let away = if site.surface == 0 { -site.normal } else { site.normal };
        // Far enough beyond the radius that the next facet of a round wall is mostly clear too.
        let distance = radius * 1.005 + self.host.gap / 4.0;
        let mut centre = site.point + away * distance;
        if !self.host.contains(centre) || self.others.contain(centre) {
            return None;
        }
        // A push is shorter than the distance to the nearest wall, so it crosses none.
        for _ in 0..PUSHES {
            let Some(wall) = self.nearest(centre, radius) else { return Some(centre) };
            let offset = centre - wall;
            if offset.mag() < 0.51 * distance {
                return None;
            }
            centre = wall + offset.normalized() * distance;
        }
        None
    }
}

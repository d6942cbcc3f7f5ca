//! The host's surface, and how deep a point lies below it.

use super::Host;
use super::cell::Estimate;
use crate::error::{Error, Result};
use crate::geometry::{Mesh, MeshQuery};
use crate::math::Bounds;
use ultraviolet::DVec3;

/// The factor by which [`HostSurface::depth`] may overstate a distance.
pub const SLACK: f64 = 1.02;
/// The radius that stays empty around a bubble, in its own radii.
pub const CLEARANCE: f64 = 1.02;
/// A further gap, as a share of the host's size, which is many times the rounding of an f32.
pub const GAP: f64 = 1.0 / 60_000.0;

/// Points are relative to `origin`, here and throughout the generator.
pub struct HostSurface<'a> {
    pub shape: HostShape<'a>,
    pub origin: DVec3,
    pub bounds: Bounds,
    pub volume: f64,
    pub area: f64,
    pub gap: f64,
}

pub enum HostShape<'a> {
    Mesh(&'a Mesh, MeshQuery<'a>),
    Ball { radius: f64 },
}

impl<'a> HostSurface<'a> {
    pub fn new(host: Host<'a>) -> Result<Self> {
        Self::relative_to(host.bounds().recentring_origin(), host)
    }

    pub fn relative_to(origin: DVec3, host: Host<'a>) -> Result<Self> {
        let (bounds, volume) = (host.bounds(), host.volume());
        let (shape, area) = match host {
            Host::Mesh(mesh) => {
                let triangles = 0..mesh.triangles.len() as u32;
                let query = MeshQuery::new(&mesh.positions, &mesh.triangles, triangles);
                (HostShape::Mesh(mesh, query), mesh.area())
            }
            Host::Ball { radius, .. } => (HostShape::Ball { radius }, 3.0 * volume / radius),
        };
        if !(volume.is_finite() && volume > 0.0) {
            return Err(Error::Invalid("bubbles need a host that encloses some volume".into()));
        }
        let bounds = Bounds { min: bounds.min - origin, max: bounds.max - origin };
        Ok(Self { shape, origin, bounds, volume, area, gap: GAP * bounds.size().mag() })
    }

    /// The distance to the surface, negative outside.
    pub fn depth(&self, point: DVec3) -> f64 {
        self.signed(point, self.distance(point, 0.0), None)
    }

    /// The depth if it is at least `least`, and otherwise, more quickly, some lesser number.
    pub fn depth_near(&self, point: DVec3, least: f64, estimate: &Estimate) -> f64 {
        self.signed(point, self.distance(point, least), estimate.is_inside())
    }

    fn distance(&self, point: DVec3, least: f64) -> f64 {
        match &self.shape {
            HostShape::Mesh(_, query) => query.distance(self.origin + point, SLACK, least),
            HostShape::Ball { .. } => self.signed(point, 0.0, None).abs(),
        }
    }

    /// The distances of many points, each near the last, for [`signed`](Self::signed).
    pub fn distances(&self, points: impl Iterator<Item = DVec3>) -> Vec<f64> {
        match &self.shape {
            HostShape::Mesh(_, query) => {
                query.distances(&points.map(|point| self.origin + point).collect::<Vec<_>>(), SLACK)
            }
            HostShape::Ball { .. } => points.map(|point| self.distance(point, 0.0)).collect(),
        }
    }

    /// The depth of a point at some distance, which may be known to be inside or outside.
    #[inline]
    pub fn signed(&self, point: DVec3, distance: f64, is_inside: Option<bool>) -> f64 {
        match &self.shape {
            HostShape::Mesh(..)
                if distance > 0.0 && is_inside.unwrap_or_else(|| self.contains(point)) =>
            {
                distance
            }
            HostShape::Mesh(..) => -distance,
            HostShape::Ball { radius } => radius - (point - self.bounds.centre()).mag(),
        }
    }

    pub fn contains(&self, point: DVec3) -> bool {
        self.bounds.grown(self.gap).overlaps(Bounds::of([point]))
            && match &self.shape {
                HostShape::Mesh(_, query) => query.winding(self.origin + point) > 0,
                HostShape::Ball { .. } => self.depth(point) > 0.0,
            }
    }

    /// The nearest point of the surface, with no slack, if it is within `limit`.
    pub fn nearest(&self, point: DVec3, limit: f64) -> Option<DVec3> {
        let offset = match &self.shape {
            HostShape::Mesh(_, query) => query.offset_to_nearest(self.origin + point, limit)?,
            HostShape::Ball { .. } => {
                let depth = Some(self.depth(point)).filter(|depth| depth.abs() < limit)?;
                let out = Some(point - self.bounds.centre()).filter(|out| out.mag() > 0.0);
                out.map_or(DVec3::unit_y(), |out| out.normalized()) * depth
            }
        };
        Some(point + offset)
    }

    /// The least [`depth`](Self::depth) at which a bubble may lie.
    pub fn depth_needed(&self, radius: f64) -> f64 {
        (radius * CLEARANCE * CLEARANCE + self.gap) * SLACK
    }
}

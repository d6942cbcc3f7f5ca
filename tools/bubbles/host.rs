//! The host's surface, and how deep a point lies below it.

use super::cell::Estimate;
use super::{Host, ball_volume};
use crate::error::{Error, Result};
use crate::geometry::{Mesh, MeshQuery, area_normal};
use crate::math::Bounds;
use ultraviolet::DVec3;

/// The factor by which [`HostSurface::depth`] may overstate a distance.
pub const SLACK: f64 = 1.02;
/// The radius that stays empty around a bubble, in its own radii.
pub const CLEARANCE: f64 = 1.02;
/// A further gap, as a share of the host's size, which is many times the rounding of an f32.
const GAP: f64 = 1.0 / 60_000.0;

/// Points count from `origin`, here and throughout the generator.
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
        let (shape, bounds, volume, area) = match host {
            Host::Mesh(mesh) => {
                let (bounds, triangles) = (mesh.bounds(), 0..mesh.triangles.len() as u32);
                let cone = |corners: [DVec3; 3]| area_normal(corners).dot(corners[0] - bounds.min);
                let cones: f64 = triangles.clone().map(|t| cone(mesh.corners(t as usize))).sum();
                let query = MeshQuery::new(&mesh.positions, &mesh.triangles, triangles);
                (HostShape::Mesh(mesh, query), bounds, cones / 6.0, mesh.area())
            }
            Host::Ball { centre, radius } => {
                let (bounds, volume) = (Bounds::of([centre]).grown(radius), ball_volume(radius));
                (HostShape::Ball { radius }, bounds, volume, 3.0 * volume / radius)
            }
        };
        if !(volume.is_finite() && volume > 0.0) {
            return Err(Error::Invalid("bubbles need a host that encloses some volume".into()));
        }
        let origin = bounds.recentring_origin();
        let bounds = Bounds { min: bounds.min - origin, max: bounds.max - origin };
        Ok(Self { shape, origin, bounds, volume, area, gap: GAP * bounds.size().mag() })
    }

    /// The distance to the surface, negative outside.
    pub fn depth(&self, point: DVec3) -> f64 {
        self.signed(point, 0.0, |_| None)
    }

    /// The depth if it is at least `least`, and otherwise, more quickly, some lesser number.
    pub fn depth_near(&self, point: DVec3, least: f64, estimate: &Estimate) -> f64 {
        let is_sure = estimate.depth.abs() > 1.01 * estimate.error;
        self.signed(point, least, |_| is_sure.then_some(estimate.depth > 0.0))
    }

    /// The same, where `known` may be able to tell from the distance whether the point is inside.
    pub fn signed(&self, point: DVec3, least: f64, known: impl Fn(f64) -> Option<bool>) -> f64 {
        match &self.shape {
            HostShape::Mesh(_, query) => {
                let distance = query.distance(self.origin + point, SLACK, least);
                let inside = distance > 0.0
                    && known(distance).unwrap_or_else(|| query.winding(self.origin + point) > 0);
                if inside { distance } else { -distance }
            }
            HostShape::Ball { radius } => radius - (point - self.bounds.centre()).mag(),
        }
    }

    /// The least [`depth`](Self::depth) at which a bubble may lie.
    pub fn depth_needed(&self, radius: f64) -> f64 {
        (radius * CLEARANCE * CLEARANCE + self.gap) * SLACK
    }
}

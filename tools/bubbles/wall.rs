//! The host's surface, and how deep a point lies below it.

use super::{Host, ball_volume};
use crate::error::{Error, Result};
use crate::geometry::{Mesh, Probe, area_normal};
use crate::math::Bounds;
use ultraviolet::DVec3;

/// The factor by which [`Wall::depth`] may overstate a distance.
pub const SLACK: f64 = 1.02;
/// The room that a bubble keeps to itself, in radii. Two bubbles are 4% of their mean radius apart.
pub const ELBOW_ROOM: f64 = 1.02;
/// A further gap, as a share of the host's size, which is many times the rounding of an f32.
const GAP: f64 = 1.0 / 60_000.0;

/// Points count from `origin`, here and throughout the generator.
pub struct Wall<'a> {
    pub form: Form<'a>,
    pub origin: DVec3,
    pub bounds: Bounds,
    pub volume: f64,
    pub area: f64,
    pub gap: f64,
}

pub enum Form<'a> {
    Mesh(&'a Mesh, Probe<'a>),
    Ball { radius: f64 },
}

impl<'a> Wall<'a> {
    pub fn new(host: Host<'a>) -> Result<Self> {
        let (form, bounds, volume, area) = match host {
            Host::Mesh(mesh) => {
                let (bounds, triangles) = (mesh.bounds(), 0..mesh.triangles.len() as u32);
                let cone = |corners: [DVec3; 3]| area_normal(corners).dot(corners[0] - bounds.min);
                let cones: f64 = triangles.clone().map(|t| cone(mesh.corners(t as usize))).sum();
                let probe = Probe::new(&mesh.positions, &mesh.triangles, triangles);
                (Form::Mesh(mesh, probe), bounds, cones / 6.0, mesh.area())
            }
            Host::Ball { centre, radius } => {
                let (bounds, volume) = (Bounds::of([centre]).grown(radius), ball_volume(radius));
                (Form::Ball { radius }, bounds, volume, 3.0 * volume / radius)
            }
        };
        if !(volume.is_finite() && volume > 0.0) {
            return Err(Error::Invalid("bubbles need a host that encloses some volume".into()));
        }
        let origin = bounds.recentring_origin();
        let bounds = Bounds { min: bounds.min - origin, max: bounds.max - origin };
        Ok(Self { form, origin, bounds, volume, area, gap: GAP * bounds.size().mag() })
    }

    /// The distance to the surface, negative outside.
    pub fn depth(&self, point: DVec3) -> f64 {
        self.depth_beyond(point, 0.0)
    }

    /// The depth if it is at least `least`, and otherwise, more quickly, some lesser number.
    pub fn depth_beyond(&self, point: DVec3, least: f64) -> f64 {
        match &self.form {
            Form::Mesh(_, probe) => {
                let distance = probe.distance(self.origin + point, SLACK, least);
                let inside = distance > 0.0 && probe.winding(self.origin + point) > 0;
                if inside { distance } else { -distance }
            }
            Form::Ball { radius } => radius - (point - self.bounds.centre()).mag(),
        }
    }

    /// The least [`depth`](Self::depth) at which a bubble may lie.
    pub fn depth_needed(&self, radius: f64) -> f64 {
        (radius * ELBOW_ROOM * ELBOW_ROOM + self.gap) * SLACK
    }
}

//! The camera that a scene states, with what it leaves out chosen to frame the objects.

use super::error::{At, BuildError, Built};
use super::ranges::{FOV, NON_NEGATIVE, POSITIVE, REAL};
use crate::error::Result;
use crate::math::Bounds;
use crate::scene::{Camera, CameraSpec, Projection};
use ultraviolet::DVec3;

const DEFAULT_FOV: f64 = 30.0;
/// From the front, a little to the right and above.
const DEFAULT_SIDE: DVec3 = DVec3::new(0.5, 0.4, 0.8);
/// The share of the image's width or height that the subject's box fills.
const FILL: f64 = 0.88;

/// A scene's camera as it was stated, from which to get one for another size or view without
/// building the scene again.
#[derive(Clone, Copy, Debug)]
pub struct Framing {
    /// What was stated. Change it for another view.
    pub spec: CameraSpec,
    pub(super) subject: Bounds,
}

impl Framing {
    /// The camera for an image of this width and height.
    pub fn camera(&self, [width, height]: [u32; 2]) -> Result<Camera> {
        Ok(frame(&self.spec, self.subject, f64::from(width) / f64::from(height)).at("camera")?)
    }
}

/// Completes a camera so that `subject`, which is not empty, fills the image. `aspect` is the
/// image's width over its height.
pub fn frame(spec: &CameraSpec, subject: Bounds, aspect: f64) -> Built<Camera> {
    check(spec)?;
    let projection = spec.projection.unwrap_or(Projection::Perspective { fov: DEFAULT_FOV });
    let fov = match projection {
        Projection::Perspective { fov } => fov,
        Projection::Orthographic { .. } => DEFAULT_FOV,
    };
    let look_at = spec.look_at.unwrap_or(subject.centre());
    let side = spec.position.map_or(DEFAULT_SIDE, |position| position - look_at);
    if side.mag() == 0.0 {
        let help = "move `position`, or set `look_at` to another point";
        return Err(BuildError::new("the camera looks at its own position", help).at("position"));
    }
    let back = side.normalized();
    let up = up(spec, back)?;
    let position = spec.position.unwrap_or_else(|| {
        let right = up.cross(back).normalized();
        let slope = FILL * libm::tan(fov.to_radians() / 2.0);
        let distance_to_see = |corner: DVec3| {
            let across =
                (corner.dot(right).abs() / aspect).max(corner.dot(back.cross(right)).abs());
            corner.dot(back) + across / slope
        };
        let distances = corners(subject).map(|corner| distance_to_see(corner - look_at));
        look_at + back * distances.into_iter().fold(0.0, f64::max)
    });
    let focus_distance = spec.focus_distance.unwrap_or((look_at - position).mag());
    let CameraSpec { shift, aperture, .. } = *spec;
    Ok(Camera { position, look_at, up, projection, shift, aperture, focus_distance })
}

fn check(spec: &CameraSpec) -> Built<()> {
    for (key, vector) in [("position", spec.position), ("look_at", spec.look_at), ("up", spec.up)] {
        REAL.check_vector(key, vector.unwrap_or_default())?;
    }
    match spec.projection {
        Some(Projection::Perspective { fov }) => FOV.check("fov", [fov])?,
        Some(Projection::Orthographic { height }) => POSITIVE.check("orthographic", [height])?,
        None => {}
    }
    REAL.check("shift", spec.shift)?;
    NON_NEGATIVE.check("aperture", [spec.aperture])?;
    POSITIVE.check("focus_distance", spec.focus_distance)
}

/// A camera that looks straight up or down has -z at the top, unless it says otherwise.
fn up(spec: &CameraSpec, back: DVec3) -> Built<DVec3> {
    let is_usable = |up: DVec3| up.cross(back).mag() > 1e-6 * up.mag();
    match spec.up {
        Some(up) if is_usable(up) => Ok(up),
        Some(_) => {
            let help = "choose a direction across the view, or leave `up` out";
            Err(BuildError::new("`up` is zero or parallel to the line of sight", help).at("up"))
        }
        None if is_usable(DVec3::unit_y()) => Ok(DVec3::unit_y()),
        None => Ok(-DVec3::unit_z()),
    }
}

fn corners(bounds: Bounds) -> [DVec3; 8] {
    let ends = [bounds.min, bounds.max];
    std::array::from_fn(|bits| {
        DVec3::new(ends[bits & 1].x, ends[bits >> 1 & 1].y, ends[bits >> 2].z)
    })
}

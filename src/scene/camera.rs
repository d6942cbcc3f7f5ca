//! The camera that a scene states, with what it leaves out chosen to frame the objects.

use super::format::CameraEntry;
use super::model::{Camera, Projection};
use super::source::Place;
use crate::error::Result;
use crate::math::Bounds;
use ultraviolet::DVec3;

const DEFAULT_FOV: f64 = 30.0;
/// From the front, a little to the right and above.
const DEFAULT_SIDE: DVec3 = DVec3::new(0.5, 0.4, 0.8);
/// The share of the image's width or height that the subject's box fills.
const FILL: f64 = 0.88;

/// `subject` is not empty, and `aspect` is the image's width over its height.
pub fn camera(entry: &CameraEntry, place: Place, subject: Bounds, aspect: f64) -> Result<Camera> {
    place.not_both("fov", "orthographic")?;
    let fov = entry.fov.map_or(DEFAULT_FOV, f64::from);
    let look_at = entry.look_at.map_or(subject.centre(), DVec3::from);
    let side = entry.position.map_or(DEFAULT_SIDE, |position| DVec3::from(position) - look_at);
    if side.mag() == 0.0 {
        let cure = "move `position`, or set `look_at` to another point";
        return Err(place.key("position").error("the camera looks at its own position", cure));
    }
    let back = side.normalized();
    let up = up(entry, place, back)?;
    let position = entry.position.map(DVec3::from).unwrap_or_else(|| {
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
    Ok(Camera {
        position,
        look_at,
        up,
        projection: match entry.orthographic {
            Some(height) => Projection::Orthographic { height: height.0 },
            None => Projection::Perspective { fov },
        },
        aperture: entry.aperture.map_or(0.0, f64::from),
        focus_distance: entry.focus_distance.map_or((look_at - position).mag(), f64::from),
    })
}

/// A camera that looks straight up or down has -z at the top, unless it says otherwise.
fn up(entry: &CameraEntry, place: Place, back: DVec3) -> Result<DVec3> {
    let is_usable = |up: DVec3| up.cross(back).mag() > 1e-6 * up.mag();
    match entry.up.map(DVec3::from) {
        Some(up) if is_usable(up) => Ok(up),
        Some(_) => {
            let cure = "choose a direction across the view, or leave `up` out";
            Err(place.key("up").error("`up` is zero or parallel to the line of sight", cure))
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

//! A camera of which any part may be left out.

use crate::scene::{Camera, Projection};
use ultraviolet::DVec3;

/// A camera. What is left out is chosen so that the objects fill the image.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CameraSpec {
    /// The centre of the lens. Default: in front of the objects, to the right and above.
    pub position: Option<DVec3>,
    /// The point in the middle of the image. Default: the middle of the objects.
    pub look_at: Option<DVec3>,
    /// The direction that is up in the image. Default: +y, or -z when looking along y.
    pub up: Option<DVec3>,
    /// Default: perspective, with a vertical field of view of 30 degrees.
    pub projection: Option<Projection>,
    /// How far the view is moved right and up without turning, in heights of the image.
    pub shift: [f64; 2],
    /// The radius of the lens; 0 keeps everything sharp.
    pub aperture: f64,
    /// The distance to the plane that is in focus. Default: the distance to `look_at`.
    pub focus_distance: Option<f64>,
}

impl CameraSpec {
    /// A camera at `position` that faces `look_at`.
    pub fn new(position: impl Into<DVec3>, look_at: impl Into<DVec3>) -> Self {
        Self { position: Some(position.into()), look_at: Some(look_at.into()), ..Self::default() }
    }
}

impl From<Camera> for CameraSpec {
    fn from(camera: Camera) -> Self {
        Self {
            up: Some(camera.up),
            projection: Some(camera.projection),
            shift: camera.shift,
            aperture: camera.aperture,
            focus_distance: Some(camera.focus_distance),
            ..Self::new(camera.position, camera.look_at)
        }
    }
}

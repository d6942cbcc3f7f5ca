//! The user's own camera, in place of a scene's.

use crate::error::{Error, Result};
use crate::render::Options;
use crate::scene::Projection;
use ultraviolet::DVec3;

/// What is not given stays as the scene has it.
#[derive(Clone, Copy, Debug, Default)]
pub struct View {
    pub position: Option<[f64; 3]>,
    pub look_at: Option<[f64; 3]>,
    /// Vertical, in degrees.
    pub fov: Option<f64>,
    pub size: Option<[u32; 2]>,
}

impl View {
    pub(super) fn apply(self, options: Options) -> Result<Options> {
        let mut camera = options.camera;
        camera.position = self.position.map_or(camera.position, DVec3::from);
        camera.look_at = self.look_at.map_or(camera.look_at, DVec3::from);
        camera.projection =
            self.fov.map_or(camera.projection, |fov| Projection::Perspective { fov });
        let sight = camera.look_at - camera.position;
        if !sight.mag().is_normal() {
            return Err(Error::Invalid(
                "the camera looks at its own position: change --camera or --look-at".into(),
            ));
        }
        if sight.normalized().cross(camera.up).mag() < 1e-9 {
            // Any other axis will do for a view straight up or down.
            camera.up = if camera.up.z.abs() < 0.9 { -DVec3::unit_z() } else { DVec3::unit_y() };
        }
        Ok(Options { camera, size: self.size.unwrap_or(options.size), ..options })
    }

    /// The parts that were given, in words.
    pub(super) fn describe(self) -> impl Iterator<Item = String> {
        let point = |word: &str, [x, y, z]: [f64; 3]| format!("{word} {x},{y},{z}");
        let parts = [
            self.position.map(|position| point("from", position)),
            self.look_at.map(|look_at| point("toward", look_at)),
            self.fov.map(|fov| format!("fov {fov}")),
            self.size.map(|[width, height]| format!("{width}x{height}")),
        ];
        parts.into_iter().flatten()
    }
}

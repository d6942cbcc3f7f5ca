//! The frames of an animation, a turntable's camera in each, and the pilot render that they share.

use super::Session;
use crate::error::Result;
use crate::progress::Progress;
use crate::render::SharedPilot;
use crate::scene::Camera;
use std::ops::Range;
use ultraviolet::DVec3;

/// The most cameras around an orbit that its pilot render looks through.
const PILOT_VIEWS: u64 = 4;

/// A run of frames.
#[derive(Clone, Debug, PartialEq)]
pub struct Sequence {
    /// Their numbers.
    pub frames: Range<u32>,
    /// The degrees by which the camera turns about the y axis through its `look_at`, anticlockwise
    /// from above. The frame after the last would complete the turn, so 360 makes a loop.
    pub orbit: f64,
}

impl Sequence {
    /// The camera of a frame, given that of the first.
    pub fn camera(&self, first: Camera, frame: u32) -> Camera {
        let steps = f64::from(frame) - f64::from(self.frames.start);
        let degrees = self.orbit * steps / self.frames.len().max(1) as f64;
        if degrees == 0.0 {
            return first;
        }
        // `libm` gives the same bits on every machine of a cluster.
        let (sin, cos) = libm::sincos(degrees.to_radians());
        let turn = |v: DVec3| DVec3::new(v.x * cos + v.z * sin, v.y, v.z * cos - v.x * sin);
        let position = first.look_at + turn(first.position - first.look_at);
        Camera { position, up: turn(first.up), ..first }
    }
}

impl Session<'_> {
    /// Renders one pilot for a whole sequence, whose first camera is that of `self`. That spares
    /// each frame its own, and gives them all the same photons, which then do not flicker.
    pub fn pilot_for(
        &mut self,
        sequence: &Sequence,
        progress: &dyn Progress,
    ) -> Result<SharedPilot> {
        let (first, length) = (sequence.frames.start, sequence.frames.len() as u64);
        let views = if sequence.orbit == 0.0 { 1 } else { length.clamp(1, PILOT_VIEWS) };
        let frame = |view| first + (length * (2 * view + 1) / (2 * views)) as u32;
        let camera = |view| sequence.camera(self.options.camera, frame(view));
        self.renderer.learn(&(0..views).map(camera).collect::<Vec<_>>(), progress)
    }

    /// Follows a sequence's pilot, in place of one of its own or a photon map.
    pub fn use_pilot(&mut self, pilot: &SharedPilot) {
        self.renderer.follow(pilot);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Projection;

    #[test]
    fn a_quarter_of_an_orbit_takes_the_camera_from_z_to_x_about_its_target() {
        let first = Camera {
            position: DVec3::new(1.0, 3.0, 7.0),
            look_at: DVec3::new(1.0, 0.0, 2.0),
            up: -DVec3::unit_z(),
            projection: Projection::Perspective { fov: 30.0 },
            shift: [0.0; 2],
            aperture: 0.0,
            focus_distance: 1.0,
        };
        let sequence = Sequence { frames: 10..14, orbit: 360.0 };
        assert_eq!(sequence.camera(first, 10), first);
        let Camera { position, up, .. } = sequence.camera(first, 11);
        assert!((position - DVec3::new(6.0, 3.0, 2.0)).mag() < 1e-12);
        assert!((up + DVec3::unit_x()).mag() < 1e-12);
    }
}

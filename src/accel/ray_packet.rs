//! Eight rays as `ultraviolet` holds them.

use super::Ray;
use ultraviolet::{Vec3x8, f32x8};

/// Eight rays, one in each lane. The fields mean what those of a [`Ray`] do.
#[derive(Clone, Copy, Debug)]
pub struct RayPacket {
    /// Where distances count from.
    pub origin: Vec3x8,
    /// The step that a distance of 1 stands for.
    pub direction: Vec3x8,
    /// Hits lie beyond this distance.
    pub near: f32x8,
    /// Hits lie short of this distance.
    pub far: f32x8,
}

impl RayPacket {
    /// Rays with no end.
    pub fn new(origin: Vec3x8, direction: Vec3x8) -> Self {
        Self { origin, direction, near: f32x8::ZERO, far: f32x8::splat(f32::INFINITY) }
    }
}

impl From<RayPacket> for [Ray; 8] {
    fn from(RayPacket { origin: o, direction: d, near, far }: RayPacket) -> Self {
        bytemuck::cast(
            f32x8::transpose([o.x, o.y, o.z, near, d.x, d.y, d.z, far]).map(f32x8::to_array),
        )
    }
}

impl From<[Ray; 8]> for RayPacket {
    fn from(rays: [Ray; 8]) -> Self {
        let [x, y, z, near, dx, dy, dz, far] = f32x8::transpose(bytemuck::cast(rays));
        Self { origin: Vec3x8::new(x, y, z), direction: Vec3x8::new(dx, dy, dz), near, far }
    }
}

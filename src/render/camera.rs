//! The thin-lens camera: from a place in the image to a ray.

use crate::math::{Bounds, Frame, Vector, single};
use crate::photons::PixelFootprint;
use crate::sampling::{Dimension, Sampler, warp};
use crate::scene::{Camera, Projection};
use crate::simd::{Float, Lanes};
use crate::wavefront::RaySegment;
use crate::world::World;
use ultraviolet::DVec3;

/// The camera of one image.
pub struct ThinLens {
    position: [f32; 3],
    /// How far `position` has been brought forward from the camera's own.
    advance: f32,
    /// Rightward, downward and forward.
    axes: [[f32; 3]; 3],
    middle: [f32; 2],
    /// Where the optical axis meets the image, in pixels: the middle, unless the lens is shifted.
    principal_point: [f32; 2],
    /// From one pixel to the next, how far the origin moves and how much the slope changes.
    shift: f32,
    slope: f32,
    aperture: f32,
    focus_distance: f32,
    pub may_be_immersed: bool,
}

impl ThinLens {
    pub fn new(world: &World, camera: Camera, [width, height]: [u32; 2]) -> Self {
        let Camera { position, look_at, up, projection, shift: offset, aperture, focus_distance } =
            world.recentred(camera);
        let forward = (look_at - position).normalized();
        let right = forward.cross(up).normalized();
        let down = forward.cross(right);
        let (shift, slope) = match projection {
            Projection::Perspective { fov } => {
                (0.0, 2.0 * libm::tan(fov.to_radians() / 2.0) / f64::from(height))
            }
            Projection::Orthographic { height: view } => (view / f64::from(height), 0.0),
        };
        let middle = [width, height].map(|side| f64::from(side) / 2.0);
        let offset = offset.map(|heights| heights * f64::from(height));
        let reach = |axis: DVec3, side: usize| {
            axis.abs() * (shift * (middle[side] + offset[side].abs()) + aperture)
        };
        let reach = reach(right, 0) + reach(down, 1);
        let is_parallel = slope == 0.0 && aperture == 0.0;
        let stated = position;
        let position =
            if is_parallel { brought_near(world, position, forward, reach) } else { position };
        Self {
            position: single(position),
            advance: (position - stated).mag() as f32,
            axes: [right, down, forward].map(single),
            middle: middle.map(|pixels| pixels as f32),
            principal_point: [(middle[0] - offset[0]) as f32, (middle[1] + offset[1]) as f32],
            shift: shift as f32,
            slope: slope as f32,
            aperture: aperture as f32,
            focus_distance: focus_distance as f32,
            may_be_immersed: world
                .may_be_immersed(Bounds::of([position - reach, position + reach])),
        }
    }

    /// A ray through a random place in a pixel.
    #[inline(always)]
    pub fn sample<L: Lanes>(&self, [x, y]: [Float<L>; 2], sampler: &Sampler<L>) -> RaySegment<L> {
        let [across, down] = sampler.pair(0.into(), Dimension::Origin);
        let on_lens = if self.aperture > 0.0 {
            warp::disc(sampler.pair(0.into(), Dimension::Heading))
        } else {
            0.0.into()
        };
        self.through([x + across, y + down], on_lens * self.aperture)
    }

    /// The ray through a place in the image, from a place on the lens.
    #[inline(always)]
    pub fn through<L: Lanes>(&self, [x, y]: [Float<L>; 2], on_lens: Vector<L>) -> RaySegment<L> {
        let frame =
            Frame { x: self.axes[0].into(), y: self.axes[1].into(), z: self.axes[2].into() };
        let place = Vector::new(x - self.principal_point[0], y - self.principal_point[1], 0.0);
        let heading = place.mul_add(self.slope, on_lens * (-1.0 / self.focus_distance));
        let origin = frame.to_world(place.mul_add(self.shift, on_lens)) + self.position;
        RaySegment::new(origin, frame.to_world(Vector { z: 1.0.into(), ..heading }).normalized())
    }

    /// How far a point is from the camera, or from its plane if it is orthographic.
    #[inline(always)]
    pub fn distance_to<L: Lanes>(&self, point: Vector<L>) -> Float<L> {
        let offset = point - Vector::from(self.position);
        if self.slope > 0.0 {
            offset.length()
        } else {
            offset.dot(self.axes[2].into()) + self.advance
        }
    }

    /// Where a ray lands, from 0 to 1 across and down, on a distant picture that just covers the
    /// view.
    #[inline(always)]
    pub fn place_on_backplate<L: Lanes>(
        &self,
        ray: &RaySegment<L>,
        size: [u32; 2],
    ) -> [Float<L>; 2] {
        let [right, down, forward] = self.axes.map(Vector::<L>::from);
        let in_pixels = if self.slope > 0.0 {
            ray.direction / (ray.direction.dot(forward).max(1e-3) * self.slope)
        } else {
            (ray.origin - Vector::from(self.position)) * (1.0 / self.shift)
        };
        let [width, height] = size.map(|side| side as f32);
        let texel = 2.0 * (self.middle[0] / width).max(self.middle[1] / height);
        let axis = [0, 1].map(|side| (self.principal_point[side] - self.middle[side]) / texel);
        [
            in_pixels.dot(right).mul_add(1.0 / (texel * width), 0.5 + axis[0] / width),
            in_pixels.dot(down).mul_add(1.0 / (texel * height), 0.5 + axis[1] / height),
        ]
    }

    pub fn pixel_footprint(&self) -> PixelFootprint {
        PixelFootprint { camera: self.position, width: self.shift, spread: self.slope }
    }
}

/// A parallel view is the same from anywhere short of the first thing in it, and from very far away
/// `f32` cannot tell its rays apart. `reach` is half the size of the box around their origins.
fn brought_near(world: &World, position: DVec3, forward: DVec3, reach: DVec3) -> DVec3 {
    let entry = |Bounds { min, max }: Bounds| {
        let (a, b) = ((min - reach - position) / forward, (max + reach - position) / forward);
        let (enter, leave) = (a.min_by_component(b), a.max_by_component(b));
        let enter = enter.component_max().max(0.0);
        (enter <= leave.component_min()).then_some(enter)
    };
    let first = world.objects.iter().filter_map(|object| entry(object.bounds)).reduce(f64::min);
    position + forward * first.map_or(0.0, |first| (first - 4096.0 * reach.mag()).max(0.0))
}

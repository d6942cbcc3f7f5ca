//! From what the user aimed at to the first ray.

use super::Aim;
use crate::error::{Error, Result};
use crate::geometry::MAX_COORDINATE;
use crate::math::single;
use crate::render::ThinLens;
use crate::simd::One;
use crate::wavefront::RaySegment;
use crate::world::World;
use ultraviolet::DVec3;

pub fn first_ray(world: &World, aim: Aim) -> Result<RaySegment<One>> {
    let fault = match aim {
        Aim::Pixel { pixel: [x, y], size: [width, height], .. } if x >= width || y >= height => {
            format!("the pixel {x},{y} is outside the {width}x{height} image; both count from 0")
        }
        Aim::Pixel { camera, pixel, size } => {
            let middle = pixel.map(|place| (place as f32 + 0.5).into());
            return Ok(ThinLens::new(world, camera, size).through(middle, 0.0.into()));
        }
        Aim::Line { from, toward }
            if !from.iter().chain(&toward).all(|x| x.abs() <= MAX_COORDINATE) =>
        {
            format!("a coordinate must be a number from -{MAX_COORDINATE:e} to {MAX_COORDINATE:e}")
        }
        Aim::Line { from, toward } => {
            let direction = (DVec3::from(toward) - DVec3::from(from)).normalized();
            if direction.mag().is_finite() {
                let origin = single(DVec3::from(from) - world.origin);
                return Ok(RaySegment::new(origin.into(), single(direction).into()));
            }
            "the ray has no direction: aim it toward another point than its start".into()
        }
    };
    Err(Error::Invalid(fault))
}

//! Photon beams (Jarosz et al. 2011): how light that has come through a surface reaches into a
//! cloudy medium.
//!
//! Photons never collide. Each stretch of one through a cloudy medium is a beam, which a camera
//! path merges with at a collision. A beam is kept as one random point of its line, so the tree of
//! surface photons serves for beams too. It is blurred sideways only, along the surface through
//! which it came in, and is dimmed exactly from there. So the blur may be much wider than a mean
//! free path.

use super::PixelFootprint;
use super::tree::{Photon, PhotonTree};
use crate::math::Vector;
use crate::sampling::Dimension;
use crate::simd::{Float, Int, Lanes, Mask, One, Record, record};
use crate::wavefront::Path;
use crate::world::World;
use std::f32::consts::PI;

/// The surface at which a beam starts is taken to lean by at most this tangent.
const MOST_SHEAR: f32 = 2.0;
/// The radius of a merge is at most this share of the width of the medium.
const WIDEST: f32 = 1.0 / 32.0;

record! {
    pub struct PhotonBeam<L> {
        /// Its `power` is over the pdf of its point, whose `distance` is from the start and may lie
        /// past either end. A step's dot product with `normal` is how much further along the beam
        /// it leads.
        pub photon: Photon<L>,
        pub length: Float<L>,
        pub medium: Int<L>,
    }
}

pub const BEAM_WORDS: usize = <PhotonBeam<One> as Record<One>>::WORDS;
pub type BeamTree = PhotonTree<BEAM_WORDS>;

/// How wide the merges of one pass are.
#[derive(Clone, Copy)]
pub struct MergeRadius {
    pub pixel: PixelFootprint,
    /// The radius on a surface, in footprints.
    pub scale: f32,
}

/// The length over which the points of a medium's beams are spread.
#[inline(always)]
fn spread<L: Lanes>(world: &World, medium: Int<L>) -> Float<L> {
    (1.0 / world.media.extinction(medium).smallest()).min(world.volume(medium).width)
}

impl MergeRadius {
    /// The radius at a point of a medium. It is wider where the beams' points are spread more
    /// thinly.
    #[inline(always)]
    pub fn in_medium<L: Lanes>(&self, world: &World, point: Vector<L>, medium: Int<L>) -> Float<L> {
        let footprint = self.pixel.at(point);
        let radius =
            footprint * (spread(world, medium) / footprint + 1.0).sqrt().sqrt() * self.scale;
        radius.min(world.volume(medium).width * (WIDEST * self.scale.min(1.0)))
    }

    /// What a merge counts as for MIS: its disc, times the share of the beams that are found there.
    #[inline(always)]
    pub fn area_in_medium<L: Lanes>(
        &self,
        world: &World,
        point: Vector<L>,
        medium: Int<L>,
    ) -> Float<L> {
        let radius = self.in_medium(world, point, medium);
        radius.squared() * PI * radius / radius.mul_add(2.0, spread(world, medium) * 0.75)
    }
}

impl<L: Lanes> PhotonBeam<L> {
    /// The beam of a photon that is about to go some length, and the lanes in which its point lies
    /// near enough to be found. `photon` has the power and the weights.
    #[inline(always)]
    pub fn along<P>(
        world: &World,
        (path, length): (&Path<L, P>, Float<L>),
        photon: Photon<L>,
        radius: &MergeRadius,
    ) -> (Self, Mask<L>) {
        let (ray, medium) = (path.ray, path.media.winner);
        let (start, normal) = (ray.at(ray.near), surface_normal(world, path));
        let shear = normal / normal.dot(ray.direction) - ray.direction;
        let shear =
            shear.is_finite().select(shear * (MOST_SHEAR / shear.length()).min(1.0), 0.0.into());
        // The points reach past both ends, so that a ball anywhere on the beam has its full share.
        let margin = shear.length() + 1.2;
        let before = radius.in_medium(world, start, medium) * margin;
        let beyond = radius.in_medium(world, ray.at(ray.near + length), medium) * margin;

        // The pdf is flat about the start, and then falls off as the light does.
        let spread = spread(world, medium);
        let total = before.mul_add(2.0, spread);
        let number = path.sampler.branch(ray.after.bits()).number(path.bounces, Dimension::Flight);
        let falloff = ((1.0 - number) * total / spread).min(1.0);
        let distance = falloff
            .lt(1.0)
            .select(falloff.ln().mul_add(-spread, before), number.mul_add(total, -before));
        let photon = Photon {
            point: ray.direction.mul_add(distance, start),
            normal: ray.direction + shear,
            distance,
            power: photon.power * (total / falloff),
            ..photon
        };
        (Self { photon, length, medium }, distance.lt(length + beyond))
    }

    /// How far along the beam a point is.
    #[inline(always)]
    pub fn depth_of(&self, point: Vector<L>) -> Float<L> {
        (point - self.photon.point).dot_add(self.photon.normal, self.photon.distance)
    }
}

/// A normal, of any length, of the surface that a path has just left or passed.
#[inline(always)]
fn surface_normal<L: Lanes, P>(world: &World, path: &Path<L, P>) -> Vector<L> {
    let (primitives, primitive) = (&world.primitives, path.ray.after.primitive());
    let mut normal = path.ray.direction;
    if !primitives.spheres.is_empty() {
        normal = path.ray.at(path.ray.near) - primitives.sphere(primitive).centre;
    }
    if !primitives.triangles.is_empty() {
        normal = primitives
            .is_triangle(primitive)
            .select(primitives.triangle(primitive).normal(), normal);
    }
    normal
}

//! Photons where they first land after a focusing surface, gathered within one radius.

use super::tracer::PhotonState;
use crate::film::SampleBuffer;
use crate::math::Vector;
use crate::optics::FresnelBlend;
use crate::simd::{Int, Lanes, MAX_WIDTH, Queue, kernel, record};
use crate::wavefront::Wave;
use crate::world::Shading;
use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use ultraviolet::Vec3;

/// Photons on a surface that is turned further than this cosine are on another face.
const SAME_FACE: f32 = 0.7;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Photon {
    point: [f32; 3],
    /// The true normal, on the side that was lit.
    normal: [f32; 3],
    /// With the surface's response to its angle folded in.
    power: [f32; 3],
}

record! {
    /// A camera path on an opaque surface with a diffuse lobe.
    pub struct GatherPoint<L> {
        pub point: Vector<L>,
        /// The true normal, on the path's side.
        pub normal: Vector<L>,
        /// The path's weight times the lobe's albedo.
        pub weight: Vector<L>,
        pub slot: Int<L>,
    }
}

/// A hashed grid whose cells are two radii wide, so that a search looks in eight.
pub struct Caustics {
    pub radius: f32,
    /// Bucket by bucket, and within each in the order of their numbers.
    pub photons: Vec<Photon>,
    /// Where each bucket starts, and then where the last ends.
    starts: Vec<u32>,
    /// No photon is within the radius of a point outside these corners.
    reach: [Vec3; 2],
}

/// Ends the photons that have met a diffuse lobe, and keeps those that were focused.
pub fn land<L: Lanes>(wave: &mut Wave<L, PhotonState<L>>, landed: &mut Vec<(u32, Photon)>) {
    let world = wave.world;
    for shading in [Shading::Diffuse, Shading::Glossy] {
        let list = &mut wave.shaded[shading as usize];
        kernel!(L, {
            for at in list.groups::<L>() {
                let (live, interaction) = wave.interactions.get(list, at);
                let (path, side) = (interaction.path, interaction.geometry(world));
                let cos = side.view.dot(side.shading);
                let mut eval = (cos / side.view.dot(side.geometric)).clamp(0.0, 4.0);
                if shading == Shading::Glossy {
                    eval = eval * FresnelBlend::diffuse_shape(cos);
                }
                let power: Vector<L> = path.throughput * (path.payload.power * eval);
                for lane in (live & path.payload.history.is_caustic()).lanes() {
                    let (point, normal) =
                        (interaction.at.point.lane(lane), side.geometric.lane(lane));
                    landed.push((
                        path.payload.number.to_array()[lane],
                        Photon { point, normal, power: power.lane(lane) },
                    ));
                }
            }
        });
        list.clear();
    }
}

/// The low bits are the cell's parities, so the eight cells of a search never share a bucket.
fn bucket([x, y, z]: [i64; 3], buckets: usize) -> usize {
    let mixed = (x >> 1).wrapping_mul(73_856_093)
        ^ (y >> 1).wrapping_mul(19_349_663)
        ^ (z >> 1).wrapping_mul(83_492_791);
    (mixed << 3 | (z & 1) << 2 | (y & 1) << 1 | x & 1) as usize & (buckets - 1)
}

fn cell(point: Vec3, radius: f32) -> [i64; 3] {
    // The offset makes the cast round down, and keeps a floor at zero off the cells' boundary.
    <[f32; 3]>::from(point).map(|x| (f64::from(x) * f64::from(0.5 / radius) + 1e12 + 0.5) as i64)
}

impl Caustics {
    /// Each photon comes with a number of its own.
    pub fn new(landed: Vec<(u32, Photon)>, radius: f32) -> Self {
        let buckets = landed.len().next_power_of_two().max(8);
        let key = |(place, (number, photon)): (usize, &(u32, Photon))| {
            (
                (bucket(cell(photon.point.into(), radius), buckets) as u64) << 32
                    | u64::from(*number),
                place as u32,
            )
        };
        let mut keys: Vec<(u64, u32)> = landed.par_iter().enumerate().map(key).collect();
        keys.par_sort_unstable_by_key(|key| key.0);
        let mut starts = Vec::with_capacity(buckets + 1);
        for (place, (key, _)) in (0..).zip(&keys) {
            starts.resize((key >> 32) as usize + 1, place);
        }
        starts.resize(buckets + 1, keys.len() as u32);
        let photons: Vec<Photon> =
            keys.par_iter().map(|&(_, place)| landed[place as usize].1).collect();
        let points = photons.iter().map(|photon| Vec3::from(photon.point));
        let reach = points.fold(
            [Vec3::broadcast(f32::MAX), Vec3::broadcast(f32::MIN)],
            |[least, greatest], point| {
                [least.min_by_component(point), greatest.max_by_component(point)]
            },
        );
        let margin = Vec3::broadcast(radius);
        Self { radius, photons, starts, reach: [reach[0] - margin, reach[1] + margin] }
    }

    /// Adds the caustics to each camera path that has landed.
    pub fn gather<L: Lanes>(&self, points: &Queue<L, GatherPoint<L>>, samples: &mut SampleBuffer) {
        kernel!(L, {
            for at in points.groups() {
                let (live, landing) = points.get(at);
                let [least, greatest] = self.reach.map(<[f32; 3]>::from);
                let near = live
                    & (landing.point - least).smallest().ge(0.0)
                    & (landing.point - greatest).largest().le(0.0);
                let mut irradiance = [[0.0; MAX_WIDTH]; 3];
                for lane in near.lanes() {
                    let found = self.irradiance(
                        landing.point.lane(lane).into(),
                        landing.normal.lane(lane).into(),
                    );
                    [irradiance[0][lane], irradiance[1][lane], irradiance[2][lane]] = found.into();
                }
                let light =
                    Vector::from_arrays(&irradiance) * landing.weight * std::f32::consts::FRAC_1_PI;
                samples.add(near, landing.slot, light);
            }
        });
    }

    /// With Epanechnikov's kernel.
    #[inline(always)]
    fn irradiance(&self, point: Vec3, normal: Vec3) -> Vec3 {
        let [x, y, z] = cell(point - Vec3::broadcast(self.radius), self.radius);
        let (inverse_square, mut sum) = (1.0 / (self.radius * self.radius), Vec3::zero());
        for corner in 0..8 {
            let bucket = bucket(
                [x + (corner & 1), y + (corner >> 1 & 1), z + (corner >> 2)],
                self.starts.len() - 1,
            );
            for photon in
                &self.photons[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
            {
                let weight = 1.0 - (Vec3::from(photon.point) - point).mag_sq() * inverse_square;
                let counts = (weight > 0.0) & (normal.dot(photon.normal.into()) > SAME_FACE);
                sum +=
                    Vec3::from(photon.power) * std::hint::select_unpredictable(counts, weight, 0.0);
            }
        }
        sum * (inverse_square * std::f32::consts::FRAC_2_PI)
    }
}

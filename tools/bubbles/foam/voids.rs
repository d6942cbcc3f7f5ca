//! Growing a bubble in a void, by gradient ascent on a soft minimum of the distances to the bubbles
//! and walls around it.

use super::super::cloud::reaches;
use super::super::host::HostSurface;
use crate::geometry::Sphere;
use crate::math::{Bounds, double, single};
use arrayvec::ArrayVec;
use ultraviolet::{DVec3, Vec3};
use wide::f32x4;

/// The radius that stays empty around a cell of foam, in its own radii.
const FILM: f32 = 1.004;
/// The length of each step of the ascent, as a share of the allowed drift. They sum to under 1.
const STEPS: [f32; 6] = [0.32, 0.25, 0.17, 0.11, 0.07, 0.04];
/// The most walls that one bubble is fitted to: three, in a corner.
const WALLS: usize = 3;
/// Beyond any coordinate, with a square that is still finite.
const FAR: f32 = 1e18;

/// Spheres in rows of x, y, z and radius, four at a time. Spare lanes are far away.
#[derive(Default)]
struct Rows {
    rows: Vec<[f32x4; 4]>,
    count: usize,
}

impl Rows {
    fn clear(&mut self) {
        self.rows.clear();
        self.count = 0;
    }

    fn push(&mut self, sphere: [f32; 4]) {
        if self.count.is_multiple_of(4) {
            self.rows.push([f32x4::splat(FAR), f32x4::ZERO, f32x4::ZERO, f32x4::ZERO]);
        }
        for (row, value) in self.rows[self.count / 4].iter_mut().zip(sphere) {
            row.as_mut_array()[self.count % 4] = value;
        }
        self.count += 1;
    }

    /// For each four spheres: the offsets from their centres to a point, the squared lengths of
    /// those, and their radii.
    #[inline]
    fn offsets(&self, point: Vec3) -> impl Iterator<Item = ([f32x4; 3], f32x4, f32x4)> {
        let point = [point.x, point.y, point.z].map(f32x4::splat);
        self.rows.iter().map(move |&[x, y, z, radius]| {
            let [x, y, z] = [point[0] - x, point[1] - y, point[2] - z];
            ([x, y, z], x * x + y * y + z * z, radius)
        })
    }

    /// The distance to the nearest sphere's surface.
    fn clearance(&self, point: Vec3) -> f32 {
        let distances = self.offsets(point).map(|(_, squared, radius)| squared.sqrt() - radius);
        let least = distances.fold(f32x4::splat(f32::MAX), f32x4::fast_min);
        least.to_array().into_iter().fold(f32::MAX, f32::min)
    }

    /// The sum of a push away from each sphere that is nearer than `wanted`, as long as the
    /// shortfall.
    fn repulsion(&self, point: Vec3, wanted: f32) -> Vec3 {
        let mut sum = [f32x4::ZERO; 3];
        for ([x, y, z], squared, radius) in self.offsets(point) {
            let weight = ((radius + wanted) / squared.sqrt() - 1.0).fast_max(f32x4::ZERO);
            sum = [sum[0] + x * weight, sum[1] + y * weight, sum[2] + z * weight];
        }
        sum.map(|lanes| lanes.to_array().into_iter().sum::<f32>()).into()
    }
}

/// The bubbles around one block of a cell, each with its film.
pub struct Neighbours {
    all: Rows,
    /// Those that one seed can reach.
    near: Rows,
    gap: f32,
}

impl Neighbours {
    pub fn new(gap: f32) -> Self {
        Self { all: Rows::default(), near: Rows::default(), gap }
    }

    pub fn gather(&mut self, spheres: &[Sphere], region: Bounds) {
        self.all.clear();
        spheres.iter().filter(reaches(region)).for_each(|sphere| self.push(sphere));
    }

    pub fn push(&mut self, &Sphere { centre: [x, y, z], radius }: &Sphere) {
        self.all.push([x, y, z, radius * FILM + self.gap]);
    }

    /// Whether there is so much room around a point.
    pub fn has_room(&self, point: DVec3, room: f64) -> bool {
        let offsets = self.all.offsets(single(point).into());
        let room = f32x4::splat(room as f32);
        let is_near =
            offsets.map(|(_, squared, radius)| squared.simd_lt((radius + room) * (radius + room)));
        !is_near.fold(f32x4::ZERO, |any, lanes| any | lanes).any()
    }

    /// The centre and radius of a bubble within `drift` of the seed of `walls`, if the void there
    /// takes one of the `least` radius.
    pub fn grow(
        &mut self,
        mut walls: Walls,
        [least, most]: [f64; 2],
        drift: f64,
    ) -> Option<(DVec3, f64)> {
        let (seed, film) = (Vec3::from(single(walls.seed)), f64::from(FILM));
        let [least, most] = [least, most].map(|radius| (radius * film) as f32);
        self.choose_near(seed, most + drift as f32);
        loop {
            let (centre, room) = self.climb(seed, &walls, [least, most], drift as f32)?;
            let (centre, room) = (double(centre.into()), f64::from(room));
            let (known, clear) = (walls.planes.len(), walls.measure(centre, room));
            if walls.planes.len() == known {
                return (clear >= f64::from(least)).then_some((centre, clear / film));
            }
        }
    }

    fn choose_near(&mut self, seed: Vec3, reach: f32) {
        self.near.clear();
        for (row, (_, squared, radius)) in self.all.rows.iter().zip(self.all.offsets(seed)) {
            let mut lanes = squared.simd_lt((radius + reach) * (radius + reach)).to_bitmask();
            while lanes != 0 {
                self.near
                    .push(row.map(|values| values.as_array()[lanes.trailing_zeros() as usize]));
                lanes &= lanes - 1;
            }
        }
    }

    /// The point of the ascent with the most room, and that room, up to `most`. `None` if it is
    /// under `least`.
    fn climb(
        &self,
        mut point: Vec3,
        walls: &Walls,
        [least, most]: [f32; 2],
        drift: f32,
    ) -> Option<(Vec3, f32)> {
        let room_at =
            |point| walls.heights(point).fold(self.near.clearance(point), |a, b| a.min(b.1));
        let mut room = room_at(point);
        let (mut best, mut left) = ((point, room), drift);
        for step in STEPS.map(|share| share * drift) {
            if room >= most || room + left < least {
                break;
            }
            let wanted = room + 1.5 * step;
            let off_walls =
                walls.heights(point).map(|(up, height)| up * (wanted - height).max(0.0));
            let push = off_walls.fold(self.near.repulsion(point, wanted), |sum, push| sum + push);
            // The step shrinks as the room nears `most`, so that the bubble stays against its
            // neighbours and leaves no thin void behind it.
            point += push * (step.min(1.2 * (most - room)) / push.mag().max(f32::MIN_POSITIVE));
            (room, left) = (room_at(point), left - step);
            best = if room > best.1 { (point, room) } else { best };
        }
        (best.1 >= least).then_some((best.0, best.1.min(most)))
    }
}

/// The host's surface near a seed, as the planes that have been found so far.
pub struct Walls<'a> {
    host: &'a HostSurface<'a>,
    seed: DVec3,
    /// The seed's distance from the surface, or infinity if that is out of reach.
    depth: f64,
    /// A point and the inward normal of each.
    planes: ArrayVec<[Vec3; 2], WALLS>,
}

impl<'a> Walls<'a> {
    /// For a seed in the host, given the nearest point of the surface if that is in reach.
    pub fn new(host: &'a HostSurface, seed: DVec3, nearest: Option<DVec3>) -> Self {
        let depth = nearest.map_or(f64::INFINITY, |wall| (seed - wall).mag());
        let mut walls = Self { host, seed, depth, planes: ArrayVec::new() };
        nearest.into_iter().for_each(|wall| walls.add(wall, seed));
        walls
    }

    fn add(&mut self, wall: DVec3, inside: DVec3) {
        let normal = (inside - wall).normalized();
        let plane = [wall + normal * self.host.gap, normal].map(|vector| single(vector).into());
        let _ = self.planes.try_push(plane);
    }

    /// The normal of each plane, and the point's height above it.
    fn heights(&self, point: Vec3) -> impl Iterator<Item = (Vec3, f32)> {
        self.planes.iter().map(move |&[on, normal]| (normal, (point - on).dot(normal)))
    }

    /// How much of the `room` around a point the true surface leaves. If that is much less, the
    /// wall to blame is added.
    fn measure(&mut self, point: DVec3, room: f64) -> f64 {
        if self.planes.is_empty() {
            return room;
        }
        let wall = self.host.nearest(point, room + self.host.gap);
        let distance = wall.map_or(room + self.host.gap, |wall| (point - wall).mag());
        // Two balls that the surface does not enter, and that overlap, are on one side of it.
        if (point - self.seed).mag() >= self.depth + distance && !self.host.contains(point) {
            return 0.0;
        }
        if let Some(wall) = wall.filter(|_| self.host.gap < distance && distance < 0.9 * room) {
            self.add(wall, point);
        }
        distance - self.host.gap
    }
}

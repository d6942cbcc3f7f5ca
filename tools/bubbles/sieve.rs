//! Finds the darts of one cell that land clear.
//!
//! It is the darts that are sorted into bins, not the bubbles around them. There are few enough
//! to stay in cache, and a bubble of any size only has to strike out the darts that it covers.

use super::wall::ELBOW_ROOM;
use crate::geometry::Sphere;
use crate::math::{Bounds, double};
use ultraviolet::Vec3;
use wide::f32x4;

pub struct Sieve {
    /// In order of bin. A dart that is out has a NaN radius, and so touches nothing.
    darts: Vec<Sphere>,
    /// Where in `darts` each bin starts, and where the darts are in the order thrown.
    starts: Vec<u32>,
    places: Vec<u32>,
    bins: Bins,
    middle: Vec3,
    half_size: Vec3,
    /// Added to a sphere's own room, this is how far off a dart that touches it can be.
    reach: f32,
    gap: f32,
}

struct Bins {
    corner: Vec3,
    a_length: f32,
    along: usize,
}

impl Bins {
    fn of(&self, point: Vec3) -> [usize; 3] {
        let steps: [f32; 3] = ((point - self.corner) * self.a_length).into();
        steps.map(|steps| (steps as u32 as usize).min(self.along - 1))
    }

    fn slot(&self, [x, y, z]: [usize; 3]) -> usize {
        (z * self.along + y) * self.along + x
    }
}

/// Whether two spheres come nearer than they may.
pub fn touch(a: &Sphere, b: &Sphere, gap: f32) -> bool {
    let apart = (a.radius + b.radius) * ELBOW_ROOM as f32 + gap;
    (Vec3::from(a.centre) - Vec3::from(b.centre)).mag_sq() < apart * apart
}

impl Sieve {
    pub fn new(thrown: &[Sphere], gap: f32) -> Self {
        let extent = |pick: fn(&Vec3, Vec3) -> Vec3| {
            let centres = thrown.iter().map(|dart| Vec3::from(dart.centre));
            centres.reduce(|a, b| pick(&a, b)).unwrap_or_default()
        };
        let (low, high) =
            (extent(|a, b| a.min_by_component(b)), extent(|a, b| a.max_by_component(b)));
        let largest = thrown.iter().map(|dart| dart.radius).fold(0.0, f32::max);
        let width = (high - low).component_max().max(gap);
        // A bin about as wide as a dart's reach to both sides keeps a search to four short rows.
        let along = (width / (4.0 * largest)).min(libm::cbrtf(thrown.len() as f32)) as usize;
        let along = along.max(1);
        let bins = Bins { corner: low, a_length: along as f32 / width, along };

        let mut places: Vec<u32> =
            thrown.iter().map(|dart| bins.slot(bins.of(dart.centre.into())) as u32).collect();
        let mut starts = vec![0; along * along * along + 1];
        places.iter().for_each(|&bin| starts[bin as usize] += 1);
        (1..starts.len()).for_each(|bin| starts[bin] += starts[bin - 1]);
        let mut darts = thrown.to_vec();
        for (place, dart) in places.iter_mut().zip(thrown) {
            starts[*place as usize] -= 1;
            *place = starts[*place as usize];
            darts[*place as usize] = *dart;
        }
        let (middle, half_size) = ((low + high) / 2.0, (high - low) / 2.0);
        // The second gap covers rounding.
        let reach = largest * ELBOW_ROOM as f32 + 2.0 * gap;
        Self { darts, starts, places, bins, middle, half_size, reach, gap }
    }

    /// Everything that the darts take up.
    pub fn bounds(&self) -> Bounds {
        let corners = [self.middle - self.half_size, self.middle + self.half_size];
        Bounds::of(corners.map(|corner| double(corner.into()))).grown(self.reach.into())
    }

    /// Strikes out the darts that touch any of these.
    pub fn avoid(&mut self, spheres: &[Sphere]) {
        // Nearly all are too far away, and this test is the generator's hottest loop.
        let lanes = |v: Vec3, fourth: f32| f32x4::from([v.x, v.y, v.z, fourth]);
        let middle = lanes(self.middle, 0.0);
        let limit = lanes(self.half_size, f32::INFINITY) + self.reach;
        for sphere in spheres {
            let offset = (bytemuck::cast::<Sphere, f32x4>(*sphere) - middle).abs();
            if offset.simd_lt(limit + sphere.radius * ELBOW_ROOM as f32).all() {
                self.strike(sphere);
            }
        }
    }

    /// The darts that are left, of which each has struck out those thrown after it.
    pub fn survivors(mut self) -> Vec<Sphere> {
        let mut landed = Vec::with_capacity(self.darts.len());
        for place in std::mem::take(&mut self.places) {
            let dart = self.darts[place as usize];
            if !dart.radius.is_nan() {
                self.strike(&dart);
                landed.push(dart);
            }
        }
        landed
    }

    fn strike(&mut self, sphere: &Sphere) {
        let (centre, reach) = (
            Vec3::from(sphere.centre),
            Vec3::broadcast(sphere.radius * ELBOW_ROOM as f32 + self.reach),
        );
        let (low, high) = (self.bins.of(centre - reach), self.bins.of(centre + reach));
        for z in low[2]..high[2] + 1 {
            for y in low[1]..high[1] + 1 {
                let start = |x: usize| self.starts[self.bins.slot([x, y, z])] as usize;
                for dart in &mut self.darts[start(low[0])..start(high[0] + 1)] {
                    dart.radius =
                        if touch(dart, sphere, self.gap) { f32::NAN } else { dart.radius };
                }
            }
        }
    }
}

//! Rejecting the candidates of one cell that touch a bubble or an earlier candidate.
//!
//! The candidates are binned, and not the bubbles around them: there are few enough to stay in
//! cache, and a bubble of any size only has to visit the bins that it covers.

use super::cloud::reaches;
use super::host::CLEARANCE;
use crate::geometry::Sphere;
use crate::math::{Bounds, double};
use ultraviolet::Vec3;

pub struct RejectionGrid {
    /// In order of bin. A rejected candidate has a NaN radius, and so touches nothing.
    candidates: Vec<Sphere>,
    /// Where in `candidates` each bin starts.
    starts: Vec<u32>,
    /// The index in `candidates` of each one, in the order generated.
    places: Vec<u32>,
    bins: Bins,
    middle: Vec3,
    half_size: Vec3,
    /// Added to a sphere's own room, this is how far off a candidate that touches it can be.
    reach: f32,
    gap: f32,
}

struct Bins {
    corner: Vec3,
    per_length: f32,
    along: usize,
}

impl Bins {
    fn of(&self, point: Vec3) -> [usize; 3] {
        let steps: [f32; 3] = ((point - self.corner) * self.per_length).into();
        steps.map(|steps| (steps as u32 as usize).min(self.along - 1))
    }

    fn slot(&self, [x, y, z]: [usize; 3]) -> usize {
        (z * self.along + y) * self.along + x
    }
}

/// Whether two spheres come nearer than they may.
pub fn touch(a: &Sphere, b: &Sphere, gap: f32) -> bool {
    let apart = (a.radius + b.radius) * CLEARANCE as f32 + gap;
    (Vec3::from(a.centre) - Vec3::from(b.centre)).mag_sq() < apart * apart
}

impl RejectionGrid {
    pub fn new(generated: &[Sphere], gap: f32) -> Self {
        let extent = |pick: fn(&Vec3, Vec3) -> Vec3| {
            let centres = generated.iter().map(|candidate| Vec3::from(candidate.centre));
            centres.reduce(|a, b| pick(&a, b)).unwrap_or_default()
        };
        let (low, high) =
            (extent(|a, b| a.min_by_component(b)), extent(|a, b| a.max_by_component(b)));
        let largest = generated.iter().map(|candidate| candidate.radius).fold(0.0, f32::max);
        let width = (high - low).component_max().max(gap);
        // Bins about two of the largest diameters wide keep a search to four short rows.
        let along = (width / (4.0 * largest)).min(libm::cbrtf(generated.len() as f32)) as usize;
        let along = along.max(1);
        let bins = Bins { corner: low, per_length: along as f32 / width, along };

        let mut places: Vec<u32> = generated
            .iter()
            .map(|candidate| bins.slot(bins.of(candidate.centre.into())) as u32)
            .collect();
        let mut starts = vec![0; along * along * along + 1];
        places.iter().for_each(|&bin| starts[bin as usize] += 1);
        (1..starts.len()).for_each(|bin| starts[bin] += starts[bin - 1]);
        let mut candidates = generated.to_vec();
        for (place, candidate) in places.iter_mut().zip(generated) {
            starts[*place as usize] -= 1;
            *place = starts[*place as usize];
            candidates[*place as usize] = *candidate;
        }
        let (middle, half_size) = ((low + high) / 2.0, (high - low) / 2.0);
        // The second gap covers rounding.
        let reach = largest * CLEARANCE as f32 + 2.0 * gap;
        Self { candidates, starts, places, bins, middle, half_size, reach, gap }
    }

    /// Everything that the candidates take up.
    pub fn bounds(&self) -> Bounds {
        let corners = [self.middle - self.half_size, self.middle + self.half_size];
        Bounds::of(corners.map(|corner| double(corner.into()))).grown(self.reach.into())
    }

    /// Rejects the candidates that touch any of these.
    pub fn reject_touching<'a>(&mut self, spheres: impl Iterator<Item = &'a [Sphere]>) {
        // Nearly all are too far away, and this test is the generator's hottest loop.
        let reaches = reaches(self.bounds());
        spheres.flatten().filter(reaches).for_each(|sphere| self.reject_near(sphere));
    }

    /// The candidates that are left, after each has rejected the later ones that it touches.
    pub fn survivors(mut self) -> Vec<Sphere> {
        let mut accepted = Vec::with_capacity(self.candidates.len());
        for place in std::mem::take(&mut self.places) {
            let candidate = self.candidates[place as usize];
            if !candidate.radius.is_nan() {
                self.reject_near(&candidate);
                accepted.push(candidate);
            }
        }
        accepted
    }

    fn reject_near(&mut self, sphere: &Sphere) {
        let (centre, reach) = (
            Vec3::from(sphere.centre),
            Vec3::broadcast(sphere.radius * CLEARANCE as f32 + self.reach),
        );
        let (low, high) = (self.bins.of(centre - reach), self.bins.of(centre + reach));
        for z in low[2]..high[2] + 1 {
            for y in low[1]..high[1] + 1 {
                let start = |x: usize| self.starts[self.bins.slot([x, y, z])] as usize;
                for candidate in &mut self.candidates[start(low[0])..start(high[0] + 1)] {
                    candidate.radius = if touch(candidate, sphere, self.gap) {
                        f32::NAN
                    } else {
                        candidate.radius
                    };
                }
            }
        }
    }
}

//! Dart throwing on a surface, largest dart first, so that the sizes are exactly those asked for.

use super::super::amount::Attempt;
use super::super::check_room;
use super::super::random::StreamKey;
use super::super::sizes::Sizes;
use super::hash::SphereHash;
use super::sites::{Site, Sites};
use crate::error::Result;
use crate::geometry::Sphere;
use crate::math::single;
use crate::progress::Progress;
use rayon::prelude::*;
use std::f64::consts::PI;
use ultraviolet::DVec3;

/// The most darts tried in parallel. They are accepted in order, so the threads do not matter.
const BATCH: usize = 4096;
/// Once a dart has collided with placed spheres this often, no smaller ones start until it is
/// placed, since they could take the last room for it.
const PATIENCE: u32 = 10;
/// A surface is full once one dart has collided this often, or failed this often for any reason.
const MOST_COLLISIONS: u32 = 1000;
const MOST_MISSES: u32 = 20_000;
/// More of the area than this is never covered.
const JAMMED: f64 = 0.7;

pub struct Cover<'a> {
    pub sites: &'a Sites<'a>,
    /// About how much of their area can be used.
    pub area: f64,
    /// The median radius is between these, at random.
    pub radius: [f64; 2],
    pub sizes: Sizes,
    pub gap: f64,
    pub key: StreamKey,
    pub task: &'static str,
}

struct Dart {
    key: StreamKey,
    radius: f64,
    misses: u32,
    collisions: u32,
}

impl Cover<'_> {
    /// The median radius at which `count` spheres cover a `share` of the area.
    pub fn radius_to_cover(share: f64, area: f64, count: usize, sizes: Sizes) -> f64 {
        (share * area / (count as f64 * PI * sizes.moment(2.0))).sqrt()
    }

    /// The mean of a power of the radius.
    pub fn moment(&self, power: i32) -> f64 {
        let [a, b] = self.radius;
        let terms = (0..=power).map(|k| libm::pow(a, k.into()) * libm::pow(b, (power - k).into()));
        terms.sum::<f64>() / f64::from(power + 1) * self.sizes.moment(power.into())
    }

    /// `seat` gives the centre of a sphere of some radius at a site, if one may be there.
    pub fn place(
        &self,
        count: usize,
        seat: impl Fn(Site, f64) -> Option<DVec3> + Sync,
        progress: &dyn Progress,
    ) -> Result<Attempt<Vec<Sphere>>> {
        let footprints = count as f64 * PI * self.moment(2);
        if count > BATCH && footprints > JAMMED * self.sites.area() {
            return Ok(Attempt::Full((JAMMED * self.area / footprints).max(1.0 / count as f64)));
        }
        check_room(count)?;
        let mut hash = SphereHash::new(count, self.moment(1), self.area, self.gap);
        let mut waiting = (0..count).map(|number| self.dart(number, count));
        let mut darts = Vec::new();
        while hash.spheres.len() < count {
            progress.go_on()?;
            // The first batches are small, as the largest darts differ most from one another.
            let batch = (hash.spheres.len() / 8 + 16).min(BATCH);
            if darts.iter().all(|dart: &Dart| dart.collisions < PATIENCE) {
                darts.extend(waiting.by_ref().take(batch - darts.len()));
            }
            let throw = |dart: &Dart| {
                let mut random = dart.key.part(dart.misses as usize).stream();
                seat(self.sites.sample(&mut random), dart.radius)
            };
            let centres: Vec<_> = darts.par_iter().with_min_len(64).map(throw).collect();
            let mut centres = centres.into_iter();
            darts.retain_mut(|dart| {
                dart.misses += 1;
                let Some(centre) = centres.next().flatten() else { return true };
                dart.collisions += 1;
                !hash.add(Sphere { centre: single(centre), radius: dart.radius as f32 })
            });
            if darts.iter().any(|it| it.collisions > MOST_COLLISIONS || it.misses > MOST_MISSES) {
                let covered = hash.spheres.iter().map(|it| PI * f64::from(it.radius * it.radius));
                return Ok(Attempt::Full(covered.sum::<f64>() / footprints));
            }
            progress.report(self.task, hash.spheres.len() as u64, count as u64);
        }
        Ok(Attempt::Placed(hash.spheres))
    }

    fn dart(&self, number: usize, count: usize) -> Dart {
        let key = self.key.part(number);
        let [a, b] = self.radius;
        let size = self.sizes.at((number as f64 + 0.5) / count as f64);
        Dart { key, radius: (a + (b - a) * key.first_unit()) * size, misses: 0, collisions: 0 }
    }
}

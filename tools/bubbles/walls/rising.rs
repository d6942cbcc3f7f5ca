//! Trains of bubbles that rise from nucleation sites.
//!
//! A train has a column of the drink to itself, from its site up to whatever is above. A bubble is
//! born there whenever one ends, so there are as many at any time, and none ever touches anything.

use super::super::amount::{Amount, Attempt};
use super::super::grid::Grid;
use super::super::random::StreamKey;
use super::super::sizes::Sizes;
use super::super::{Recipe, ball_volume, check_room};
use super::hash::SphereHash;
use super::space::FreeSpace;
use super::train::{PROBE, Train, capacity, column_radius, cube};
use crate::error::Result;
use crate::geometry::Sphere;
use crate::progress::Progress;
use rayon::prelude::*;
use std::f64::consts::PI;
use ultraviolet::DVec3;

/// The bubbles in a train of the host's whole height, unless the count needs more. Each then moves
/// less than half of the way to the next in 1/24 s, so that an animation shows them going up.
const TRAIN_LENGTH: f64 = 30.0;
/// Given one radius, bubbles start at this share of it.
const FIRST_SIZE: f64 = 0.3;
/// The default radius at the top is at most this share of the host's width.
const LARGEST: f64 = 0.008;
/// Without a `spread`, each train has a size between these.
const TRAIN_SIZES: [f64; 2] = [0.65, 1.0];
/// Columns easily fit on this share of the host's mean horizontal cross-section, its *plan*.
const COVERAGE: f64 = 0.15;
/// Consecutive sites that give no train, at which the host counts as full.
const MOST_FAILURES: usize = 3000;

/// The columns of all of a host's trains, as discs in plan.
#[derive(Default)]
pub struct Columns(Vec<Sphere>);

impl Columns {
    pub fn add(&mut self, trains: &[Train], gap: f64) {
        self.0.extend(trains.iter().map(|train| train.disc(gap)));
    }
}

pub fn place(
    recipe: &Recipe,
    amount: Amount,
    key: StreamKey,
    (space, grid): (&FreeSpace, &Grid),
    taken: &Columns,
    progress: &dyn Progress,
) -> Result<Attempt<Vec<Train>>> {
    let (host, height) = (space.host, space.host.bounds.size().y);
    let plan = host.volume / height;
    // The bubbles that full trains would hold, of a radius of 1 at the top.
    let room = COVERAGE * plan / footprint(1.0) * capacity([FIRST_SIZE, 1.0], height, 0.0) / 2.0;
    let fitted = libm::cbrt(room / amount.count(|| f64::INFINITY) as f64);
    let [first, last] = recipe.radius.unwrap_or([fitted.min(LARGEST * grid.width()); 2]);
    let radius = [if first < last { first } else { FIRST_SIZE * first }, first.max(last)];

    let air_each = ball_volume(radius[1]) / 3.0 / host.volume;
    let count = amount.count(|| air_each);
    let trains = COVERAGE * plan / footprint(radius[1]);
    let length = TRAIN_LENGTH.max(2.0 * count as f64 / trains);
    let sampler = TrainSampler { space, radius, spread: recipe.spread.map(Sizes::new), length };

    let mut columns = SphereHash::new(count / 8 + 1, 1.5 * radius[1], plan, host.gap);
    taken.0.iter().for_each(|&disc| _ = columns.add(disc));
    let (wanted, worth): (f64, &dyn Fn(&Train) -> f64) = match amount {
        Amount::Count(count) => (count as f64, &|_| 1.0),
        Amount::Air(air) => (air * host.volume, &Train::mean_volume),
    };
    check_room(count.min((8.0 * trains * capacity(radius, height, host.gap)) as usize))?;
    let (mut trains, mut placed, mut sites, mut failures) = (Vec::new(), 0.0, 0, 0);
    loop {
        progress.go_on()?;
        let batch = (sites..sites + (sites / 4).clamp(16, 1024)).into_par_iter();
        let batch: Vec<_> = batch.map(|site| sampler.train(key.part(site))).collect();
        sites += batch.len();
        for train in batch {
            let Some(mut train) = train.filter(|train| columns.add(train.disc(host.gap))) else {
                failures += 1;
                continue;
            };
            let left = ((wanted - placed) / worth(&train)).round() as usize;
            train.count = train.count.min(left);
            let is_last = train.count == left;
            (placed, failures) = (placed + train.count as f64 * worth(&train), 0);
            trains.push(train);
            if is_last {
                return Ok(Attempt::Placed(trains));
            }
        }
        if failures > MOST_FAILURES || sites > 40 * trains.len() + 10 * MOST_FAILURES {
            return Ok(Attempt::Full(placed / wanted));
        }
        progress.report("placing bubbles", (placed / wanted * count as f64) as u64, count as u64);
    }
}

/// Makes the trains of one recipe.
struct TrainSampler<'a> {
    space: &'a FreeSpace<'a>,
    radius: [f64; 2],
    spread: Option<Sizes>,
    /// The bubbles wanted in a train of the whole height.
    length: f64,
}

impl TrainSampler<'_> {
    /// The train from a random site, if there is room above it.
    fn train(&self, key: StreamKey) -> Option<Train> {
        let (host, mut random) = (self.space.host, key.stream());
        let (site, height) = (self.space.sites.sample(&mut random), host.bounds.size().y);
        // Most sites are low down, so that most trains are long.
        let above = (host.bounds.max.y - site.point.y) / height;
        (random.unit() < above * above).then_some(())?;
        let size = match self.spread {
            Some(sizes) => sizes.sample(&mut random),
            None => random.between(TRAIN_SIZES),
        };
        let radius = self.radius.map(|radius| radius * size);
        let width = column_radius(radius[1], host.gap);
        let foot = self.space.against_wall(site, PROBE * width)?;
        let [first, last] = radius;
        let share = (self.headroom(foot, width) / height).min(1.0);
        let end = libm::cbrt(cube(first) + (cube(last) - cube(first)) * share);
        let life = (end - first) / (last - first);

        let capacity = capacity(radius, height, host.gap);
        let length = (self.length * random.between([0.75, 1.15])).min(capacity);
        let count = (life * length) as usize;
        let jitter = (1.0 - length / capacity).min(0.3);
        (count > 0).then_some(Train { foot, radius, height, life, count, jitter, key })
    }

    /// How far a ball of this radius can rise from a point, by sphere tracing (Hart 1996).
    fn headroom(&self, foot: DVec3, radius: f64) -> f64 {
        let (mut rise, mut clearance) = (0.0, PROBE * radius);
        loop {
            let next = rise + (clearance - radius).max(1.5 * radius);
            let last = clearance;
            clearance = self.space.clearance(foot + DVec3::unit_y() * next, 2.0 * last);
            if clearance < 0.999 * PROBE * radius {
                return rise + last - radius;
            }
            rise = next;
        }
    }
}

/// The area in plan of a column for bubbles of this radius.
fn footprint(radius: f64) -> f64 {
    PI * column_radius(radius, 0.0) * column_radius(radius, 0.0)
}

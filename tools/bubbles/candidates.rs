//! Candidate bubbles: drawn as the profile asks and clear of the host's surface, but not yet
//! tested against each other. The density is reached by thinning (Lewis and Shedler 1979).

use super::Profile;
use super::cell::Cell;
use super::chords::Chords;
use super::distribution::Distribution;
use super::random::{Random, StreamKey};
use crate::error::Result;
use crate::geometry::Sphere;
use crate::math::single;
use crate::progress::Progress;
use rayon::prelude::*;
use ultraviolet::DVec3;

/// How many chords share one stream of random numbers.
const CHORD_BATCH: usize = 1024;

pub struct Candidates<'a> {
    distribution: &'a Distribution<'a>,
    generator: Generator<'a>,
}

enum Generator<'a> {
    /// A cell gets candidates for the greatest density in it, and each is kept with a
    /// probability in proportion to the density at its position, so the cells leave no pattern.
    Cells { max_densities: Vec<f64>, candidates_per_density: f64, key: StreamKey },
    /// `generated` is in order of cell.
    Chords { chords: Box<Chords<'a>>, generated: Vec<(u32, Sphere)> },
}

impl<'a> Candidates<'a> {
    pub fn new(distribution: &'a Distribution<'a>, progress: &dyn Progress) -> Result<Self> {
        let grid = distribution.grid;
        let generator = if distribution.profile == Profile::Chords {
            Generator::Chords {
                chords: Box::new(Chords::new(grid.host, progress)?),
                generated: Vec::new(),
            }
        } else {
            let max_densities =
                grid.cells.iter().map(|cell| distribution.density(cell.upper_bound)).collect();
            Generator::Cells { max_densities, candidates_per_density: 0.0, key: distribution.key }
        };
        Ok(Self { distribution, generator })
    }

    /// Starts a round of about `count` trials, of which some give no candidate.
    pub fn generate(&mut self, count: usize, round: StreamKey, progress: &dyn Progress) {
        let (distribution, grid) = (self.distribution, self.distribution.grid);
        match &mut self.generator {
            Generator::Cells { max_densities, candidates_per_density, key } => {
                (*candidates_per_density, *key) =
                    (count as f64 / max_densities.iter().sum::<f64>(), round);
            }
            Generator::Chords { chords, generated } => {
                let on_chord = |random: &mut Random| {
                    let (number, within) = grid.locate(chords.point(distribution.core, random)?)?;
                    let bubble = candidate(distribution, &grid.cells[number], within, 0.0, random)?;
                    Some((number as u32, bubble))
                };
                let of_batch = |batch: usize| {
                    let mut random = round.part(batch).stream();
                    let trials = CHORD_BATCH.min(count - batch * CHORD_BATCH);
                    (0..trials).filter_map(move |_| on_chord(&mut random))
                };
                let batches = (0..count.div_ceil(CHORD_BATCH)).into_par_iter();
                generated.clear();
                generated
                    .par_extend(batches.filter(|_| !progress.cancelled()).flat_map_iter(of_batch));
                generated.par_sort_by_key(|&(number, _)| number);
            }
        }
    }

    /// Whether a cell may have candidates in this round. In a small cloud most have none.
    #[inline]
    pub fn may_be_in(&self, number: usize) -> bool {
        match &self.generator {
            Generator::Cells { max_densities, candidates_per_density, key } => {
                max_densities[number] * candidates_per_density + key.part(number).first_unit()
                    >= 1.0
            }
            Generator::Chords { .. } => true,
        }
    }

    /// This round's candidates in one cell, in random order.
    pub fn in_cell(&self, number: usize) -> Vec<Sphere> {
        match &self.generator {
            Generator::Cells { max_densities, candidates_per_density, key } => {
                let (cell, mut random) =
                    (&self.distribution.grid.cells[number], key.part(number).stream());
                let count =
                    (max_densities[number] * candidates_per_density + random.unit()) as usize;
                let mut candidates = Vec::with_capacity(count);
                candidates.extend((0..count).filter_map(|_| {
                    let within = random.in_unit_cube();
                    let threshold = random.unit() * max_densities[number];
                    candidate(self.distribution, cell, within, threshold, &mut random)
                }));
                candidates
            }
            Generator::Chords { generated, .. } => {
                let first = |number: usize| {
                    generated.partition_point(|candidate| candidate.0 < number as u32)
                };
                generated[first(number)..first(number + 1)]
                    .iter()
                    .map(|candidate| candidate.1)
                    .collect()
            }
        }
    }
}

/// The bubble at a point of a cell, if it fits there and the density is at least `threshold`.
fn candidate(
    distribution: &Distribution,
    cell: &Cell,
    within: DVec3,
    threshold: f64,
    random: &mut Random,
) -> Option<Sphere> {
    let (host, least) = (distribution.grid.host, distribution.least_depth(threshold));
    let (centre, estimate) = (distribution.grid.point(cell.place, within), cell.estimate(within));
    if estimate.depth + estimate.error < least {
        return None;
    }
    let surely = estimate.depth - estimate.error;
    let estimated = estimate.is_good || surely >= distribution.core_depth;
    let depth = if estimated { estimate.depth } else { host.depth_near(centre, least, &estimate) };
    let radius = distribution.radius(depth) * distribution.sizes.sample(random);
    let needed = host.depth_needed(radius);
    let fits =
        || !estimated || surely >= needed || host.depth_near(centre, needed, &estimate) >= needed;
    (depth >= least.max(needed) && fits())
        .then(|| Sphere { centre: single(centre), radius: radius as f32 })
}

//! Would-be bubbles: placed as the profile asks and clear of the wall, but not yet of each other.

use super::Profile;
use super::cell::Cell;
use super::chords::Chords;
use super::plan::Plan;
use super::random::{Key, Random};
use crate::error::Result;
use crate::geometry::Sphere;
use crate::math::single;
use crate::progress::Progress;
use rayon::prelude::*;
use ultraviolet::DVec3;

/// How many chords share one stream of random numbers.
const CHORD_BATCH: usize = 1024;

pub struct Darts<'a> {
    plan: &'a Plan<'a>,
    source: Source<'a>,
}

enum Source<'a> {
    /// A cell gets darts for the greatest density in it, and each then stays with the odds of the
    /// density where it fell. Thinning like this leaves no trace of the cells in the cloud.
    Cells { ceilings: Vec<f64>, darts_a_ceiling: f64, key: Key },
    /// `thrown` is in order of cell.
    Chords { chords: Box<Chords<'a>>, thrown: Vec<(u32, Sphere)> },
}

impl<'a> Darts<'a> {
    pub fn new(plan: &'a Plan<'a>, progress: &dyn Progress) -> Result<Self> {
        let grid = plan.grid;
        let source = if plan.recipe.profile == Profile::Chords {
            Source::Chords {
                chords: Box::new(Chords::new(grid.wall, progress)?),
                thrown: Vec::new(),
            }
        } else {
            let ceilings = grid.cells.iter().map(|cell| plan.density(cell.ceiling)).collect();
            Source::Cells { ceilings, darts_a_ceiling: 0.0, key: plan.key }
        };
        Ok(Self { plan, source })
    }

    /// Starts a round of about `count` throws, some of which will come to nothing.
    pub fn throw(&mut self, count: usize, round: Key, progress: &dyn Progress) {
        let (plan, grid) = (self.plan, self.plan.grid);
        match &mut self.source {
            Source::Cells { ceilings, darts_a_ceiling, key } => {
                (*darts_a_ceiling, *key) = (count as f64 / ceilings.iter().sum::<f64>(), round);
            }
            Source::Chords { chords, thrown } => {
                let on_chord = |random: &mut Random| {
                    let (number, within) = grid.locate(chords.point(plan.core, random)?)?;
                    Some((number as u32, dart(plan, &grid.cells[number], within, 0.0)?))
                };
                let of_batch = |batch: usize| {
                    let mut random = round.part(batch).stream();
                    let throws = CHORD_BATCH.min(count - batch * CHORD_BATCH);
                    (0..throws).filter_map(move |_| on_chord(&mut random))
                };
                let batches = (0..count.div_ceil(CHORD_BATCH)).into_par_iter();
                thrown.clear();
                thrown
                    .par_extend(batches.filter(|_| !progress.cancelled()).flat_map_iter(of_batch));
                thrown.par_sort_by_key(|&(number, _)| number);
            }
        }
    }

    /// This round's darts in one cell, in random order.
    pub fn in_cell(&self, number: usize) -> Vec<Sphere> {
        match &self.source {
            Source::Cells { ceilings, darts_a_ceiling, key } => {
                let (cell, mut random) = (&self.plan.grid.cells[number], key.part(number).stream());
                let count = (ceilings[number] * darts_a_ceiling + random.unit()) as usize;
                let mut darts = Vec::with_capacity(count);
                darts.extend((0..count).filter_map(|_| {
                    dart(self.plan, cell, random.in_unit_cube(), random.unit() * ceilings[number])
                }));
                darts
            }
            Source::Chords { thrown, .. } => {
                let first = |number: usize| thrown.partition_point(|dart| dart.0 < number as u32);
                thrown[first(number)..first(number + 1)].iter().map(|dart| dart.1).collect()
            }
        }
    }
}

/// The bubble at a point of a cell, if it fits there and the density is at least `threshold`.
fn dart(plan: &Plan, cell: &Cell, within: DVec3, threshold: f64) -> Option<Sphere> {
    let (wall, least) = (plan.grid.wall, plan.least_depth(threshold));
    let (centre, estimate) = (plan.grid.point(cell.place, within), cell.estimate(within));
    if estimate.depth + estimate.error < least {
        return None;
    }
    let surely = estimate.depth - estimate.error;
    let estimated = estimate.is_good || surely >= plan.core_depth;
    let depth = if estimated { estimate.depth } else { wall.depth_beyond(centre, least) };
    let radius = plan.radius(depth);
    let needed = wall.depth_needed(radius);
    let fits = || !estimated || surely >= needed || wall.depth_beyond(centre, needed) >= needed;
    (depth >= least.max(needed) && fits())
        .then(|| Sphere { centre: single(centre), radius: radius as f32 })
}

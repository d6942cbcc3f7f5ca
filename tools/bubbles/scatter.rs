//! The loop of dart throwing: rounds of candidates until a size class is placed, or the host is
//! full.

use super::candidates::Candidates;
use super::cloud::Cloud;
use super::distribution::{CANDIDATES_WHEN_FULL, Distribution};
use super::host::CLEARANCE;
use crate::error::Result;
use crate::progress::Progress;
use rayon::prelude::*;

/// The most of the count that one round places. A cell that is filled before its neighbours gets
/// too many bubbles at its faces, so all cells are filled a little at a time.
const SHARE_PER_ROUND: f64 = 0.31;
/// Cells between two reports of progress.
const BATCH: usize = 512;
/// Extra candidates that a small population may use before its host counts as full.
const SPARE_CANDIDATES: f64 = 100_000.0;
/// Trials include the points that miss a thin host and give no candidate. The host counts as full
/// after these spare ones and so many for each bubble placed.
const SPARE_TRIALS: usize = 1_000_000;
const TRIALS_PER_BUBBLE: usize = 5000;

/// The part of a population that one call places: one size class.
pub struct Lot {
    pub count: usize,
    /// How many of the population are there already, and how many it will have.
    pub earlier: usize,
    pub total: usize,
}

/// Gives the number that it placed, which is less than the lot's if the host is full.
pub fn scatter(
    distribution: &Distribution,
    Lot { count, earlier, total }: Lot,
    cloud: &mut Cloud,
    progress: &dyn Progress,
) -> Result<usize> {
    let (grid, mut candidates) = (distribution.grid, Candidates::new(distribution, progress)?);
    let largest = distribution.largest().min(grid.host.bounds.size().mag());
    let phase_groups = grid.phase_groups(largest * CLEARANCE + grid.host.gap);
    let (mut placed, mut all_trials, mut all_candidates) = (0, 0, 0);
    let (mut key, mut trials_per_bubble) = (distribution.key, 1.0);
    while placed < count {
        // More than the estimate of room assumes, so that any count which it allows is reached.
        let most_candidates = 2.5 * CANDIDATES_WHEN_FULL * placed as f64 + SPARE_CANDIDATES;
        if all_candidates as f64 > most_candidates
            || all_trials > TRIALS_PER_BUBBLE * placed + SPARE_TRIALS
        {
            return Ok(placed);
        }
        let left = count - placed;
        let aim = (left + left / 8).min((total as f64 * SHARE_PER_ROUND) as usize) + 16;
        let trials = ((aim as f64 * trials_per_bubble) as usize).min(round_limit(count, placed));
        key = key.part(0);
        candidates.generate(trials, key.part(1), progress);

        let (before, mut accepted) = (cloud.checkpoint(), 0);
        for cells in phase_groups.iter().flat_map(|phase| phase.chunks(BATCH)) {
            progress.go_on()?;
            let try_cell = |&cell: &usize| {
                let candidates = candidates.in_cell(cell);
                (candidates.len(), cloud.clear_among(&candidates))
            };
            let cells: Vec<_> =
                cells.iter().copied().filter(|&it| candidates.may_be_in(it)).collect();
            let results: Vec<_> = cells.par_iter().with_min_len(8).map(try_cell).collect();
            for (&cell, (tried, clear)) in cells.iter().zip(results) {
                cloud.add(cell, &clear);
                (all_candidates, accepted) = (all_candidates + tried, accepted + clear.len());
            }
            let done = earlier + count.min(placed + accepted);
            progress.report("placing bubbles", done as u64, total as u64);
        }
        if accepted > left {
            cloud.thin(&before, left, &mut key.part(2).stream());
        }
        (placed, all_trials) = (placed + accepted, all_trials + trials);
        trials_per_bubble = trials as f64 / (accepted + 1) as f64;
    }
    Ok(count)
}

/// The most trials in one round. It bounds the memory for chords, and the work spent on a count
/// far beyond what fits.
fn round_limit(count: usize, placed: usize) -> usize {
    (count / 2).min(8 * placed).max(250_000)
}

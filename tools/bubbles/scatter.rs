//! Throws rounds of darts until a population is complete, or its host is full.

use super::cloud::Cloud;
use super::darts::Darts;
use super::plan::{DARTS_WHEN_FULL, Plan};
use super::wall::ELBOW_ROOM;
use crate::error::Result;
use crate::progress::Progress;
use rayon::prelude::*;

/// The first cell to be served packs bubbles against its empty neighbours. Filling all of them a
/// little at a time keeps that from showing.
const SHARE_A_ROUND: f64 = 0.31;
/// Cells between two looks at the progress.
const BATCH: usize = 512;
/// Darts that a small population gets beyond its share before it is given up.
const SPARE_DARTS: f64 = 100_000.0;
/// The same for throws, most of which miss a thin host, and the share of those for each bubble.
const SPARE_THROWS: usize = 1_000_000;
const THROWS_A_BUBBLE: usize = 5000;

pub fn scatter(plan: &Plan, cloud: &mut Cloud, progress: &dyn Progress) -> Result<()> {
    let count = plan.recipe.count;
    let (mut darts, teams) = (Darts::new(plan, progress)?, teams(plan));
    let (mut placed, mut all_throws, mut all_darts) = (0, 0, 0);
    let (mut key, mut throws_a_bubble) = (plan.key, 1.0);
    while placed < count {
        // More patient than the estimate of room, so that what that promises is kept.
        let patience = 2.5 * DARTS_WHEN_FULL * placed as f64 + SPARE_DARTS;
        if all_darts as f64 > patience || all_throws > THROWS_A_BUBBLE * placed + SPARE_THROWS {
            return Err(plan.no_room(placed));
        }
        let left = count - placed;
        let aim = (left + left / 8).min((count as f64 * SHARE_A_ROUND) as usize) + 16;
        let throws = ((aim as f64 * throws_a_bubble) as usize).min(round_limit(count, placed));
        key = key.part(0);
        darts.throw(throws, key.part(1), progress);

        let (before, mut landed) = (cloud.mark(), 0);
        for cells in teams.iter().flat_map(|team| team.chunks(BATCH)) {
            progress.go_on()?;
            let try_cell = |&cell: &usize| {
                let darts = darts.in_cell(cell);
                (darts.len(), cloud.clear_among(&darts))
            };
            let results: Vec<_> = cells.par_iter().with_min_len(8).map(try_cell).collect();
            for (&cell, (tried, clear)) in cells.iter().zip(results) {
                cloud.add(cell, &clear);
                (all_darts, landed) = (all_darts + tried, landed + clear.len());
            }
            progress.report("placing bubbles", count.min(placed + landed) as u64, count as u64);
        }
        if landed > left {
            cloud.thin(&before, left, &mut key.part(2).stream());
        }
        (placed, all_throws) = (placed + landed, all_throws + throws);
        throws_a_bubble = throws as f64 / (landed + 1) as f64;
    }
    Ok(())
}

/// The most throws in one round. It bounds the memory for chords, and the work spent on a count
/// far beyond what fits.
fn round_limit(count: usize, placed: usize) -> usize {
    (count / 2).min(8 * placed).max(250_000)
}

/// Groups of cells that are so far apart that their darts cannot meet.
fn teams(plan: &Plan) -> Vec<Vec<usize>> {
    let grid = plan.grid;
    let reach =
        2.0 * (plan.largest().min(grid.wall.bounds.size().mag()) * ELBOW_ROOM + grid.wall.gap);
    let period = (reach / grid.step) as usize + 2;
    let team = |&cell: &usize| grid.cells[cell].place.map(|steps| steps % period);
    let mut cells: Vec<usize> = (0..grid.cells.len()).collect();
    cells.sort_by_key(team);
    cells.chunk_by(|a, b| team(a) == team(b)).map(<[usize]>::to_vec).collect()
}

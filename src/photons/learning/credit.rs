//! What each photon of a pilot render did for the image.

use super::log::{Deposit, Merge, Read, sorted};
use crate::photons::Cells;

/// The samples of a pixel land far apart after a diffuse bounce, so about this many of them average
/// the noise of one pass's photons.
const SECONDARY_AVERAGING: f64 = 8.0;

/// So many merges may be flukes: one photon from where few were aimed can outweigh all the others.
const FLUKES: usize = 4;

/// A photon's number, and its share of the image's variance.
pub type Credit = (u32, f64);

fn moment(merge: &Merge) -> f64 {
    f64::from(merge.moment) / if merge.is_primary { 1.0 } else { SECONDARY_AVERAGING }
}

pub fn caustic_credits(merges: &[Merge]) -> Vec<Credit> {
    let sum = |merges: &[Merge]| (merges[0].photon, merges.iter().map(moment).sum());
    sorted(merges).chunk_by(|a, b| a.photon == b.photon).map(sum).collect()
}

/// What the light of the merges would add to the summed variance of the pilot's samples, beyond
/// what paths show of it now, with `ratio` times as many photons. It is infinite at 0 if only
/// photons find that light.
pub fn caustic_variance(merges: &[Merge]) -> impl Fn(f64) -> f64 {
    let (merges, most) = (sorted(merges), greatest_fair_moment(merges));
    move |ratio| {
        let of = |merge: &Merge| {
            let weight = f64::from(merge.weight).max(1e-3);
            moment(merge).min(most) / weight
                * (1.0 / (1.0 - weight + weight * ratio) - (1.0 - weight))
        };
        merges.iter().filter(|merge| merge.moment > 0.0).map(of).sum()
    }
}

/// The moment to which flukes are cut down, which is winsorising. Among few merges none is.
fn greatest_fair_moment(merges: &[Merge]) -> f64 {
    let mut moments: Vec<f64> = merges.iter().map(moment).filter(|&it| it > 0.0).collect();
    if moments.len() <= 4 * FLUKES {
        return f64::INFINITY;
    }
    *moments.select_nth_unstable_by(FLUKES, |a, b| b.total_cmp(a)).1
}

/// The importance with which each bin of a cell is read, on average.
fn importance_by_cell(reads: &[Read], cells: &Cells) -> Vec<f64> {
    let mut importance = vec![0.0; cells.count()];
    for read in sorted(reads) {
        importance[read.cell as usize] += f64::from(read.importance) / cells.bins_each() as f64;
    }
    importance
}

pub fn cache_credits(deposits: &[Deposit], reads: &[Read], cells: &Cells) -> Vec<Credit> {
    let importance = importance_by_cell(reads, cells);
    let light = |deposit: &Deposit| f64::from(deposit.radiance) * importance[deposit.cell as usize];
    let sum = |deposits: &[Deposit]| {
        (deposits[0].photon, deposits.iter().map(light).sum::<f64>().powi(2))
    };
    sorted(deposits).chunk_by(|a, b| a.photon == b.photon).map(sum).collect()
}

/// The share of the cache's light that paths would hardly find.
pub fn tiny_lights_share(deposits: &[Deposit], reads: &[Read], cells: &Cells) -> f64 {
    let (importance, mut tiny, mut all) =
        (importance_by_cell(reads, cells), 0.0, f64::MIN_POSITIVE);
    for Deposit { cell, radiance, of_tiny_lights, .. } in sorted(deposits) {
        tiny += f64::from(of_tiny_lights) * importance[cell as usize];
        all += f64::from(radiance) * importance[cell as usize];
    }
    tiny / all
}

//! Sampling down to a threshold of error, a tile at a time.
//!
//! The pixels of a tile stop together, so that one which has not yet met a rare, bright path goes
//! on for as long as its neighbours say that it should. Tiles are fixed in the image, are judged at
//! fixed numbers of samples, and depend on nothing outside them. So no crop, pass or resumption
//! changes where one stops.

use crate::film::{Film, MAX_SAMPLES, Pacing, PixelTally, Plan, TILE, Threshold, Window};
use rayon::prelude::*;
use std::ops::Range;

/// The pixels along the side of each of a tile's blocks, all of which must be under the threshold.
const BLOCK: u32 = 4;
/// No tile stops with fewer samples in a pixel.
const FEWEST_SAMPLES: u32 = 32;
/// A pixel with this relative error has its light from about six paths or fewer.
const RARE: f32 = 0.4;

/// The whole tiles that a crop touches.
pub fn padded(crop: Window, size: [u32; 2]) -> Window {
    let grown = |side: Range<u32>, most: u32| {
        side.start / TILE * TILE..side.end.next_multiple_of(TILE).min(most)
    };
    Window::of(grown(crop.columns(), size[0]), grown(crop.rows(), size[1]))
}

/// The first number of samples after `samples` at which a tile is judged. There are four to each
/// doubling.
pub fn next_checkpoint(samples: u32) -> u32 {
    let gap = 1 << (samples.max(FEWEST_SAMPLES).ilog2() - 2);
    (samples + 1).next_multiple_of(gap).max(FEWEST_SAMPLES)
}

/// A tile that needs more samples.
pub struct Unfinished {
    window: Window,
    /// The first sample that any of its pixels in the crop lacks.
    pub level: u32,
    /// The samples that it is to take, from the first that any of its pixels lacks.
    pub wanted: Range<u32>,
    /// The samples a pixel that it is likely to end with.
    forecast: f32,
}

impl Unfinished {
    pub fn pixels(&self) -> usize {
        self.window.area()
    }

    /// The paths that it is likely to take yet, if no pixel goes past sample `end`.
    pub fn paths_left(&self, end: u32) -> f64 {
        let samples = self.forecast.min(end as f32) - self.wanted.start as f32;
        f64::from(samples.max(0.0)) * self.pixels() as f64
    }
}

/// The tiles that are not under the threshold, of a film that is [`padded`] around a crop.
pub fn unfinished(film: &Film, crop: Window, threshold: Threshold) -> Vec<Unfinished> {
    let tiles: Vec<Window> = film.window.squares(TILE).collect();
    tiles.into_par_iter().filter_map(|tile| judge(film, tile, crop, threshold)).collect()
}

/// The plan in which each unfinished tile takes those of `steps` that it wants.
pub fn plan(film: &Film, tiles: &[Unfinished], steps: Range<u32>) -> Plan {
    let mut ends = vec![0; film.window.area()];
    for tile in tiles {
        let end = tile.wanted.end.min(steps.end);
        film.window.indices_of(tile.window).for_each(|pixel| ends[pixel] = end);
    }
    Plan { pacing: Pacing::Thinning, ends, ..Plan::uniform(steps) }
}

fn judge(film: &Film, tile: Window, crop: Window, threshold: Threshold) -> Option<Unfinished> {
    let levels = |part| film.window.indices_of(part).map(|pixel| film.next_sample(pixel));
    let (least, level) = (levels(tile).min()?, levels(tile.within(crop)).min()?);
    if least < level {
        // No file holds the pixels around a crop, so after a resume they catch up first.
        return Some(Unfinished {
            window: tile,
            level,
            wanted: least..level,
            forecast: level as f32,
        });
    }
    // A path as bright as white that n samples have all missed may still add about 1/n to the
    // pixel, so a lower threshold needs more samples before any tile stops.
    let fewest = FEWEST_SAMPLES.max((0.5 / threshold.noise) as u32);
    let is_measured = tallies(film, tile).all(|tally| tally.measured >= fewest);
    // A tile is judged at a checkpoint, or at once if its counts are uneven: a render with a time
    // limit leaves them so, and they would never meet at a checkpoint.
    let is_due = next_checkpoint(level.saturating_sub(1)) == level
        || levels(tile).any(|other| other != level);
    let excess = error(film, tile, threshold) / threshold.noise;
    let forecast = (level as f32 * excess * excess).max(fewest.max(next_checkpoint(level)) as f32);
    let is_finished = is_measured && is_due && excess <= 1.0;
    (!is_finished).then_some(Unfinished {
        window: tile,
        level,
        wanted: level..MAX_SAMPLES,
        forecast,
    })
}

/// A tile's displayed error: that of its worst block or, if larger, that of its rare paths pooled
/// over all its pixels.
fn error(film: &Film, tile: Window, threshold: Threshold) -> f32 {
    let displayed = threshold.look.displayed_error();
    let pixels = |part| {
        tallies(film, part).map(|tally| {
            let error = tally.standard_error(tally.next(film.samples.start));
            (tally.brightness(), error.unwrap_or(0.0))
        })
    };
    let of_block = |block: Window| {
        let squares = pixels(block).map(|(brightness, error)| displayed(brightness, error).powi(2));
        (squares.sum::<f32>() / block.area() as f32).sqrt()
    };
    // What has reached one pixel by luck could as well have reached the others.
    let (mut light, mut rare_variance) = (0.0, 0.0);
    for (brightness, error) in pixels(tile) {
        light += brightness;
        rare_variance += if error > RARE * brightness { error * error } else { 0.0 };
    }
    let area = tile.area() as f32;
    let pooled = displayed(light / area, (rare_variance / area).sqrt());
    tile.squares(BLOCK).map(of_block).fold(pooled, f32::max)
}

fn tallies(film: &Film, part: Window) -> impl Iterator<Item = &PixelTally> {
    let tallies = film.tallies().unwrap_or_default();
    film.window.indices_of(part).map(|pixel| &tallies[pixel])
}

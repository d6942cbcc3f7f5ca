//! A quick first look at an image: a few large pixels, with no photons.

use super::Session;
use crate::error::Result;
use crate::film::{Film, Window};
use crate::progress::Progress;
use crate::render::{Options, Photons, Renderer};
use rayon::prelude::*;

/// About how many pixels are traced, with how many samples each.
const PIXELS: f64 = 8192.0;
const SAMPLES: u32 = 4;

impl Session<'_> {
    /// A coarse stand-in for the film, of the same size, to show until the first pass is finished.
    /// Its cost in rays does not grow with the image. It leaves the session as it was.
    pub fn preview(&self, progress: &dyn Progress) -> Result<Film> {
        let Film { size, window, .. } = self.film;
        let shrinking = (window.area() as f64 / PIXELS).sqrt().max(1.0);
        let small = size.map(|side| (f64::from(side) / shrinking).ceil() as u32);
        let column = |x: u32| x * small[0] / size[0];
        let row = |y: u32| y * small[1] / size[1];
        let (x, y) = (column(window.x), row(window.y));
        let width = column(window.columns().end - 1) - x + 1;
        let height = row(window.rows().end - 1) - y + 1;

        let mut coarse = Film::new(small, Window { x, y, width, height }, 0)?;
        let options = Options { size: small, photons: Photons::Off, ..self.options };
        Renderer::new(self.world, options)?.add_samples(&mut coarse, SAMPLES, progress)?;

        let mut preview = Film::new(size, window, 0)?;
        preview.samples.end = SAMPLES;
        let rows = preview.radiance.par_chunks_mut(window.width as usize).zip(window.rows());
        rows.for_each(|(sums, y)| {
            for (sum, x) in sums.iter_mut().zip(window.columns()) {
                *sum = coarse.radiance[coarse.window.index(column(x), row(y))];
            }
        });
        Ok(preview)
    }
}

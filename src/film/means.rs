//! From sums to means.
//!
//! Means are quotients, never products with a reciprocal: a mean read from a file and multiplied
//! by its count then divides back to the same bits.

use super::{Film, Guide, Rows};
use crate::optics::{Colour, Picture};
use rayon::prelude::*;

impl Film {
    /// The mean radiance over the window. It is black while the film is empty.
    pub fn picture(&self) -> Picture {
        let pixels = (0..self.window.area()).into_par_iter().map(|at| self.mean(at)).collect();
        Picture { width: self.window.width, height: self.window.height, pixels }
    }

    /// What the sums are divided by. It is exact in f32 too, up to the limit on samples.
    pub(crate) fn weight(&self) -> f64 {
        self.samples.len().max(1) as f64
    }

    pub(crate) fn mean(&self, pixel: usize) -> Colour {
        self.radiance[pixel].map(|sum| (sum / self.weight()) as f32)
    }

    /// Zero if the film keeps no guides.
    pub(crate) fn mean_guide(&self, pixel: usize) -> Guide {
        let sums = self.guides.as_ref().map_or_else(Guide::default, |guides| guides[pixel]);
        let mean = |sum| sum / self.weight() as f32;
        Guide { albedo: sums.albedo.map(mean), normal: sums.normal.map(mean) }
    }
}

impl Rows for Film {
    fn extent(&self) -> [u32; 2] {
        [self.window.width, self.window.height]
    }

    fn read_row(&self, y: usize, row: &mut [Colour]) {
        let (sums, weight) = (&self.radiance[y * row.len()..], self.weight());
        for (mean, sum) in row.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
            *mean = (sum / weight) as f32;
        }
    }
}

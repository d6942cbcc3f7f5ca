//! What a report says of an adaptive render.

use crate::film::{Film, Look};
use serde::Serialize;
use std::fmt;

#[derive(Serialize)]
pub struct NoiseLeft {
    mean_spp: f64,
    /// The displayed error, if there are samples enough to tell it.
    pub noise: Option<f32>,
}

impl NoiseLeft {
    /// `None` for a uniform film.
    pub fn of(film: &Film, look: Look) -> Option<Self> {
        film.tallies().map(|_| Self { mean_spp: film.mean_spp(), noise: film.noise(look) })
    }
}

impl fmt::Display for NoiseLeft {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:.1} spp on average", self.mean_spp)?;
        self.noise.map_or(Ok(()), |noise| {
            write!(out, ", which leave noise of {noise:.4} ({:.1} levels of 255)", 255.0 * noise)
        })
    }
}

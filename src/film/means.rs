//! From sums to means, and back.
//!
//! Means are quotients, never products with a reciprocal: a mean read from a file and multiplied
//! by its count then divides back to the same bits.

use super::{Channel, Film, Rows};
use crate::optics::Picture;

impl Film {
    /// The mean radiance over the window, with any shadow catchers resolved. It is black while the
    /// film is empty.
    pub fn picture(&self) -> Picture {
        let Self { window, .. } = self;
        let pixels =
            bytemuck::cast_vec(self.gather(3, |y, row| self.read_row(y, row.as_chunks_mut().0)));
        Picture { width: window.width, height: window.height, pixels }
    }

    /// The means of a channel, if the film has it: row by row from the top of the window, with the
    /// components of each pixel together.
    pub fn means(&self, channel: &Channel) -> Option<Vec<f32>> {
        let read = |y, row: &mut [f32]| self.read_means(channel, y, row);
        self.has(channel).then(|| self.gather(channel.components(), read))
    }

    /// What the sums are divided by. It is exact in f32 too, up to the limit on samples.
    pub(crate) fn weight(&self) -> f64 {
        self.samples.len().max(1) as f64
    }

    /// Fills `row` with row `y` of [`Self::means`], for a channel that the film has.
    pub(crate) fn read_means(&self, channel: &Channel, y: usize, row: &mut [f32]) {
        let (first, weight) = (y * row.len(), self.weight());
        if let Some(sums) = self.aov(channel) {
            let pairs = row.iter_mut().zip(&sums[first..]);
            pairs.for_each(|(mean, sum)| *mean = sum / weight as f32);
        } else {
            let pairs = row.iter_mut().zip(&self.radiance.as_flattened()[first..]);
            pairs.for_each(|(mean, sum)| *mean = (sum / weight) as f32);
        }
    }

    /// Sets one component of a channel that the film has, in a run of pixels, from its means.
    pub(crate) fn write_means(
        &mut self,
        (channel, component): (&Channel, usize),
        first_pixel: usize,
        means: &[f32],
    ) {
        let (stride, weight) = (channel.components(), self.weight());
        let first = first_pixel * stride + component;
        let sums = means.iter().map(|&mean| f64::from(mean) * weight);
        if let Some(aov) = self.aovs.iter_mut().find(|aov| aov.channel == *channel) {
            let places = aov.values[first..].iter_mut().step_by(stride);
            places.zip(sums).for_each(|(place, sum)| *place = sum as f32);
        } else {
            let places = self.radiance.as_flattened_mut()[first..].iter_mut().step_by(stride);
            places.zip(sums).for_each(|(place, sum)| *place = sum);
        }
    }
}

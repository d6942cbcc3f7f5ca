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

    /// What the sums of a uniform film are divided by. It is exact in f32 too, up to the limit on
    /// samples.
    pub(crate) fn weight(&self) -> f64 {
        self.samples.len().max(1) as f64
    }

    /// Fills `row` with row `y` of [`Self::means`], for a channel that the film has.
    pub(crate) fn read_means(&self, channel: &Channel, y: usize, row: &mut [f32]) {
        let first_pixel = y * self.window.width as usize;
        if self.adaptive.is_none() {
            return self.divide(channel, y * row.len(), self.weight(), row);
        }
        for (pixel, means) in (first_pixel..).zip(row.chunks_mut(channel.components())) {
            self.divide(channel, pixel * means.len(), self.count(pixel).max(1).into(), means);
        }
    }

    /// Fills `means` from a channel's sums, starting at its value number `first`.
    fn divide(&self, channel: &Channel, first: usize, weight: f64, means: &mut [f32]) {
        if let Some(sums) = self.aov(channel) {
            let pairs = means.iter_mut().zip(&sums[first..]);
            pairs.for_each(|(mean, sum)| *mean = sum / weight as f32);
        } else {
            let pairs = means.iter_mut().zip(&self.radiance.as_flattened()[first..]);
            pairs.for_each(|(mean, sum)| *mean = (sum / weight) as f32);
        }
    }

    /// Sets one component of a channel that the film has, in a run of pixels, from its means. An
    /// adaptive film must have the counts of those pixels already.
    pub(crate) fn write_means(
        &mut self,
        (channel, component): (&Channel, usize),
        first_pixel: usize,
        means: &[f32],
    ) {
        let (stride, weight) = (channel.components(), self.weight());
        let first = first_pixel * stride + component;
        let tallies = self.adaptive.as_ref().map(|adaptive| &adaptive.tallies[first_pixel..]);
        let weight = |at: usize| tallies.map_or(weight, |tallies| tallies[at].count.into());
        let sums = means.iter().enumerate().map(|(at, &mean)| f64::from(mean) * weight(at));
        if let Some(aov) = self.aovs.iter_mut().find(|aov| aov.channel == *channel) {
            let places = aov.values[first..].iter_mut().step_by(stride);
            places.zip(sums).for_each(|(place, sum)| *place = sum as f32);
        } else {
            let places = self.radiance.as_flattened_mut()[first..].iter_mut().step_by(stride);
            places.zip(sums).for_each(|(place, sum)| *place = sum);
        }
    }
}

//! The image that a film shows: colour, alpha and depth, as a compositor expects them.
//!
//! Shadow catchers are resolved by differential rendering (Debevec 1998). The light that comes from
//! a catcher is compared with the *plate*, the same pixel with the other objects taken away. What
//! they have taken from it becomes alpha, and what they have added stays as light. That is not
//! linear, so it is done here, on the means, and the film's sums can still be merged and resumed.

use super::channel::Aov;
use super::{Channel, Film, Rows};
use crate::error::Result;
use crate::optics::Colour;
use rayon::prelude::*;

/// The depth of a pixel in which there is no surface.
const FAR: f32 = 1e10;

/// What to take out of a pixel so that its catchers vanish.
struct Uncovered {
    light: Colour,
    alpha: f32,
}

/// Compares a pixel's light from catchers with the plate's. The arguments are its means of
/// [`Channel::Caught`], [`Channel::Plate`] and [`Channel::Behind`].
fn uncover(
    [caught @ .., coverage]: [f32; 4],
    [plate @ .., in_plate]: [f32; 4],
    behind: Colour,
) -> Uncovered {
    if coverage <= 0.0 || in_plate <= 0.0 {
        return Uncovered { light: [0.0; 3], alpha: 0.0 };
    }
    let expected = plate.map(|plate| plate * (coverage / in_plate));
    // The darkest component sets the shadow, so that the light which is left is never negative.
    let ratios = (0..3).filter(|&at| expected[at] > 0.0).map(|at| caught[at] / expected[at]);
    let unshadowed = ratios.fold(1.0, f32::min);
    let light = [0, 1, 2].map(|at| unshadowed * (expected[at] - behind[at]));
    Uncovered { light, alpha: unshadowed * coverage }
}

impl Film {
    /// Alpha, row by row from the top of the window, if the film has it. Unlike the means of
    /// [`Channel::Alpha`], it has any shadow catchers resolved.
    pub fn alpha(&self) -> Option<Vec<f32>> {
        self.has_alpha().then(|| self.gather(1, |y, row| self.read_alpha(y, row)))
    }

    /// The mean distance to the first surface, over the samples of each pixel that met one, if the
    /// film keeps [`Channel::Depth`]. It is 1e10 where none did.
    pub fn depth(&self) -> Option<Vec<f32>> {
        self.has(&Channel::Depth).then(|| self.gather(1, |y, row| self.read_depth(y, row)))
    }

    pub(crate) fn read_depth(&self, y: usize, row: &mut [f32]) {
        for (depth, [sum, coverage]) in row.iter_mut().zip(self.row_of(&Channel::Depth, y)) {
            *depth = if coverage > 0.0 { sum / coverage } else { FAR };
        }
    }

    /// Whether what it shows differs from its means.
    pub(crate) fn has_catchers(&self) -> bool {
        [Channel::Caught, Channel::Plate, Channel::Behind].iter().all(|channel| self.has(channel))
    }

    /// An empty film for the plate of the next pass, if there are catchers. Its pixels stand at the
    /// same samples as this one's.
    pub(crate) fn blank_plate(&self) -> Result<Option<Self>> {
        if !self.has(&Channel::Plate) {
            return Ok(None);
        }
        let blank = Self::new(self.size, self.window, 0)?;
        Ok(Some(Self { samples: self.samples(), adaptive: self.adaptive.clone(), ..blank }))
    }

    /// Has `render` add to the plate. It gets the [`Self::blank_plate`] from before the pass, with
    /// this film's [`Channel::Plate`] as its [`Channel::Caught`].
    pub(crate) fn render_plate(
        &mut self,
        mut plate: Self,
        render: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let Some(at) = self.aovs.iter().position(|aov| aov.channel == Channel::Plate) else {
            return Ok(());
        };
        plate.aovs.push(Aov { channel: Channel::Caught, ..self.aovs.remove(at) });
        let outcome = render(&mut plate);
        self.aovs.insert(at, Aov { channel: Channel::Plate, ..plate.aovs.remove(0) });
        outcome
    }

    /// An image of `components` values a pixel, whose rows `read` fills.
    pub(super) fn gather(
        &self,
        components: usize,
        read: impl Fn(usize, &mut [f32]) + Sync,
    ) -> Vec<f32> {
        let mut values = vec![0.0; self.window.area() * components];
        let rows = values.par_chunks_mut(self.window.width as usize * components);
        rows.enumerate().for_each(|(y, row)| read(y, row));
        values
    }

    fn row_of<const N: usize>(&self, channel: &Channel, y: usize) -> Vec<[f32; N]> {
        let mut row = vec![[0.0; N]; self.window.width as usize];
        self.read_means(channel, y, row.as_flattened_mut());
        row
    }

    /// Empty for a film without catchers.
    fn uncovered_row(&self, y: usize) -> Vec<Uncovered> {
        if !self.has_catchers() {
            return Vec::new();
        }
        let (caught, plate) = (self.row_of(&Channel::Caught, y), self.row_of(&Channel::Plate, y));
        let pixels = caught.into_iter().zip(plate).zip(self.row_of(&Channel::Behind, y));
        pixels.map(|((caught, plate), behind)| uncover(caught, plate, behind)).collect()
    }
}

impl Rows for Film {
    fn extent(&self) -> [u32; 2] {
        [self.window.width, self.window.height]
    }

    fn read_row(&self, y: usize, row: &mut [Colour]) {
        self.read_means(&Channel::Radiance, y, row.as_flattened_mut());
        for (colour, Uncovered { light, .. }) in row.iter_mut().zip(self.uncovered_row(y)) {
            *colour = [0, 1, 2].map(|at| (colour[at] - light[at]).max(0.0));
        }
    }

    fn has_alpha(&self) -> bool {
        self.has(&Channel::Alpha)
    }

    fn read_alpha(&self, y: usize, row: &mut [f32]) {
        self.read_means(&Channel::Alpha, y, row);
        row.iter_mut().zip(self.uncovered_row(y)).for_each(|(alpha, less)| *alpha -= less.alpha);
        row.iter_mut().for_each(|alpha| *alpha = alpha.clamp(0.0, 1.0));
    }
}

//! The film: for each channel and pixel, the sum of the samples so far, under a box filter.

use super::adaptive::Adaptive;
use super::buffer::PixelBuffer;
use super::channel::{Aov, Channel};
use super::{PixelTally, Window};
use crate::error::Result;
use crate::memory;
use crate::progress::Progress;
use std::ops::Range;

/// The most samples in a pixel.
pub const MAX_SAMPLES: u32 = 1 << 24;

/// The sums of one range of samples over one window of an image.
#[derive(Clone, Debug, PartialEq)]
pub struct Film {
    /// The width and height of the whole image.
    pub(crate) size: [u32; 2],
    pub(crate) window: Window,
    /// The sample indices that every pixel holds, or in an adaptive film the pixel with the most.
    pub(crate) samples: Range<u32>,
    /// Row by row over the window. It is in f64, so that millions of samples add up without loss.
    pub(crate) radiance: PixelBuffer<[f64; 3]>,
    /// The other channels, in their order.
    pub(super) aovs: Vec<Aov<PixelBuffer<f32>>>,
    pub(crate) adaptive: Option<Adaptive>,
}

impl Film {
    /// An empty film over `window` of an image of `size`, whose samples will count from
    /// `first_sample`. Its only channel is radiance.
    pub fn new(size: [u32; 2], window: Window, first_sample: u32) -> Result<Self> {
        window.check_inside(size)?;
        let radiance = PixelBuffer::zeroed(window.area());
        let samples = first_sample..first_sample;
        Ok(Self { size, window, samples, radiance, aovs: Vec::new(), adaptive: None })
    }

    /// Makes an empty film keep the albedo and normals that guide a denoiser.
    #[must_use]
    pub fn with_guides(self) -> Self {
        self.with_channels(&Channel::GUIDES)
    }

    /// Makes an empty film keep these channels too.
    #[must_use]
    pub fn with_channels(mut self, channels: &[Channel]) -> Self {
        for channel in channels {
            if !self.has(channel) {
                let values = PixelBuffer::zeroed(self.window.area() * channel.components());
                self.aovs.push(Aov { channel: channel.clone(), values });
            }
        }
        self.aovs.sort_by(|a, b| a.channel.cmp(&b.channel));
        self
    }

    /// The memory that it takes to fill a film with these AOVs: the film, and a second one for the
    /// pass being rendered or the part being merged.
    pub(crate) fn working_bytes(window: Window, aovs: &[Channel]) -> u64 {
        let components: usize = aovs.iter().map(Channel::components).sum();
        2 * window.area() as u64 * (size_of::<[f64; 3]>() + components * size_of::<f32>()) as u64
    }

    /// Refuses a window for which there are not [`Self::working_bytes`] and `more`.
    pub(crate) fn check_room(window: Window, aovs: &[Channel], more: u64) -> Result<()> {
        let image = format!("an image of {}x{}", window.width, window.height);
        memory::check_room(image, Self::working_bytes(window, aovs) + more)
            .map_err(|why| memory::with_advice(why, "choose a smaller --size, or render crops"))
    }

    /// A clone that can be cancelled.
    pub(crate) fn copy(&self, progress: &dyn Progress) -> Result<Self> {
        let adaptive = self.adaptive.as_ref().map(|held| held.copy(progress)).transpose()?;
        if self.samples.is_empty() {
            let blank = Self::new(self.size, self.window, self.samples.start)?;
            return Ok(Self { adaptive, ..blank.with_channels(&self.channels()) });
        }
        let aovs = self.aovs.iter().map(|aov| Ok(aov.with(aov.values.copy(progress)?)));
        Ok(Self {
            radiance: self.radiance.copy(progress)?,
            aovs: aovs.collect::<Result<_>>()?,
            samples: self.samples(),
            adaptive,
            ..*self
        })
    }

    /// Adds the sums of a film whose window lies inside this one's. A channel that it lacks is
    /// dropped. The caller keeps `samples` right.
    pub(crate) fn add(&mut self, part: &Self) {
        self.aovs.retain(|aov| part.has(&aov.channel));
        self.combine(part, |sum, more| *sum += more, |sum, more| *sum += more);
        if let Some(Adaptive { tallies, .. }) = &mut self.adaptive {
            let uniform = PixelTally::of(part.samples.len() as u32);
            for (at, pixel) in self.window.indices_of(part.window).enumerate() {
                tallies[pixel].join(part.tallies().map_or(uniform, |theirs| theirs[at]));
            }
        }
    }

    /// Copies the pixels that two adaptive films share, from one with the same channels.
    pub(crate) fn paste(&mut self, other: &Self) {
        self.combine(other, |sum, new| *sum = new, |sum, new| *sum = new);
        if let (Some(ours), Some(theirs)) = (&mut self.adaptive, &other.adaptive) {
            let windows = [self.window, other.window];
            combine_rows(&mut ours.tallies, &theirs.tallies, windows, |old, new| *old = new);
            ours.state.photons_used = theirs.state.photons_used;
        }
        self.fit_samples_to_tallies();
    }

    /// Applies one operation to the radiance and another to the AOVs, in the pixels that two films
    /// share.
    fn combine(
        &mut self,
        other: &Self,
        radiance: impl Fn(&mut f64, f64),
        aovs: impl Fn(&mut f32, f32),
    ) {
        let windows = [self.window, other.window];
        combine_rows(
            self.radiance.as_flattened_mut(),
            other.radiance.as_flattened(),
            windows,
            radiance,
        );
        for aov in &mut self.aovs {
            combine_rows(
                &mut aov.values,
                other.aov(&aov.channel).unwrap_or_default(),
                windows,
                &aovs,
            );
        }
    }

    /// Multiplies one pixel's sums in every channel.
    pub(crate) fn scale(&mut self, pixel: usize, factor: f64) {
        self.radiance[pixel] = self.radiance[pixel].map(|sum| sum * factor);
        for Aov { channel, values } in &mut self.aovs {
            let sums = &mut values[pixel * channel.components()..][..channel.components()];
            sums.iter_mut().for_each(|sum| *sum *= factor as f32);
        }
    }

    /// The width and height of the whole image.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The pixels that the film covers.
    pub fn window(&self) -> Window {
        self.window
    }

    /// The sample indices that every pixel holds. After adaptive sampling, those of the pixel that
    /// has the most; see [`Self::sample_counts`].
    pub fn samples(&self) -> Range<u32> {
        self.samples.clone()
    }

    /// The channels that it holds, radiance first.
    pub fn channels(&self) -> Vec<Channel> {
        let aovs = self.aovs.iter().map(|aov| aov.channel.clone());
        [Channel::Radiance].into_iter().chain(aovs).collect()
    }

    /// The same without radiance.
    pub(crate) fn aov_channels(&self) -> Vec<Channel> {
        self.channels().split_off(1)
    }

    /// Whether it holds a channel.
    pub fn has(&self, channel: &Channel) -> bool {
        *channel == Channel::Radiance || self.aov(channel).is_some()
    }

    pub(super) fn aov(&self, channel: &Channel) -> Option<&[f32]> {
        self.aovs.iter().find(|aov| aov.channel == *channel).map(|aov| &*aov.values)
    }
}

/// Combines the values of two windows, in the pixels that they share.
fn combine_rows<T: Copy>(
    ours: &mut [T],
    theirs: &[T],
    [our_window, their_window]: [Window; 2],
    combine: impl Fn(&mut T, T),
) {
    let (components, shared) = (ours.len() / our_window.area(), our_window.within(their_window));
    for y in shared.rows() {
        let row = |window: Window| {
            let first = components * window.index(shared.x, y);
            first..first + components * shared.width as usize
        };
        let pairs = ours[row(our_window)].iter_mut().zip(&theirs[row(their_window)]);
        pairs.for_each(|(ours, &theirs)| combine(ours, theirs));
    }
}

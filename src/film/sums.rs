//! The film: for each channel and pixel, the sum of the samples so far, under a box filter.

use super::Window;
use super::buffer::PixelBuffer;
use super::channel::{Aov, Channel};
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
    /// The sample indices that every pixel holds.
    pub(crate) samples: Range<u32>,
    /// Row by row over the window. It is in f64, so that millions of samples add up without loss.
    pub(crate) radiance: PixelBuffer<[f64; 3]>,
    /// The other channels, in their order.
    pub(super) aovs: Vec<Aov<PixelBuffer<f32>>>,
}

impl Film {
    /// An empty film over `window` of an image of `size`, whose samples will count from
    /// `first_sample`. Its only channel is radiance.
    pub fn new(size: [u32; 2], window: Window, first_sample: u32) -> Result<Self> {
        window.check_inside(size)?;
        let radiance = PixelBuffer::zeroed(window.area());
        Ok(Self { size, window, samples: first_sample..first_sample, radiance, aovs: Vec::new() })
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
        if self.samples.is_empty() {
            let blank = Self::new(self.size, self.window, self.samples.start)?;
            return Ok(blank.with_channels(&self.channels()));
        }
        let aovs = self.aovs.iter().map(|aov| Ok(aov.with(aov.values.copy(progress)?)));
        Ok(Self {
            radiance: self.radiance.copy(progress)?,
            aovs: aovs.collect::<Result<_>>()?,
            samples: self.samples(),
            ..*self
        })
    }

    /// Adds the sums of a film whose window lies inside this one's. A channel that it lacks is
    /// dropped. The caller keeps `samples` right.
    pub(crate) fn add(&mut self, part: &Self) {
        self.aovs.retain(|aov| part.has(&aov.channel));
        let windows = [self.window, part.window];
        add_rows(self.radiance.as_flattened_mut(), part.radiance.as_flattened(), windows);
        for aov in &mut self.aovs {
            add_rows(&mut aov.values, part.aov(&aov.channel).unwrap_or_default(), windows);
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

    /// The sample indices that every pixel holds.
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

/// Adds the values of the window `part` to their places among those of the window `whole`.
fn add_rows<T: std::ops::AddAssign + Copy>(sums: &mut [T], more: &[T], [whole, part]: [Window; 2]) {
    let components = more.len() / part.area();
    for (y, row) in part.rows().zip(more.chunks(components * part.width as usize)) {
        let sums = &mut sums[components * whole.index(part.x, y)..];
        sums.iter_mut().zip(row).for_each(|(sum, &more)| *sum += more);
    }
}

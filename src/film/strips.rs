//! Dividing a film among threads. A strip is a run of pixels that one thread takes through all the
//! samples of a pass, so no two threads ever add to the same pixel.

use super::channel::Aov;
use super::{Channel, Film, SampleBuffer};
use std::mem;
use std::ops::Range;
use std::sync::Mutex;

/// The most samples in a strip, and so the slots that one takes in a [`SampleBuffer`].
pub const STRIP_SAMPLES: usize = 4096;

/// The sums of a run of pixels, in every channel.
pub struct Strip<'a> {
    /// The index of its first pixel in the window, counted row by row.
    pub first_pixel: usize,
    radiance: &'a mut [[f64; 3]],
    pub(super) aovs: Vec<Aov<&'a mut [f32]>>,
}

/// The strips that no thread has taken yet.
pub struct Strips<'a> {
    rest: Mutex<Strip<'a>>,
    pixels_each: usize,
}

impl<'a> Strips<'a> {
    /// For a pass of `samples` a pixel, which is at most [`STRIP_SAMPLES`].
    pub fn new(film: &'a mut Film, samples: usize) -> Self {
        let aovs = film.aovs.iter_mut();
        let aovs = aovs.map(|aov| Aov { channel: aov.channel.clone(), values: &mut *aov.values });
        let whole = Strip { first_pixel: 0, radiance: &mut film.radiance, aovs: aovs.collect() };
        Self { rest: Mutex::new(whole), pixels_each: STRIP_SAMPLES / samples }
    }

    /// The film's channels, other than radiance.
    pub fn aovs(&self) -> Vec<Channel> {
        let channels = |rest: &Strip| rest.aovs.iter().map(|aov| aov.channel.clone()).collect();
        self.rest.lock().map_or(Vec::new(), |rest| channels(&rest))
    }

    pub fn take(&self) -> Option<Strip<'a>> {
        let mut rest = self.rest.lock().ok()?;
        let pixels = self.pixels_each.min(rest.pixels());
        (pixels > 0).then(|| rest.split_off(pixels))
    }
}

impl<'a> Strip<'a> {
    pub fn pixels(&self) -> usize {
        self.radiance.len()
    }

    /// Removes the first `pixels`, and returns them.
    fn split_off(&mut self, pixels: usize) -> Self {
        let split = |aov: &mut Aov<&'a mut [f32]>| {
            let head = aov.values.split_off_mut(..pixels * aov.channel.components());
            aov.with(head.unwrap_or_default())
        };
        self.first_pixel += pixels;
        Strip {
            first_pixel: self.first_pixel - pixels,
            radiance: self.radiance.split_off_mut(..pixels).unwrap_or_default(),
            aovs: self.aovs.iter_mut().map(split).collect(),
        }
    }

    /// Adds the strip's finished samples to the film and clears their slots. Each pixel's are added
    /// in order, so the sums do not depend on how a render is cut into passes. Returns the number
    /// of samples whose radiance was not finite; those count as black.
    pub fn develop(self, buffer: &mut SampleBuffer, slots: Range<usize>) -> u64 {
        buffer.note_caught_light(slots.clone());
        let (spp, mut invalid) = (slots.len() / self.pixels(), 0);
        for (sum, samples) in
            self.radiance.iter_mut().zip(buffer.radiance[slots.clone()].chunks_mut(spp))
        {
            for sample in samples.iter_mut().map(mem::take) {
                if (sample[0] + sample[1] + sample[2]).is_finite() {
                    *sum = [0, 1, 2].map(|at| sum[at] + f64::from(sample[at]));
                } else {
                    invalid += 1;
                }
            }
        }
        for (sums, samples) in self.aovs.into_iter().zip(&mut buffer.aovs) {
            let components = sums.channel.components();
            let samples = &mut samples.values[components * slots.start..components * slots.end];
            match components {
                1 => accumulate::<1>(sums.values, samples, spp),
                2 => accumulate::<2>(sums.values, samples, spp),
                3 => accumulate::<3>(sums.values, samples, spp),
                4 => accumulate::<4>(sums.values, samples, spp),
                _ => unreachable!("a channel has at most four components"),
            }
            samples.fill(0.0);
        }
        invalid
    }
}

/// Adds each pixel's `spp` samples of `N` components to its sums, which stay in registers.
fn accumulate<const N: usize>(sums: &mut [f32], samples: &[f32], spp: usize) {
    let (sums, samples) = (sums.as_chunks_mut::<N>().0, samples.as_chunks::<N>().0);
    for (sum, samples) in sums.iter_mut().zip(samples.chunks(spp)) {
        let add = |sum: [f32; N], more: &[f32; N]| std::array::from_fn(|at| sum[at] + more[at]);
        *sum = samples.iter().fold(*sum, add);
    }
}

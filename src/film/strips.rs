//! Sharing out a film: runs of pixels that one thread takes through all of a pass's samples.

use super::{Film, Guide, SampleBuffer};
use std::ops::Range;
use std::sync::Mutex;

/// The most samples in a strip, and so the size of its bank in a buffer.
pub const STRIP_SAMPLES: usize = 4096;

pub struct Strip<'a> {
    /// The place of its first pixel in the window, row by row.
    pub first_pixel: usize,
    radiance: &'a mut [[f64; 3]],
    pub(super) guides: &'a mut [Guide],
}

/// The strips that no thread has taken yet.
pub struct Strips<'a> {
    rest: Mutex<Strip<'a>>,
    pixels_each: usize,
}

impl<'a> Strips<'a> {
    /// `samples` a pixel must fit in a strip.
    pub fn new(film: &'a mut Film, samples: usize) -> Self {
        let guides = film.guides.as_deref_mut().unwrap_or_default();
        let rest = Mutex::new(Strip { first_pixel: 0, radiance: &mut film.radiance, guides });
        Self { rest, pixels_each: STRIP_SAMPLES / samples }
    }

    pub fn take(&self) -> Option<Strip<'a>> {
        let mut rest = self.rest.lock().ok()?;
        let pixels = self.pixels_each.min(rest.radiance.len());
        rest.first_pixel += pixels;
        (pixels > 0).then(|| Strip {
            first_pixel: rest.first_pixel - pixels,
            radiance: rest.radiance.split_off_mut(..pixels).unwrap_or_default(),
            guides: rest.guides.split_off_mut(..pixels).unwrap_or_default(),
        })
    }
}

impl Strip<'_> {
    pub fn pixels(&self) -> usize {
        self.radiance.len()
    }

    /// Moves the strip's finished samples from a ledger to the film, each pixel's in order, so
    /// that the sums do not depend on how a render is cut up. Returns how many were not finite.
    pub fn develop(self, buffer: &mut SampleBuffer, slots: Range<usize>) -> u64 {
        let (samples, mut invalid) = (slots.len() / self.radiance.len(), 0);
        for (sum, samples) in
            self.radiance.iter_mut().zip(buffer.radiance[slots.clone()].chunks_mut(samples))
        {
            for sample in samples.iter_mut().map(std::mem::take) {
                if (sample[0] + sample[1] + sample[2]).is_finite() {
                    *sum = [0, 1, 2].map(|channel| sum[channel] + f64::from(sample[channel]));
                } else {
                    invalid += 1;
                }
            }
        }
        let guides = buffer.guides.get_mut(slots).unwrap_or_default();
        for (sum, samples) in self.guides.iter_mut().zip(guides.chunks_mut(samples)) {
            for Guide { albedo, normal } in samples.iter_mut().map(std::mem::take) {
                sum.albedo = [0, 1, 2].map(|channel| sum.albedo[channel] + albedo[channel]);
                sum.normal = [0, 1, 2].map(|axis| sum.normal[axis] + normal[axis]);
            }
        }
        invalid
    }
}

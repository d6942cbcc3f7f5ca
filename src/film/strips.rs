//! Dividing a film among threads. A strip is a run of pixels that one thread takes through all the
//! samples of a run of steps, so no two threads ever add to the same pixel.

use super::channel::Aov;
use super::slots::StripSlots;
use super::{Channel, Film, PixelTally, Plan, SampleBuffer};
use std::ops::Range;
use std::sync::Mutex;

/// The most samples in a strip, and so the slots that one takes in a [`SampleBuffer`].
pub const STRIP_SAMPLES: usize = 4096;
/// The most pixels in a strip, of which few may take samples.
const STRIP_PIXELS: usize = 1 << 15;

/// The sums of a run of pixels, in every channel.
struct Sums<'a> {
    /// The index of its first pixel in the window, counted row by row.
    first_pixel: usize,
    radiance: &'a mut [[f64; 3]],
    aovs: Vec<Aov<&'a mut [f32]>>,
    /// Empty unless the film is adaptive.
    tallies: &'a mut [PixelTally],
}

/// A run of pixels, and the samples that are to be added to them.
pub struct Strip<'a> {
    sums: Sums<'a>,
    pub slots: StripSlots,
}

/// The strips that no thread has taken yet.
pub struct Strips<'a> {
    rest: Mutex<Sums<'a>>,
    run: Range<u32>,
    /// For an adaptive film, the plan that the run is part of.
    plan: Option<&'a Plan>,
    first_sample: u32,
}

impl<'a> Strips<'a> {
    /// For one of the runs of a plan.
    pub fn new(film: &'a mut Film, plan: &'a Plan, run: Range<u32>) -> Self {
        let aovs = film.aovs.iter_mut();
        let aovs = aovs.map(|aov| Aov { channel: aov.channel.clone(), values: &mut *aov.values });
        let plan = film.adaptive.is_some().then_some(plan);
        let whole = Sums {
            first_pixel: 0,
            radiance: &mut film.radiance,
            aovs: aovs.collect(),
            tallies: film.adaptive.as_mut().map_or(&mut [], |adaptive| &mut adaptive.tallies),
        };
        Self { rest: Mutex::new(whole), run, plan, first_sample: film.samples.start }
    }

    /// The film's channels, other than radiance.
    pub fn aovs(&self) -> Vec<Channel> {
        let channels = |rest: &Sums| rest.aovs.iter().map(|aov| aov.channel.clone()).collect();
        self.rest.lock().map_or(Vec::new(), |rest| channels(&rest))
    }

    /// The next strip that has any samples to take.
    pub fn take(&self) -> Option<Strip<'a>> {
        let Some(plan) = self.plan else {
            let sums = self.split_off(|_| STRIP_SAMPLES / self.run.len())?;
            let slots = StripSlots::Even { pixels: sums.radiance.len(), samples: self.run.clone() };
            return Some(Strip { sums, slots });
        };
        loop {
            let sums = self.split_off(|rest| {
                let mut total = 0;
                let fits = |samples: &Range<u32>| {
                    total += samples.len();
                    total <= STRIP_SAMPLES
                };
                self.samples_in(rest, plan).take(STRIP_PIXELS).take_while(fits).count()
            })?;
            let slots = StripSlots::listed(self.samples_in(&sums, plan), self.first_sample);
            if slots.count() > 0 {
                return Some(Strip { sums, slots });
            }
        }
    }

    /// The samples that each pixel of an adaptive film takes.
    fn samples_in(&self, sums: &Sums, plan: &Plan) -> impl Iterator<Item = Range<u32>> {
        let pixels = (sums.first_pixel..).zip(sums.tallies.iter());
        pixels
            .map(|(pixel, tally)| plan.samples_of(pixel, tally.next(self.first_sample), &self.run))
    }

    /// Takes as many of the pixels that are left as `choose` says.
    fn split_off(&self, choose: impl Fn(&Sums) -> usize) -> Option<Sums<'a>> {
        let mut rest = self.rest.lock().ok()?;
        let pixels = choose(&rest).min(rest.radiance.len());
        let split = |aov: &mut Aov<&'a mut [f32]>| {
            let head = aov.values.split_off_mut(..pixels * aov.channel.components());
            aov.with(head.unwrap_or_default())
        };
        rest.first_pixel += pixels;
        (pixels > 0).then(|| Sums {
            first_pixel: rest.first_pixel - pixels,
            radiance: rest.radiance.split_off_mut(..pixels).unwrap_or_default(),
            aovs: rest.aovs.iter_mut().map(split).collect(),
            tallies: rest.tallies.split_off_mut(..pixels).unwrap_or_default(),
        })
    }
}

impl Strip<'_> {
    /// The index of its first pixel in the window, counted row by row.
    pub fn first_pixel(&self) -> usize {
        self.sums.first_pixel
    }

    pub(super) fn aovs(&self) -> &[Aov<&mut [f32]>] {
        &self.sums.aovs
    }

    /// Adds the strip's finished samples to the film and clears their slots. Each pixel's are added
    /// in order, so the sums do not depend on how a render is cut into passes. Returns the number
    /// of samples whose radiance was not finite; those count as black.
    pub fn develop(self, buffer: &mut SampleBuffer, held: Range<usize>) -> u64 {
        let Self { sums, slots } = self;
        buffer.note_caught_light(held.clone());
        let (radiance, mut invalid) = (&mut buffer.radiance[held.clone()], 0);
        if let StripSlots::Listed { pixels, kept, .. } = &slots {
            let samples = radiance.iter().zip(&mut buffer.rays[held.clone()]);
            for (&pixel, (&sample, rays)) in pixels.iter().zip(samples) {
                sums.tallies[pixel as usize].measure(sample, std::mem::take(rays));
            }
            let tallies = sums.tallies.iter_mut().zip(kept);
            tallies.for_each(|(tally, kept)| tally.count += kept.len() as u32);
        }
        for (pixel, sum) in sums.radiance.iter_mut().enumerate() {
            for sample in &radiance[slots.kept_by(pixel)] {
                if (sample[0] + sample[1] + sample[2]).is_finite() {
                    *sum = [0, 1, 2].map(|at| sum[at] + f64::from(sample[at]));
                } else {
                    invalid += 1;
                }
            }
        }
        radiance.fill([0.0; 3]);
        for (sums, samples) in sums.aovs.into_iter().zip(&mut buffer.aovs) {
            let components = sums.channel.components();
            let samples = &mut samples.values[components * held.start..components * held.end];
            match components {
                1 => accumulate::<1>(sums.values, samples, &slots),
                2 => accumulate::<2>(sums.values, samples, &slots),
                3 => accumulate::<3>(sums.values, samples, &slots),
                4 => accumulate::<4>(sums.values, samples, &slots),
                _ => unreachable!("a channel has at most four components"),
            }
            samples.fill(0.0);
        }
        invalid
    }
}

/// Adds each pixel's samples of `N` components to its sums, which stay in registers.
fn accumulate<const N: usize>(sums: &mut [f32], samples: &[f32], slots: &StripSlots) {
    let (sums, samples) = (sums.as_chunks_mut::<N>().0, samples.as_chunks::<N>().0);
    for (pixel, sum) in sums.iter_mut().enumerate() {
        let add = |sum: [f32; N], more: &[f32; N]| std::array::from_fn(|at| sum[at] + more[at]);
        *sum = samples[slots.kept_by(pixel)].iter().fold(*sum, add);
    }
}

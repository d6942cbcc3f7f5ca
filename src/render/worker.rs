//! One thread's share of a pass: the bounce loop.

use super::lens::Lens;
use crate::accel::{Hit, Ray};
use crate::film::{STRIP_SAMPLES, Strip, Strips, Window};
use crate::photons::Reading;
use crate::progress::Progress;
use crate::sampling::Sampler;
use crate::simd::{Float, Int, Kernel, Lanes, Mask, kernel};
use crate::wavefront::{Cast, Counters, Entry, Path, Rules, Stage, WAVE_PATHS, Wave};
use crate::world::Shading;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// One range of samples over one film.
pub struct Pass<'a> {
    pub rules: Rules<'a>,
    pub lens: &'a Lens,
    pub photons: Reading<'a>,
    pub seed: u64,
    pub window: Window,
    pub samples: Range<u32>,
    pub strips: Strips<'a>,
    pub timed: bool,
    pub journal: Option<&'a Mutex<Vec<Event>>>,
    pub progress: &'a dyn Progress,
    /// The paths that are finished, and all that the caller waits for.
    pub paths: (&'a AtomicU64, u64),
}

/// One ray of one sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    pub pixel: [u32; 2],
    pub sample: u32,
    /// The true hits before it.
    pub bounce: u32,
    pub cast: Cast,
    /// In the world's frame. After a false hit it is cast again with a later `near`.
    pub ray: Ray,
    pub hit: Hit,
}

struct Worker<'p, 'a, L: Lanes> {
    pass: &'p Pass<'a>,
    wave: Wave<'a, L>,
    /// The strip in each bank of the ledger. A long path holds up its own bank and no other.
    banks: Vec<Option<Strip<'a>>>,
    /// The slots whose paths are yet to start.
    unstarted: Range<usize>,
}

impl Kernel for &Pass<'_> {
    type Output = Counters;

    fn run<L: Lanes>(self) -> Counters {
        let mut wave = Wave::<L>::new(self.rules, self.photons.flow());
        wave.timed = self.timed;
        let mut worker = Worker { pass: self, wave, banks: Vec::new(), unstarted: 0..0 };
        worker.run();
        worker.wave.counters
    }
}

impl<L: Lanes> Worker<'_, '_, L> {
    fn run(&mut self) {
        while !self.pass.progress.cancelled() {
            self.write_journal();
            self.refill();
            let (wave, photons) = (&mut self.wave, self.pass.photons);
            if wave.paths.is_empty() {
                return;
            }
            wave.advance();
            wave.stage(Stage::Shade, |wave| {
                wave.collect_light();
                photons.light_bubbles(wave);
                wave.scatter_at_bubbles();
                Shading::ALL.into_iter().for_each(|shading| wave.scatter(shading));
                photons.light_landings(wave);
            });
            wave.stage(Stage::Shadow, Wave::cast_shadows);
        }
    }

    /// Starts new paths in place of those that have ended.
    fn refill(&mut self) {
        if self.unstarted.len() < self.wave.room() {
            self.develop_finished_strips();
        }
        // Whole groups of lanes keep the camera's packets together.
        while self.wave.room() >= WAVE_PATHS / 16
            && (!self.unstarted.is_empty() || self.take_strip())
        {
            let count = self.unstarted.len().min(self.wave.room() / 16 * 16);
            let slots = self.unstarted.start..self.unstarted.start + count;
            self.unstarted.start = slots.end;
            let first_pixel = self.banks[slots.start / STRIP_SAMPLES]
                .as_ref()
                .map_or(0, |strip| strip.first_pixel);
            self.wave.stage(Stage::Generate, |wave| self.pass.generate(wave, first_pixel, slots));
        }
        self.wave.stage(Stage::Generate, Wave::launch);
    }

    fn take_strip(&mut self) -> bool {
        let Some(strip) = self.pass.strips.take() else { return false };
        let bank = self.banks.iter().position(Option::is_none).unwrap_or_else(|| {
            self.banks.push(None);
            self.wave.samples.grow(self.banks.len() * STRIP_SAMPLES, &strip);
            self.banks.len() - 1
        });
        self.unstarted = self.pass.slots(bank, &strip);
        self.banks[bank] = Some(strip);
        true
    }

    fn develop_finished_strips(&mut self) {
        let (pass, banks, unstarted) = (self.pass, &mut self.banks, &self.unstarted);
        self.wave.stage(Stage::Accumulate, |wave| {
            for (bank, held) in banks.iter_mut().enumerate() {
                let is_finished = |strip: &mut Strip| {
                    let slots = pass.slots(bank, strip);
                    (unstarted.is_empty() || unstarted.end != slots.end)
                        && !is_in_flight(wave, bank)
                };
                if let Some(strip) = held.take_if(is_finished) {
                    let slots = pass.slots(bank, &strip);
                    let count = slots.len() as u64;
                    wave.counters.invalid_samples += strip.develop(&mut wave.samples, slots);
                    wave.counters.paths += count;
                    pass.progress.report(
                        "rendering",
                        pass.paths.0.fetch_add(count, Relaxed) + count,
                        pass.paths.1,
                    );
                }
            }
        });
    }

    fn write_journal(&mut self) {
        let Some(Ok(mut journal)) = self.pass.journal.map(Mutex::lock) else { return };
        let (Pass { window, samples, .. }, banks) = (self.pass, &self.banks);
        journal.extend(self.wave.take_journal().into_iter().filter_map(
            |Entry { slot, bounce, cast, ray, hit }| {
                let (strip, place) =
                    (banks[slot as usize / STRIP_SAMPLES].as_ref()?, slot as usize % STRIP_SAMPLES);
                let pixel = (strip.first_pixel + place / samples.len()) as u32;
                let pixel = [window.x + pixel % window.width, window.y + pixel / window.width];
                Some(Event {
                    pixel,
                    sample: samples.start + (place % samples.len()) as u32,
                    bounce,
                    cast,
                    ray,
                    hit,
                })
            },
        ));
    }
}

fn is_in_flight<L: Lanes>(wave: &Wave<L>, bank: usize) -> bool {
    kernel!(L, {
        for at in wave.paths.groups() {
            let (live, path) = wave.paths.get(at);
            if (live & (path.slot >> STRIP_SAMPLES.ilog2()).eq(bank as u32)).any() {
                return true;
            }
        }
        false
    })
}

impl Pass<'_> {
    /// A strip's slots hold the samples of its first pixel, then those of its second, and so on.
    fn slots(&self, bank: usize, strip: &Strip) -> Range<usize> {
        bank * STRIP_SAMPLES..bank * STRIP_SAMPLES + strip.pixels() * self.samples.len()
    }

    fn generate<L: Lanes>(&self, wave: &mut Wave<L>, first_pixel: usize, slots: Range<usize>) {
        let Window { x, y, width, .. } = self.window;
        let (first_column, first_row) = (first_pixel as u32 % width, first_pixel as u32 / width);
        kernel!(L, {
            for first in slots.clone().step_by(L::WIDTH) {
                let slot = Int::<L>::lane_numbers() + first as u32;
                let (pixel, sample) =
                    divide(slot & (STRIP_SAMPLES as u32 - 1), self.samples.len() as u32);
                let (row, column) = divide(pixel + first_column, width);
                let (x, y) = (column + x, row + (y + first_row));
                let sampler = Sampler::new(self.seed, y << 16 | x, sample + self.samples.start);
                let leg = self.lens.sample([x.to_float(), y.to_float()], &sampler);
                wave.start(
                    Mask::first(slots.end - first),
                    Path::new(leg, sampler, slot),
                    self.lens.may_be_immersed,
                );
            }
        });
    }
}

/// The quotient and remainder of numbers under a million.
#[inline(always)]
fn divide<L: Lanes>(number: Int<L>, by: u32) -> (Int<L>, Int<L>) {
    let quotient = ((number.to_float() + 0.5) * Float::splat(1.0 / by as f32)).truncate();
    (quotient, number - quotient * by)
}

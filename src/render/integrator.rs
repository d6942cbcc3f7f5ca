//! The integrator's bounce loop: one thread's share of a pass.

use super::camera::ThinLens;
use super::compositor::Compositor;
use super::pilot_grid::GridPixels;
use super::transport::{CameraPath, CameraState, CameraTransport};
use crate::accel::{Hit, Query, Ray};
use crate::film::{STRIP_SAMPLES, SampleBuffer, Strip, Strips, Window, divide};
use crate::photons::Lighting;
use crate::photons::learning::CameraLog;
use crate::progress::Progress;
use crate::sampling::Sampler;
use crate::simd::{Float, Int, Kernel, Lanes, Mask, One, inlined, kernel};
use crate::wavefront::{
    Cast, Counters, JournalEntry, Path, Stage, TraceSettings, WAVE_PATHS, Wave,
};
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

/// One run of samples over one film.
pub struct Pass<'a> {
    pub settings: TraceSettings<'a>,
    pub lens: &'a ThinLens,
    pub lighting: Option<Lighting<'a>>,
    /// In a pilot render, where the film's pixels lie in the image.
    pub grid: Option<&'a GridPixels>,
    pub seed: u64,
    pub window: Window,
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
    wave: Wave<'a, L, CameraState<L>>,
    transport: CameraTransport<'a, L>,
    compositor: Option<Compositor<'a>>,
    /// This round's rays, if the pass keeps a journal.
    rays: Option<Vec<JournalEntry>>,
    /// The strip in each bank of the sample buffer. A long path holds up its own bank and no other.
    banks: Vec<Option<Strip<'a>>>,
    /// The slots whose paths are yet to start.
    unstarted: Range<usize>,
}

impl Kernel for &Pass<'_> {
    type Output = (Counters, CameraLog);

    fn run<L: Lanes>(self) -> Self::Output {
        let mut worker = Worker::<L> {
            pass: self,
            wave: Wave::from_camera(self.settings),
            transport: CameraTransport::new(self.settings, self.lighting),
            compositor: Compositor::new(self.settings.world, self.lens, self.strips.aovs()),
            rays: self.journal.map(|_| Vec::new()),
            banks: Vec::new(),
            unstarted: 0..0,
        };
        worker.run();
        let mut counters = worker.wave.counters;
        counters += worker.transport.shadows.counters;
        counters += worker.transport.merges.counters;
        (counters, worker.transport.photons.map(|photons| photons.log).unwrap_or_default())
    }
}

impl<L: Lanes> Worker<'_, '_, L> {
    fn run(&mut self) {
        while !self.pass.progress.cancelled() {
            self.write_journal();
            self.stage(Stage::Accumulate, Self::develop_finished_strips);
            self.stage(Stage::Generate, Self::start_paths);
            if self.wave.paths.is_empty() {
                return;
            }
            self.stage(Stage::Intersect, Self::intersect);
            self.stage(Stage::Media, |worker| worker.wave.resolve_media(&mut ()));
            self.stage(Stage::Shade, |Self { wave, transport, compositor, .. }| {
                if let Some(compositor) = compositor {
                    compositor.observe(wave, transport);
                }
                transport.add_emission(wave);
                wave.scatter_at_bubbles(transport);
                wave.scatter(transport);
                wave.scatter_in_media(transport);
            });
            self.stage(Stage::Shadow, |Self { transport, rays, .. }| {
                transport.shadows.deliver(&mut transport.samples, rays.as_mut());
                transport.merges.deliver_past_dielectrics(&mut transport.samples);
            });
        }
    }

    /// Runs `work`, and charges its time to a stage.
    fn stage(&mut self, stage: Stage, work: impl FnOnce(&mut Self)) {
        let start = self.pass.timed.then(Instant::now);
        work(self);
        self.wave.counters.stage_seconds[stage as usize] +=
            start.map_or(0.0, |start| start.elapsed().as_secs_f64());
    }

    fn intersect(&mut self) {
        self.wave.start_flights();
        self.wave.intersect(Query::Closest);
        if let Some(rays) = &mut self.rays {
            self.wave.record(Cast::Path, |state| state.delivery.slot, rays);
        }
        if self.transport.samples.counts_rays() {
            count_rays(&self.wave, &mut self.transport.samples);
        }
    }

    /// Starts new paths in place of those that have ended.
    fn start_paths(&mut self) {
        // Whole groups of lanes keep the camera's packets together.
        while self.wave.room() >= WAVE_PATHS / 16
            && (!self.unstarted.is_empty() || self.take_strip())
        {
            let count = self.unstarted.len().min(self.wave.room() / 16 * 16);
            let slots = self.unstarted.start..self.unstarted.start + count;
            self.unstarted.start = slots.end;
            let strip =
                self.banks[slots.start / STRIP_SAMPLES].as_ref().expect("a strip was taken");
            self.transport.photons.iter_mut().for_each(|photons| photons.start(slots.clone()));
            self.transport.samples.start_opaque(slots.clone());
            self.pass.generate(&mut self.wave, strip, slots);
        }
        let media = &self.wave.world.media;
        self.wave.launch(
            inlined!(|path: &mut CameraPath<L>| {
                let delivery = &mut path.payload.delivery;
                delivery.scale = delivery.scale * media.get(path.media.winner).ior.squared();
            }),
            &mut (),
        );
    }

    fn take_strip(&mut self) -> bool {
        let Some(strip) = self.pass.strips.take() else { return false };
        let bank = self.banks.iter().position(Option::is_none).unwrap_or_else(|| {
            self.banks.push(None);
            self.transport.samples.grow(self.banks.len() * STRIP_SAMPLES, &strip);
            self.banks.len() - 1
        });
        self.unstarted = slots_of(bank, &strip);
        self.banks[bank] = Some(strip);
        true
    }

    fn develop_finished_strips(&mut self) {
        if self.unstarted.len() >= self.wave.room() {
            return;
        }
        let Self { pass, ref mut wave, ref mut transport, ref mut banks, ref unstarted, .. } =
            *self;
        for (bank, held) in banks.iter_mut().enumerate() {
            let is_finished = |strip: &mut Strip| {
                let slots = slots_of(bank, strip);
                (unstarted.is_empty() || unstarted.end != slots.end) && !is_in_flight(wave, bank)
            };
            if let Some(strip) = held.take_if(is_finished) {
                let slots = slots_of(bank, &strip);
                let count = slots.len() as u64;
                wave.counters.invalid_samples += strip.develop(&mut transport.samples, slots);
                wave.counters.paths += count;
                pass.progress.report(
                    "rendering",
                    pass.paths.0.fetch_add(count, Relaxed) + count,
                    pass.paths.1,
                );
            }
        }
    }

    fn write_journal(&mut self) {
        let Some(Ok(mut journal)) = self.pass.journal.map(Mutex::lock) else { return };
        let (Pass { window, .. }, banks) = (self.pass, &self.banks);
        journal.extend(self.rays.iter_mut().flat_map(|rays| rays.drain(..)).filter_map(
            |JournalEntry { tag: slot, bounce, cast, ray, hit }| {
                let strip = banks[slot as usize / STRIP_SAMPLES].as_ref()?;
                let (pixel, sample) =
                    strip.slots.contents::<One>((slot % STRIP_SAMPLES as u32).into());
                let pixel = strip.first_pixel() as u32 + pixel.to_array()[0];
                let pixel = [window.x + pixel % window.width, window.y + pixel / window.width];
                Some(Event { pixel, sample: sample.to_array()[0], bounce, cast, ray, hit })
            },
        ));
    }
}

fn slots_of(bank: usize, strip: &Strip) -> Range<usize> {
    bank * STRIP_SAMPLES..bank * STRIP_SAMPLES + strip.slots.count()
}

fn count_rays<L: Lanes>(wave: &Wave<L, CameraState<L>>, samples: &mut SampleBuffer) {
    kernel!(L, {
        for at in wave.paths.groups() {
            let (live, path) = wave.paths.get(at);
            samples.count_rays(live, path.payload.delivery.slot, 1);
        }
    })
}

fn is_in_flight<L: Lanes>(wave: &Wave<L, CameraState<L>>, bank: usize) -> bool {
    kernel!(L, {
        for at in wave.paths.groups() {
            let (live, path) = wave.paths.get(at);
            if (live & (path.payload.delivery.slot >> STRIP_SAMPLES.ilog2()).eq(bank as u32)).any()
            {
                return true;
            }
        }
        false
    })
}

impl Pass<'_> {
    /// Renders the pass on all threads.
    pub fn render(&self) -> (Counters, CameraLog) {
        let work = |_| self.settings.run(self);
        let shares: Vec<_> = (0..rayon::current_num_threads()).into_par_iter().map(work).collect();
        let (mut counters, mut log) = (Counters::default(), CameraLog::default());
        for (work, more) in shares {
            counters += work;
            log.append(more);
        }
        (counters, log)
    }

    fn generate<L: Lanes>(
        &self,
        wave: &mut Wave<L, CameraState<L>>,
        strip: &Strip,
        slots: Range<usize>,
    ) {
        let Window { x, y, width, .. } = self.window;
        let first_pixel = strip.first_pixel() as u32;
        let (first_column, first_row) = (first_pixel % width, first_pixel / width);
        kernel!(L, {
            for first in slots.clone().step_by(L::WIDTH) {
                let slot = Int::<L>::lane_numbers() + first as u32;
                let (pixel, sample) = strip.slots.contents(slot & (STRIP_SAMPLES as u32 - 1));
                let (row, column) = divide(pixel + first_column, width);
                let (x, y) = (column + x, row + (y + first_row));
                let sampler = Sampler::new(self.seed, y << 16 | x, sample);
                let (mut corner, mut importance) =
                    ([x.to_float(), y.to_float()], Float::splat(1.0));
                if let Some(GridPixels { stride, importance: weights }) = self.grid {
                    corner = [
                        (corner[0] + 0.5).mul_add(stride[0], -0.5),
                        (corner[1] + 0.5).mul_add(stride[1], -0.5),
                    ];
                    importance = (y * width + x).look_up(weights).as_float();
                }
                let ray = self.lens.sample(corner, &sampler);
                wave.start(
                    Mask::first(slots.end - first),
                    Path::new(ray, sampler, CameraState::new(slot, importance)),
                    self.lens.may_be_immersed,
                );
            }
        });
    }
}

//! The bounce loop of photons, on the same stages as the camera's paths.

use super::caustics::{self, Photon};
use super::clouds::{CloudTable, Deposits};
use super::emit::Emitter;
use crate::error::Result;
use crate::progress::Progress;
use crate::sampling::{Aim, Sampler};
use crate::simd::{Int, Kernel, Lanes, Mask, kernel};
use crate::wavefront::{Counters, Flow, History, Path, Rules, WAVE_PATHS, Wave};
use crate::world::Shading;
use rayon::prelude::*;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Photons that a thread takes at a time.
const BATCH: u32 = WAVE_PATHS as u32 / 8;

/// Fewer photons than this take too little time to show.
const WORTH_REPORTING: u32 = 1 << 20;

#[derive(Clone, Copy)]
pub enum Goal<'a> {
    /// Photons end where they land, and lose a share at each bubble that the table lights.
    Caustics(Option<(&'a CloudTable, f32)>),
    /// Photons leave their power at each bubble, and head for `rebound` off diffuse surfaces.
    Clouds { deposits: &'a Deposits, rebound: &'a Aim },
}

/// One set of photons.
pub struct Volley<'a> {
    pub rules: Rules<'a>,
    pub emitter: &'a Emitter,
    pub by_photons: &'a [u32],
    pub goal: Goal<'a>,
    pub seed: u64,
    /// Tells this set's random numbers from those of every other.
    pub sequence: u32,
    pub count: u32,
    pub progress: &'a dyn Progress,
}

/// What one thread's photons came to.
#[derive(Default)]
pub struct Haul {
    rays: u64,
    /// Caustic photons, each with its number in the volley.
    pub landed: Vec<(u32, Photon)>,
    /// The photons that left a bubble in each cell.
    pub visits: Vec<u32>,
}

impl Volley<'_> {
    /// Traces the photons on all threads.
    pub fn shoot(&self, counters: &mut Counters) -> Result<Vec<Haul>> {
        let started = AtomicU32::new(0);
        let work = |_| self.rules.run(Share { volley: self, started: &started });
        let hauls: Vec<Haul> =
            (0..rayon::current_num_threads()).into_par_iter().map(work).collect();
        counters.rays += hauls.iter().map(|haul| haul.rays).sum::<u64>();
        counters.photon_paths += u64::from(started.into_inner().min(self.count));
        self.progress.go_on().map(|()| hauls)
    }

    fn start<L: Lanes>(&self, wave: &mut Wave<L>, first: u32) {
        let end = self.count.min(first + BATCH);
        kernel!(L, {
            for first in (first..end).step_by(L::WIDTH) {
                let number = Int::<L>::lane_numbers() + first;
                // No pixel's sequence has its top bit set.
                let sampler = Sampler::new(self.seed, (self.sequence | 1 << 31).into(), number);
                let (shines, photon) = self.emitter.emit(wave.world, sampler);
                let history =
                    photon.history | (photon.slot.look_up(self.by_photons) & History::GLINTED);
                let photon = Path {
                    slot: number,
                    history,
                    scale: photon.scale / self.count as f32,
                    ..photon
                };
                let (chosen, from_afar) =
                    (shines & Mask::first((end - first) as usize), photon.leg.near.lt(0.0));
                wave.start(chosen & from_afar, photon, false);
                wave.start(chosen & !from_afar, photon, self.emitter.may_be_immersed);
            }
        });
    }
}

struct Share<'a> {
    volley: &'a Volley<'a>,
    started: &'a AtomicU32,
}

impl Kernel for Share<'_> {
    type Output = Haul;

    fn run<L: Lanes>(self) -> Haul {
        let Self { volley, started } = self;
        let rebound =
            if let Goal::Clouds { rebound, .. } = volley.goal { Some(rebound) } else { None };
        let (mut wave, mut haul) =
            (Wave::<L>::new(volley.rules, Flow::FromLights { rebound }), Haul::default());
        let take = || {
            started.fetch_update(Relaxed, Relaxed, |first| {
                (first < volley.count).then_some(first + BATCH)
            })
        };
        while !volley.progress.cancelled() {
            while let Some(Ok(first)) = (wave.room() >= BATCH as usize).then(take) {
                volley.start(&mut wave, first);
                if volley.count >= WORTH_REPORTING {
                    volley.progress.report("tracing photons", first.into(), volley.count.into());
                }
            }
            wave.launch();
            if wave.paths.is_empty() {
                break;
            }
            wave.advance();
            match volley.goal {
                Goal::Caustics(table) => {
                    caustics::land(&mut wave, &mut haul.landed);
                    table.inspect(|(table, share)| table.dim_photons(&mut wave, *share));
                    wave.scatter_at_bubbles();
                }
                Goal::Clouds { deposits, .. } => {
                    let first = wave.paths.len();
                    wave.scatter_at_bubbles();
                    deposits.take(&mut wave, first, &mut haul.visits);
                }
            }
            Shading::ALL.into_iter().for_each(|shading| wave.scatter(shading));
        }
        Haul { rays: wave.counters.rays, ..haul }
    }
}

//! The bounce loop of photons, on the same stages as the camera's paths.

use super::History;
use super::caustics::{self, Photon};
use super::clouds::{CloudTable, Deposits};
use super::emit::PhotonEmitter;
use super::steer::steer;
use crate::accel::Query;
use crate::error::Result;
use crate::math::Vector;
use crate::optics::{Bsdf, BsdfSample};
use crate::progress::Progress;
use crate::sampling::{Aim, Sampler};
use crate::simd::{Float, Int, Kernel, Lanes, Mask, kernel, record};
use crate::wavefront::{
    Counters, Path, PathHit, TraceSettings, Transport, Vertex, WAVE_PATHS, Wave,
};
use crate::world::World;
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
pub struct PhotonPass<'a> {
    pub settings: TraceSettings<'a>,
    pub emitter: &'a PhotonEmitter,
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
pub struct PassResult {
    rays: u64,
    /// Caustic photons, each with its number in the volley.
    pub landed: Vec<(u32, Photon)>,
    /// The photons that left a bubble in each cell.
    pub visits: Vec<u32>,
}

impl PhotonPass<'_> {
    /// Traces the photons on all threads.
    pub fn shoot(&self, counters: &mut Counters) -> Result<Vec<PassResult>> {
        let started = AtomicU32::new(0);
        let work = |_| self.settings.run(Share { pass: self, started: &started });
        let results: Vec<PassResult> =
            (0..rayon::current_num_threads()).into_par_iter().map(work).collect();
        counters.rays += results.iter().map(|result| result.rays).sum::<u64>();
        counters.photon_paths += u64::from(started.into_inner().min(self.count));
        self.progress.go_on().map(|()| results)
    }

    fn start<L: Lanes>(&self, wave: &mut Wave<L, PhotonState<L>>, first: u32) {
        let end = self.count.min(first + BATCH);
        kernel!(L, {
            for first in (first..end).step_by(L::WIDTH) {
                let number = Int::<L>::lane_numbers() + first;
                // No pixel's sequence has its top bit set.
                let sampler = Sampler::new(self.seed, (self.sequence | 1 << 31).into(), number);
                let (shines, mut photon) = self.emitter.emit(wave.world, sampler, self.by_photons);
                photon.payload.number = number;
                photon.payload.power = photon.payload.power / self.count as f32;
                let (chosen, from_afar) =
                    (shines & Mask::first((end - first) as usize), photon.ray.near.lt(0.0));
                wave.start(chosen & from_afar, photon, false);
                wave.start(chosen & !from_afar, photon, self.emitter.may_be_immersed);
            }
        });
    }
}

struct Share<'a> {
    pass: &'a PhotonPass<'a>,
    started: &'a AtomicU32,
}

impl Kernel for Share<'_> {
    type Output = PassResult;

    fn run<L: Lanes>(self) -> PassResult {
        let Self { pass, started } = self;
        let rebound =
            if let Goal::Clouds { rebound, .. } = pass.goal { Some(rebound) } else { None };
        let (mut wave, mut result) = (Wave::new(pass.settings), PassResult::default());
        let mut transport = PhotonTransport { world: pass.settings.world, rebound };
        let take = || {
            started.fetch_update(Relaxed, Relaxed, |first| {
                (first < pass.count).then_some(first + BATCH)
            })
        };
        while !pass.progress.cancelled() {
            while let Some(Ok(first)) = (wave.room() >= BATCH as usize).then(take) {
                pass.start::<L>(&mut wave, first);
                if pass.count >= WORTH_REPORTING {
                    pass.progress.report("tracing photons", first.into(), pass.count.into());
                }
            }
            wave.launch(|_| {}, &mut ());
            if wave.paths.is_empty() {
                break;
            }
            wave.intersect(Query::Closest);
            wave.resolve_media(&mut ());
            match pass.goal {
                Goal::Caustics(table) => {
                    caustics::land(&mut wave, &mut result.landed);
                    table.inspect(|(table, share)| table.dim_photons(&mut wave, *share));
                    wave.scatter_at_bubbles(&mut transport);
                }
                Goal::Clouds { deposits, .. } => {
                    let first = wave.paths.len();
                    wave.scatter_at_bubbles(&mut transport);
                    deposits.take(transport.world, &mut wave, first, &mut result.visits);
                }
            }
            wave.scatter(&mut transport);
        }
        PassResult { rays: wave.counters.rays, ..result }
    }
}

record! {
    pub struct PhotonState<L> {
        /// The photon's power is this times its throughput.
        pub power: Float<L>,
        /// Its place in the pass.
        pub number: Int<L>,
        pub history: History<L>,
    }
}

struct PhotonTransport<'a> {
    world: &'a World,
    /// Where photons are steered as they leave a diffuse lobe.
    rebound: Option<&'a Aim>,
}

impl<L: Lanes> Transport<L> for PhotonTransport<'_> {
    type Payload = PhotonState<L>;

    #[inline(always)]
    fn scatter<B: Bsdf<L>>(
        &mut self,
        vertex: &Vertex<L, PhotonState<L>, B>,
        mut sample: BsdfSample<L>,
    ) -> Path<L, PhotonState<L>> {
        let mut steering = Float::splat(1.0);
        if let Some(aim) = self.rebound
            && B::HAS_NON_DELTA
            && vertex.shading.has_opaque_base()
        {
            steering = steer(&mut sample, vertex.bsdf, vertex.interaction, aim);
        }
        let mut path = vertex.interaction.spawn(sample.direction, sample.transmitted);
        path.throughput = path.throughput * sample.weight;
        let state = &mut path.payload;
        state.history = state.history.after(self.world, vertex, &sample).0;
        state.power = state.power * steering * vertex.bsdf.geometry().adjoint(sample.direction);
        path
    }

    #[inline(always)]
    fn leave_bubble(
        &mut self,
        _: &PathHit<L, PhotonState<L>>,
        _: Vector<L>,
        onward: &mut Path<L, PhotonState<L>>,
        _: Mask<L>,
    ) {
        onward.payload.history = onward.payload.history.after_bubble();
    }
}

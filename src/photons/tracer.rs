//! The photon tracer: the bounce loop of photons, on the same stages as the camera's paths.

use super::EmissionGuide;
use super::mis::PhotonWeights;
use super::transport::{Goal, PassOutput, PhotonState, PhotonTransport};
use crate::accel::Query;
use crate::error::Result;
use crate::progress::Progress;
use crate::sampling::Sampler;
use crate::simd::{Int, Kernel, Lanes, Mask, inlined, kernel};
use crate::wavefront::{Counters, Path, TraceSettings, WAVE_PATHS, Wave};
use rayon::prelude::*;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Photons that a thread takes at a time.
const BATCH: u32 = WAVE_PATHS as u32 / 8;

/// The random numbers of some photons: a stretch of one Sobol sequence.
#[derive(Clone, Copy)]
pub struct PhotonSequence {
    pub seed: u64,
    pub stream: u32,
    pub first: u32,
    pub count: u32,
}

impl PhotonSequence {
    #[inline(always)]
    pub fn sampler<L: Lanes>(&self, number: Int<L>) -> Sampler<L> {
        // No pixel's sequence has its top bit set.
        Sampler::new(self.seed, (self.stream | 1 << 31).into(), number + self.first)
    }
}

/// One set of photons.
pub struct PhotonPass<'a> {
    pub settings: TraceSettings<'a>,
    pub guide: &'a EmissionGuide,
    pub goal: Goal<'a>,
    pub sequence: PhotonSequence,
    /// The number of photons that MIS reckons with.
    pub weighed_as: f32,
    pub progress: &'a dyn Progress,
}

impl PhotonPass<'_> {
    /// Traces the photons on all threads.
    pub fn trace(&self, counters: &mut Counters) -> Result<PassOutput> {
        let started = AtomicU32::new(0);
        let work = |_| self.settings.run(Worker { pass: self, started: &started });
        let shares: Vec<_> = (0..rayon::current_num_threads()).into_par_iter().map(work).collect();
        counters.photon_paths += u64::from(started.into_inner().min(self.sequence.count));
        let mut all = PassOutput::default();
        for (rays, output) in shares {
            counters.rays += rays;
            all.append(output);
        }
        self.progress.go_on().map(|()| all)
    }

    fn emit<L: Lanes>(&self, wave: &mut Wave<L, PhotonState<L>>, first: u32) {
        let (world, count) = (self.settings.world, self.sequence.count);
        let end = count.min(first + BATCH);
        kernel!(L, {
            for first in (first..end).step_by(L::WIDTH) {
                let number = Int::<L>::lane_numbers() + first;
                let sampler = self.sequence.sampler(number);
                let emitted = self.guide.emit(world, sampler);
                let (strongest, density) =
                    (emitted.power.largest(), emitted.density * self.weighed_as);
                let is_distant = emitted.light_ray.aimed(world).is_distant;
                let state = PhotonState {
                    power: strongest * (1.0 / count as f32),
                    number,
                    light: emitted.light_ray.light,
                    weights: PhotonWeights { spacing: emitted.extent / density, later: 0.0.into() },
                    light_sampling: world.lights.emitter(emitted.light_ray.light).probability
                        / density,
                    is_from_afar: is_distant,
                    is_direct: Mask::splat(true),
                };
                let photon = Path {
                    throughput: emitted.power / strongest,
                    ..Path::new(emitted.ray, sampler, state)
                };
                let shines =
                    Mask::first((end - first) as usize) & strongest.gt(0.0) & strongest.is_finite();
                let light = emitted.light_ray.light;
                let may_be_immersed = light.look_up(&world.lights.may_be_immersed).eq(1);
                wave.start(shines & !may_be_immersed, photon, false);
                wave.start(shines & may_be_immersed, photon, true);
            }
        });
    }
}

struct Worker<'a> {
    pass: &'a PhotonPass<'a>,
    started: &'a AtomicU32,
}

impl Kernel for Worker<'_> {
    /// The rays that it cast, and what its photons left.
    type Output = (u64, PassOutput);

    fn run<L: Lanes>(self) -> Self::Output {
        let Self { pass, started } = self;
        let (world, count) = (pass.settings.world, pass.sequence.count);
        let mut wave = Wave::<L, _>::new(pass.settings);
        let mut transport =
            PhotonTransport { world, goal: pass.goal, output: PassOutput::default() };
        let take = || {
            started.fetch_update(Relaxed, Relaxed, |first| (first < count).then_some(first + BATCH))
        };
        while !pass.progress.cancelled() {
            while let Some(Ok(first)) = (wave.room() >= BATCH as usize).then(take) {
                pass.emit(&mut wave, first);
                pass.progress.report("tracing photons", first.into(), count.into());
            }
            wave.launch(inlined!(|_| {}), &mut ());
            if wave.paths.is_empty() {
                break;
            }
            wave.intersect(Query::Closest);
            wave.resolve_media(&mut transport);
            wave.scatter_at_bubbles(&mut transport);
            wave.scatter(&mut transport);
        }
        (wave.counters.rays, transport.output)
    }
}

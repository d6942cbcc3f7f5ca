//! Traces the photons that a render's samples need, and keeps one cache and one pass of them.

use super::schedule::Schedule;
use super::{
    Cache, CacheStrategy, Caustics, Lighting, MergeRadius, PhotonSource, Strategy, TraceRequest,
};
use crate::error::Result;
use crate::progress::Progress;
use crate::wavefront::Counters;
use std::ops::Range;

/// The mean number of photons that leave their power in each bin of the cache.
pub const DEPOSITS_A_BIN: f32 = 14.0;

pub struct PhotonSupply<'a> {
    source: PhotonSource<'a>,
    pub strategy: Strategy,
    /// Each with the samples that it serves.
    cache: Option<(Range<u32>, Cache)>,
    caustics: Option<(Range<u32>, Caustics)>,
    is_adaptive: bool,
}

impl<'a> PhotonSupply<'a> {
    pub fn new(source: PhotonSource<'a>, strategy: Strategy) -> Self {
        Self { source, strategy, cache: None, caustics: None, is_adaptive: false }
    }

    /// Traces what a sample needs. Returns that, unless it needs none, and the first sample that
    /// needs other photons. The old photons go first, to bound the memory.
    pub fn for_sample(
        &mut self,
        schedule: Schedule,
        counters: &mut Counters,
        progress: &dyn Progress,
    ) -> Result<(Option<Lighting<'_>>, u32)> {
        let is_alike =
            std::mem::replace(&mut self.is_adaptive, schedule.is_adaptive) == schedule.is_adaptive;
        let serves = |samples: &Range<u32>| is_alike && samples.contains(&schedule.sample);
        if let Some((samples, _)) = &mut self.cache
            && samples.end == schedule.level().start
            && schedule.is_cut_short()
        {
            samples.end = schedule.level().end;
        }
        self.cache.take_if(|(samples, _)| !serves(samples));
        self.caustics.take_if(|(samples, _)| !serves(samples));
        if let Some(strategy) = self.strategy.cache.as_ref().filter(|_| self.cache.is_none()) {
            let (sequence, level) = (schedule.cache_photons(&strategy.photons), schedule.level());
            let deposits = sequence.count as f32 * strategy.photons.kept_each;
            let trust = strategy.trust * schedule.trust();
            // What the cache is not trusted with, paths must find themselves.
            let survival = strategy.survival.max((1.0 - trust).sqrt());
            let strategy = CacheStrategy { trust, survival, ..strategy.clone() };
            if let Some(cells) = self.source.cells((deposits / DEPOSITS_A_BIN).into()) {
                let request = TraceRequest { sequence, counters, progress };
                self.cache = Some((level, self.source.cache(&strategy, cells, false, request)?.0));
            }
        }
        let cache = self.cache.as_ref().map(|(_, cache)| cache);
        if let Some(photons) = self.strategy.caustics.as_ref().filter(|_| self.caustics.is_none()) {
            let (sequence, pass) = (schedule.caustic_photons(photons), schedule.pass(photons));
            let request = TraceRequest { sequence, counters, progress };
            self.caustics = Some((
                pass.clone(),
                self.source.caustics(
                    photons,
                    (
                        MergeRadius { pixel: self.source.pixel, scale: schedule.radius(photons) },
                        pass.len() as u32,
                    ),
                    cache,
                    request,
                )?,
            ));
        }
        let ends = self
            .cache
            .iter()
            .map(|held| held.0.end)
            .chain(self.caustics.iter().map(|held| held.0.end));
        let caustics = self.caustics.as_ref().map(|(_, caustics)| caustics);
        Ok(ends
            .min()
            .map_or((None, u32::MAX), |end| (Some(self.source.lighting(caustics, cache)), end)))
    }
}

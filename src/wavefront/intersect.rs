//! The intersection stage: casting the rays of a queue.

use super::{Path, RaySegment, WAVE_PATHS, Wave};
use crate::accel::{Caster, Crossing, Hit, Query, Ray};
use crate::simd::{Float, Int, Lanes, MAX_WIDTH, Mask, Record, kernel, to_rows};

/// Why a ray is cast.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cast {
    Path,
    Shadow,
}

/// One ray of one path, as it was cast.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JournalEntry {
    /// What the caller knows the path by.
    pub tag: u32,
    pub bounce: u32,
    pub cast: Cast,
    pub ray: Ray,
    pub hit: Hit,
}

/// The rays of a queue and their hits, laid out as the caster wants them.
pub struct RayBatch<'a> {
    caster: Caster<'a>,
    rays: Vec<Ray>,
    after: Vec<u32>,
    hits: Vec<Hit>,
}

impl<'a> RayBatch<'a> {
    pub fn new(caster: Caster<'a>) -> Self {
        const ROOM: usize = WAVE_PATHS + MAX_WIDTH;
        Self {
            caster,
            rays: vec![Ray::default(); ROOM],
            after: vec![0; ROOM],
            hits: vec![Hit::MISS; ROOM],
        }
    }

    #[inline(always)]
    pub fn set<L: Lanes>(&mut self, at: usize, ray: RaySegment<L>) {
        let RaySegment { origin: o, direction: d, near, after, far } = ray;
        let words = [
            o.x.bits(),
            o.y.bits(),
            o.z.bits(),
            near.bits(),
            d.x.bits(),
            d.y.bits(),
            d.z.bits(),
            far.bits(),
        ];
        to_rows(words, bytemuck::cast_slice_mut(&mut self.rays[at..]));
        after.bits().store(&mut self.after[at..]);
    }

    /// Casts the first `count` rays, and returns that count.
    pub fn cast(&mut self, count: usize, query: Query) -> u64 {
        self.caster.resume(
            &self.rays[..count],
            &self.after[..count],
            &mut self.hits[..count],
            query,
        );
        count as u64
    }

    /// The hits that the lanes will hold next. Some may be stale.
    #[inline(always)]
    pub fn later_hits<L: Lanes>(&self, at: usize) -> &[Hit] {
        &self.hits[at + L::WIDTH..][..L::WIDTH]
    }

    /// The lanes that hit something, with their distances and crossings.
    #[inline(always)]
    pub fn hits<L: Lanes>(&self, at: usize) -> (Mask<L>, Float<L>, Crossing<L>) {
        let words: &[u32] = bytemuck::cast_slice(&self.hits[at..][..L::WIDTH]);
        let [distance, crossing] = Int::load(words).unzip(Int::load(&words[L::WIDTH..]));
        let crossing = Crossing::from_bits(crossing);
        (!crossing.is_miss(), distance.as_float(), crossing)
    }
}

impl<L: Lanes, P: Record<L>> Wave<'_, L, P> {
    /// Finds the hit of each waiting path.
    pub fn intersect(&mut self, query: Query) {
        kernel!(L, {
            for at in self.paths.groups() {
                self.batch.set(at, self.paths.get(at).1.ray);
            }
        });
        self.counters.rays += self.batch.cast(self.paths.len(), query);
    }

    /// Appends the rays and hits of the last call to [`Self::intersect`].
    pub fn record(&self, cast: Cast, tag: impl Fn(P) -> Int<L>, journal: &mut Vec<JournalEntry>) {
        for at in self.paths.groups() {
            let (live, Path { payload, bounces, .. }) = self.paths.get(at);
            journal.extend(live.lanes().map(|lane| JournalEntry {
                tag: tag(payload).to_array()[lane],
                bounce: bounces.to_array()[lane],
                cast,
                ray: self.batch.rays[at + lane],
                hit: self.batch.hits[at + lane],
            }));
        }
    }
}

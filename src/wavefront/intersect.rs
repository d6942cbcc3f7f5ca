//! Casting the rays of a queue.

use super::{Leg, Path, WAVE_PATHS, Wave};
use crate::accel::{Caster, Hit, Query, Ray};
use crate::simd::{Float, Int, Lanes, MAX_WIDTH, Mask, kernel, to_rows};

/// Why a ray is cast.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cast {
    Path,
    Shadow,
}

/// One ray of one path, as it was cast.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    pub slot: u32,
    pub bounce: u32,
    pub cast: Cast,
    pub ray: Ray,
    pub hit: Hit,
}

/// The rays of a queue and their hits, laid out as the caster wants them.
pub struct Tracer<'a> {
    caster: Caster<'a>,
    rays: Vec<Ray>,
    after: Vec<u32>,
    hits: Vec<Hit>,
    /// Every path and shadow ray since it was last emptied, if one is kept.
    journal: Option<Vec<Entry>>,
}

impl<'a> Tracer<'a> {
    pub fn new(caster: Caster<'a>) -> Self {
        const ROOM: usize = WAVE_PATHS + MAX_WIDTH;
        Self {
            caster,
            rays: vec![Ray::default(); ROOM],
            after: vec![0; ROOM],
            hits: vec![Hit::MISS; ROOM],
            journal: None,
        }
    }

    #[inline(always)]
    pub fn set<L: Lanes>(&mut self, at: usize, leg: Leg<L>) {
        let Leg { origin: o, direction: d, near, after, far } = leg;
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
        after.store(&mut self.after[at..]);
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
    pub fn hits<L: Lanes>(&self, at: usize) -> (Mask<L>, Float<L>, Int<L>) {
        let words: &[u32] = bytemuck::cast_slice(&self.hits[at..][..L::WIDTH]);
        let [distance, crossing] = Int::load(words).unzip(Int::load(&words[L::WIDTH..]));
        (!crossing.eq(Hit::MISS.crossing), distance.as_float(), crossing)
    }
}

impl<L: Lanes> Wave<'_, L> {
    /// Finds the hit of each waiting path.
    pub(super) fn intersect(&mut self, cast: Cast) {
        // Where no hit can be false, any hit makes a shadow.
        let any_will_do = cast == Cast::Shadow && self.world.media.is_empty();
        self.cast_paths(if any_will_do { Query::Any } else { Query::Closest });
        if let Some(journal) = &mut self.tracer.journal {
            for at in self.paths.groups() {
                let (live, Path { slot, bounces, .. }) = self.paths.get(at);
                journal.extend(live.lanes().map(|lane| Entry {
                    slot: slot.to_array()[lane],
                    bounce: bounces.to_array()[lane],
                    cast,
                    ray: self.tracer.rays[at + lane],
                    hit: self.tracer.hits[at + lane],
                }));
            }
        }
    }

    pub(super) fn cast_paths(&mut self, query: Query) {
        kernel!(L, {
            for at in self.paths.groups() {
                self.tracer.set(at, self.paths.get(at).1.leg);
            }
        });
        self.counters.rays += self.tracer.cast(self.paths.len(), query);
    }

    /// The rays cast since the last call. The first call starts the journal.
    pub fn take_journal(&mut self) -> Vec<Entry> {
        self.tracer.journal.replace(Vec::new()).unwrap_or_default()
    }
}

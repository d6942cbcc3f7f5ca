//! Casting batches of rays: the choice of backend and instruction set, and the forming of bundles.

use super::packets::bundle::Bundle;
use super::packets::culling::{BundleStack, PACKETS};
use super::packets::handoff::Handoff;
use super::packets::triage::{BundleOutcome, Route, Triage};
use super::ray::Batch;
use super::stream::{Pending, RaySorter, Stream};
use super::work::Tally;
use super::{Bvh, Hit, Query, Ray, RayPacket, Work, scalar, single};
use crate::error::Result;
use crate::simd::{Isa, Kernel, Lanes, MAX_WIDTH, Machine, kernel};
use rayon::prelude::*;
use std::fmt;

/// A way to traverse the tree. All of them find the same hits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "render", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "render", serde(rename_all = "lowercase"))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Backend {
    /// Packets for as long as rays stay together, and the stream for the rest.
    #[default]
    Auto,
    /// One ray, one box and one path at a time.
    Scalar,
    /// Eight rays at a time, one in each lane.
    Packet,
    /// Many rays in flight, each tested against eight boxes at a time.
    Stream,
}

impl fmt::Display for Backend {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}

impl Bvh {
    /// Enough rays to meet each leaf a few times once they are sorted, and no more, since they
    /// share the cache with the tree.
    fn rays_per_batch(&self) -> usize {
        (self.bytes() / 64).clamp(1 << 14, 1 << 18)
    }

    /// How many of these rays a thread of the current pool should take at a time.
    pub(crate) fn rays_per_task(&self, rays: usize) -> usize {
        let threads = rayon::current_num_threads();
        self.rays_per_batch().min(rays / (4 * threads - 3)).next_multiple_of(MAX_WIDTH).max(1024)
    }
}

/// Casts rays at a tree on one thread, and keeps its working memory from call to call.
pub struct Caster<'a> {
    bvh: &'a Bvh,
    backend: Backend,
    machine: Machine,
    stream: Box<Stream<'a>>,
    /// The rays of a batch that the stream is to take.
    incoherent: Vec<u32>,
    sorter: RaySorter,
    /// The rays that bundles have begun and the stream is to finish.
    handoffs: Vec<Handoff>,
    stack: BundleStack,
    /// How the last calls of [`Self::cast_packet`] have fared.
    packet_triage: Triage,
}

impl<'a> Caster<'a> {
    /// Fails if the processor lacks the instruction set.
    pub fn new(bvh: &'a Bvh, backend: Backend, isa: Isa) -> Result<Self> {
        Ok(Self::on(bvh, backend, Machine::new(isa)?))
    }

    pub(crate) fn on(bvh: &'a Bvh, backend: Backend, machine: Machine) -> Self {
        let stack = BundleStack::new(bvh);
        let (incoherent, sorter, handoffs) = Default::default();
        Self {
            bvh,
            backend,
            machine,
            stream: Stream::new(bvh),
            incoherent,
            sorter,
            handoffs,
            stack,
            packet_triage: Triage::default(),
        }
    }

    /// Finds a hit for each ray. It is fastest on hundreds of rays or more, with rays that run
    /// side by side next to each other.
    ///
    /// # Panics
    /// If there are not as many hits as rays.
    pub fn cast(&mut self, rays: &[Ray], hits: &mut [Hit], query: Query) {
        self.cast_tallied(rays, hits, query, &mut ());
    }

    /// As [`Self::cast`], on every thread of the current rayon pool.
    pub fn cast_in_parallel(&self, rays: &[Ray], hits: &mut [Hit], query: Query) {
        assert_eq!(rays.len(), hits.len(), "one hit for each ray");
        let each = self.bvh.rays_per_task(rays.len());
        rays.par_chunks(each).zip(hits.par_chunks_mut(each)).for_each_init(
            || Self::on(self.bvh, self.backend, self.machine),
            |caster, (rays, hits)| caster.cast(rays, hits, query),
        );
    }

    /// Finds a hit for each of eight rays. They traverse the tree together while that pays, and
    /// else one by one. [`Self::cast`] is about twice as fast, if many rays are at hand.
    ///
    /// ```
    /// use frazil::ultraviolet::{Vec3, Vec3x8};
    /// use frazil::{Backend, Bvh, Caster, Isa, Query, RayPacket, Sphere};
    ///
    /// let bvh = Bvh::build(&[], &[Sphere { centre: [0.0, 0.0, 9.0], radius: 2.5 }])?;
    /// let origins = std::array::from_fn::<_, 8, _>(|x| Vec3::new(x as f32, 0.0, 0.0));
    /// let packet = RayPacket::new(origins.into(), Vec3x8::unit_z());
    /// let hits = Caster::new(&bvh, Backend::Auto, Isa::Auto)?.cast_packet(packet, Query::Closest);
    /// assert_eq!([0, 2, 3].map(|lane| hits[lane].distance), [6.5, 7.5, f32::INFINITY]);
    /// # Ok::<(), frazil::Error>(())
    /// ```
    pub fn cast_packet(&mut self, packet: RayPacket, query: Query) -> [Hit; 8] {
        let (rays, mut hits) = (<[Ray; 8]>::from(packet), [Hit::MISS; 8]);
        let mut batch = Batch { rays: &rays, after: &[], hits: &mut hits, query };
        match self.backend {
            Backend::Auto | Backend::Stream => self.machine.run_wide(OnePacket(self, &mut batch)),
            backend => self.run(backend, batch, &mut ()),
        }
        hits
    }

    /// As [`Self::cast`], more slowly, counting the work.
    pub fn count(&mut self, rays: &[Ray], hits: &mut [Hit], query: Query) -> Work {
        let mut work = Work::default();
        self.cast_tallied(rays, hits, query, &mut work);
        work
    }

    /// Casts rays that each go on after the crossing `after` at their `near`.
    pub(crate) fn resume(&mut self, rays: &[Ray], after: &[u32], hits: &mut [Hit], query: Query) {
        self.run(self.backend, Batch { rays, after, hits, query }, &mut ());
    }

    fn cast_tallied(
        &mut self,
        rays: &[Ray],
        hits: &mut [Hit],
        query: Query,
        tally: &mut impl Tally,
    ) {
        assert_eq!(rays.len(), hits.len(), "one hit for each ray");
        let chunk = self.bvh.rays_per_batch();
        for (rays, hits) in rays.chunks(chunk).zip(hits.chunks_mut(chunk)) {
            self.run(self.backend, Batch { rays, after: &[], hits, query }, tally);
        }
    }

    fn run(&mut self, backend: Backend, mut batch: Batch, tally: &mut impl Tally) {
        match backend {
            Backend::Scalar => self.machine.run_scalar(OneByOne(self.bvh, &mut batch, tally)),
            _ => self.machine.run_wide(InLanes(self, backend, &mut batch, tally)),
        }
    }

    /// Casts the batch in bundles of up to `N` packets. If that is more than one, incoherent rays
    /// are left to the stream. Returns what the last bundle did.
    fn bundles<L: Lanes, const N: usize>(
        &mut self,
        batch: &mut Batch,
        tally: &mut impl Tally,
    ) -> BundleOutcome {
        kernel!(L, {
            let (mut bundle, mut next) = (Bundle::<L, N>::new(self.bvh, batch.query), 0);
            let (mut triage, mut outcome) = (Triage::default(), BundleOutcome::default());
            while next < batch.rays.len() {
                let mut first = next;
                while next < batch.rays.len() && !bundle.is_full() {
                    let rays = next..batch.rays.len().min(next + L::WIDTH);
                    batch.prefetch(next + 4 * L::WIDTH, L::WIDTH);
                    let mut route = match N {
                        1 => Route::Bundle,
                        _ => triage.route(&batch.rays[rays.clone()], &batch.rays[first]),
                    };
                    if route == Route::Bundle {
                        route = bundle.add(batch, rays.clone());
                    }
                    if route == Route::NextBundle {
                        break;
                    }
                    next = rays.end;
                    if route == Route::Stream {
                        self.incoherent.extend(rays.start as u32..rays.end as u32);
                        if !bundle.is_empty() {
                            break;
                        }
                        first = next;
                    }
                }
                if !bundle.is_empty() {
                    let memory = (&mut self.stack, &mut self.handoffs);
                    outcome = bundle.cast((first, batch.hits), memory, tally);
                    triage.learn(outcome);
                }
            }
            outcome
        })
    }
}

struct OneByOne<'a, 'b, T>(&'a Bvh, &'a mut Batch<'b>, &'a mut T);

impl<T: Tally> Kernel for OneByOne<'_, '_, T> {
    type Output = ();

    fn run<L: Lanes>(self) {
        kernel!(L, scalar::cast::<L>(self.0, self.1, self.2));
    }
}

struct OnePacket<'a, 'b, 'c>(&'a mut Caster<'c>, &'a mut Batch<'b>);

impl Kernel for OnePacket<'_, '_, '_> {
    type Output = ();

    fn run<L: Lanes>(self) {
        let Self(caster, batch) = self;
        if caster.packet_triage.route(batch.rays, &batch.rays[0]) == Route::Stream {
            for (ray, hit) in batch.rays.iter().zip(&mut *batch.hits) {
                *hit = single::cast::<L::Eight>(caster.bvh, ray, batch.query);
            }
        } else {
            // A ray that goes alone takes about twice as long over a node as one in the stream.
            let outcome = caster.bundles::<L::Eight, 1>(batch, &mut ());
            caster.packet_triage.learn(BundleOutcome { visits: 2 * outcome.visits, ..outcome });
        }
    }
}

struct InLanes<'a, 'b, 'c, T>(&'a mut Caster<'c>, Backend, &'a mut Batch<'b>, &'a mut T);

impl<T: Tally> Kernel for InLanes<'_, '_, '_, T> {
    type Output = ();

    fn run<L: Lanes>(self) {
        let Self(caster, backend, batch, tally) = self;
        caster.incoherent.clear();
        caster.handoffs.clear();
        match backend {
            Backend::Packet => _ = caster.bundles::<L::Eight, 1>(batch, tally),
            Backend::Auto => _ = caster.bundles::<L, PACKETS>(batch, tally),
            _ => caster.incoherent.extend(0..batch.rays.len() as u32),
        }
        if caster.incoherent.is_empty() && caster.handoffs.is_empty() {
            return;
        }
        let incoherent = caster.sorter.order(caster.bvh, batch.rays, &caster.incoherent);
        kernel!(
            L,
            caster.stream.cast::<L>(
                batch,
                Pending { fresh: incoherent, handoffs: &caster.handoffs },
                tally
            )
        );
    }
}

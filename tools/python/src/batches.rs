//! Sharing a query's rays or points among threads, in batches between which it can be stopped.

use crate::job::{Job, raised};
use frazil::{Backend, Bvh, Caster, Error, Hit, Isa, Progress, Query, Ray};
use pyo3::prelude::*;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

/// How many rays a thread casts at a time: enough to fill a caster, few enough to stay in cache.
const BATCH_RAYS: Range<usize> = 1 << 10..1 << 14;
/// The same for queries that go one by one, each of which may have to visit the whole tree.
pub const BATCH_QUERIES: usize = 32;

pub fn rays_per_batch(rays: usize, job: &Job) -> usize {
    (rays / (4 * job.threads())).next_power_of_two().clamp(BATCH_RAYS.start, BATCH_RAYS.end)
}

pub fn batches(len: usize, size: usize) -> impl ExactSizeIterator<Item = Range<usize>> + Send {
    (0..len).step_by(size).map(move |start| start..len.min(start + size))
}

/// Does each task, with the GIL released and some `scratch` memory for each thread. A single task
/// is done on the calling thread, since it may take less time than to wake another.
pub fn run_tasks<T: Send, S>(
    py: Python,
    job: &Job,
    tasks: Vec<T>,
    scratch: impl Fn() -> S + Sync + Send,
    work: impl Fn(&mut S, T) -> frazil::Result<()> + Sync + Send,
) -> PyResult<()> {
    if tasks.len() <= 1 {
        let all = || tasks.into_iter().try_for_each(|task| work(&mut scratch(), task));
        return py.detach(all).map_err(raised);
    }
    let (done, total) = (AtomicU64::new(0), tasks.len() as u64);
    job.run_scoped(|watcher| {
        tasks.into_par_iter().try_for_each_init(scratch, |scratch, task| {
            if watcher.cancelled() {
                return Err(Error::Cancelled);
            }
            let done = done.fetch_add(1, Ordering::Relaxed);
            if done % total.div_ceil(1000) == 0 {
                watcher.report("querying the BVH", done, total);
            }
            work(scratch, task)
        })
    })
}

/// One thread's caster, and its current batch.
pub struct Worker<'a> {
    caster: Caster<'a>,
    pub rays: Vec<Ray>,
    hits: Vec<Hit>,
}

impl<'a> Worker<'a> {
    pub fn new(tree: &'a Bvh) -> Self {
        let caster = Caster::new(tree, Backend::Auto, Isa::Auto);
        let caster = caster.expect("`Auto` is an instruction set that the processor has");
        Self { caster, rays: Vec::new(), hits: Vec::new() }
    }

    pub fn cast(&mut self, query: Query) -> impl Iterator<Item = (Ray, Hit)> {
        self.hits.resize(self.rays.len(), Hit::MISS);
        self.caster.cast(&self.rays, &mut self.hits, query);
        self.rays.iter().copied().zip(self.hits.iter().copied())
    }
}

//! The contestants behind one interface: frazil's backends, the `bvh` crate and Embree.

mod bvh_crate;
mod embree;

pub use bvh_crate::BvhCrate;
pub use embree::{Device, Embree, EmbreeMode, EmbreeScene};

use super::rays::RaySet;
use crate::accel::{Backend, Bvh, Caster, Hit, Query, Ray, Work};
use crate::simd::Machine;
use std::sync::Mutex;

/// Rays, and where their hits go.
pub type Chunks<'a> = dyn Iterator<Item = (&'a [Ray], &'a mut [Hit])> + 'a;

pub trait Tracer: Sync {
    /// Casts one thread's share. Only the distances of the hits need to be right, and for
    /// [`Query::Any`] only whether they are infinite.
    fn cast(&self, chunks: &mut Chunks, query: Query);

    /// What the rays cost, if it can count that.
    fn work(&self, _: &RaySet) -> Option<Work> {
        None
    }

    /// Which of its entry points this is, if the contestant has several.
    fn entry(&self) -> Option<String> {
        None
    }

    /// How many of these rays a thread should take at a time.
    fn rays_per_task(&self, _rays: usize) -> usize {
        4096
    }

    /// Casts rays on every thread of the current pool.
    fn cast_all(&self, &RaySet { ref rays, query, batch, .. }: &RaySet, hits: &mut [Hit]) {
        let each = self.rays_per_task(rays.len()).min(batch);
        let chunks = Mutex::new(rays.chunks(each).zip(hits.chunks_mut(each)));
        rayon::broadcast(|_| {
            let next = || chunks.lock().ok()?.next().map(|(rays, hits)| (rays, &mut *hits));
            self.cast(&mut std::iter::from_fn(next), query);
        });
    }
}

pub struct Frazil<'a> {
    pub bvh: &'a Bvh,
    pub backend: Backend,
    pub machine: Machine,
}

impl Tracer for Frazil<'_> {
    fn cast(&self, chunks: &mut Chunks, query: Query) {
        let mut caster = Caster::on(self.bvh, self.backend, self.machine);
        chunks.for_each(|(rays, hits)| caster.cast(rays, hits, query));
    }

    fn rays_per_task(&self, rays: usize) -> usize {
        self.bvh.rays_per_task(rays)
    }

    fn work(&self, set: &RaySet) -> Option<Work> {
        let mut caster = Caster::on(self.bvh, self.backend, self.machine);
        let count = |rays: &[Ray]| caster.count(rays, &mut vec![Hit::MISS; rays.len()], set.query);
        Some(set.rays.chunks(set.batch).map(count).sum())
    }
}

/// How many hits differ by more than single precision explains.
pub fn disagreements(rays: &[Ray], [hits, expected]: [&[Hit]; 2], query: Query) -> usize {
    let differs = |(ray, (hit, expected)): &(&Ray, (&Hit, &Hit))| {
        let (found, expected) = (hit.distance, expected.distance);
        let reach = ray.origin.iter().fold(expected, |reach, x| reach.max(x.abs()));
        match (found == f32::INFINITY, expected == f32::INFINITY) {
            (false, false) => {
                query == Query::Closest
                    && (found.is_nan() || (found - expected).abs() > 1e-4 * reach)
            }
            (missed, should_miss) => missed != should_miss,
        }
    };
    rays.iter().zip(hits.iter().zip(expected)).filter(differs).count()
}

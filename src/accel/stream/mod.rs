//! Ray stream traversal, for incoherent rays: many rays are in flight, each with its own stack, and
//! each takes one step a round. It is the single-ray traversal of a wide BVH (Wald, Benthin and
//! Boulos 2008), interleaved to hide the latency of memory.
//!
//! A step tests one ray against the boxes of a node, roughly against the primitives of a leaf, or
//! exactly against one candidate. Each round sorts the rays by their kind of step and takes each
//! kind in one loop. So no branch depends on a ray, and what a ray needs is prefetched while others
//! step.
//!
//! No state of the stream is visible outside this folder: see `traversal.rs` for why that matters.

mod intake;
mod intersect;
mod open;
mod slots;
mod sort;
mod traversal;
mod work_list;

pub use intake::Pending;
pub use sort::RaySorter;

use super::ray::Batch;
use super::work::Tally;
use super::{Bvh, Triangle};
use crate::geometry::Sphere;
use crate::simd::{Lanes, kernel};
use intake::Intake;
use slots::{SLOTS, Slots};
use traversal::Traversal;
use work_list::{StepKind, WorkList};

/// The rays in flight, kept from batch to batch.
pub struct Stream<'a> {
    bvh: &'a Bvh,
    slots: Slots,
    work_list: WorkList,
    intake: Intake,
}

impl<'a> Stream<'a> {
    pub fn new(bvh: &'a Bvh) -> Box<Self> {
        let (work_list, intake) = (WorkList::new(bvh), Intake::new(bvh));
        Box::new(Self { bvh, slots: Slots::new(bvh), work_list, intake })
    }

    /// Casts the rays of the batch that `pending` lists.
    #[inline(always)]
    pub fn cast<L: Lanes>(
        &mut self,
        batch: &mut Batch,
        mut pending: Pending,
        tally: &mut impl Tally,
    ) {
        let Self { bvh, slots, work_list, intake } = self;
        loop {
            work_list.advance::<L>(slots);
            Traversal::new(bvh, slots, work_list).prefetch_ahead();
            let free = work_list.on(StepKind::Free);
            let started = intake.fill::<L>(slots, free, (bvh, batch, &mut pending), tally);
            if free.len() - started == SLOTS {
                return;
            }
            work_list.start_free(started);
            // Each loop is a kernel of its own, and so has all the registers.
            macro_rules! steps {
                ($($step:tt)*) => { kernel!(L, Traversal::new(bvh, slots, work_list).$($step)*) };
            }
            steps!(intersect::<L, Triangle>(StepKind::IntersectTriangle, batch));
            steps!(intersect::<L, Sphere>(StepKind::IntersectSphere, batch));
            steps!(open_nodes::<L::Eight>(batch.query, tally));
            steps!(open_leaves::<L::Eight, Triangle>(StepKind::OpenTriangles, tally));
            steps!(open_leaves::<L, Sphere>(StepKind::OpenSpheres, tally));
        }
    }
}

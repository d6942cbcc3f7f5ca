//! Many rays in flight, each with its own stack, each taking one step a round.
//!
//! A step tests one ray against the boxes of a node, the primitives of a leaf, or closely against
//! one primitive that promises a hit. Each round sorts the rays by their kind of step and takes
//! each kind in one loop. So no branch depends on a ray, and what a ray needs is prefetched while
//! others take their steps.

mod cross;
mod intake;
mod open;
mod order;
mod roster;
mod slots;
mod walk;

pub use order::Orderer;

use super::ray::Batch;
use super::work::Tally;
use super::{Bvh, Triangle};
use crate::geometry::Sphere;
use crate::simd::{Lanes, kernel};
use intake::Intake;
use roster::{Duty, Roster};
use slots::{SLOTS, Slots};
use walk::Walk;

/// The rays in flight, kept from batch to batch.
pub struct Stream<'a> {
    bvh: &'a Bvh,
    slots: Slots,
    roster: Roster,
    intake: Intake,
}

impl<'a> Stream<'a> {
    pub fn new(bvh: &'a Bvh) -> Box<Self> {
        let (roster, intake) = (Roster::new(bvh), Intake::new(bvh));
        Box::new(Self { bvh, slots: Slots::new(bvh), roster, intake })
    }

    /// Casts the rays of the batch that `pending` lists.
    #[inline(always)]
    pub fn cast<L: Lanes>(
        &mut self,
        batch: &mut Batch,
        mut pending: &[u32],
        tally: &mut impl Tally,
    ) {
        let Self { bvh, slots, roster, intake } = self;
        loop {
            roster.call::<L>(slots);
            Walk::new(bvh, slots, roster).ask_ahead();
            let free = roster.on(Duty::None);
            let started = intake.fill::<L>(slots, free, (bvh, batch, &mut pending), tally);
            if free.len() - started == SLOTS {
                return;
            }
            roster.enlist(started);
            // Each loop is a kernel of its own, and so has all the registers.
            macro_rules! steps {
                ($($step:tt)*) => { kernel!(L, Walk::new(bvh, slots, roster).$($step)*) };
            }
            steps!(cross::<L, Triangle>(Duty::CrossTriangle, batch));
            steps!(cross::<L, Sphere>(Duty::CrossSphere, batch));
            steps!(open_nodes::<L::Eight>(tally));
            steps!(open_leaves::<L::Eight, Triangle>(Duty::OpenTriangles, tally));
            steps!(open_leaves::<L, Sphere>(Duty::OpenSpheres, tally));
        }
    }
}

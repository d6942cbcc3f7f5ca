//! The records that pass from stage to stage.

use crate::accel::Crossing;
use crate::math::{Rgb, Vector};
use crate::optics::Media;
use crate::sampling::{Dimension, Sampler};
use crate::simd::{Float, Int, Lanes, Mask, Record, record};
use crate::world::SurfacePoint;

/// A path plays Russian roulette once its throughput is below this, so a lossless one never does.
/// Playing sooner gives more paths a second, and more noise in the same time.
const ROULETTE_BELOW: f32 = 0.2;
/// The bounces that a path gets free of roulette.
const SAFE_BOUNCES: u32 = 1;

record! {
    /// A ray with a unit direction. After a false hit it resumes unchanged, past the crossing
    /// `after` at the distance `near`.
    pub struct RaySegment<L> {
        pub origin: Vector<L>,
        pub direction: Vector<L>,
        pub near: Float<L>,
        pub after: Crossing<L>,
        pub far: Float<L>,
    }
}

record! {
    pub struct Path<L, P> {
        pub ray: RaySegment<L>,
        pub media: Media<L>,
        /// What surfaces and media have let through, which is all that roulette looks at.
        pub throughput: Rgb<L>,
        pub sampler: Sampler<L>,
        pub bounces: Int<L>,
        /// What the path's [`Transport`](super::Transport) keeps with it.
        pub payload: P,
    }
}

record! {
    /// A path and the hit of its ray.
    pub struct PathHit<L, P> {
        pub path: Path<L, P>,
        pub distance: Float<L>,
        pub crossing: Crossing<L>,
    }
}

record! {
    /// A surface interaction: a path at a true hit.
    pub struct Interaction<L, P> {
        pub path: Path<L, P>,
        /// Its point is safely on the path's side of the surface.
        pub at: SurfacePoint<L>,
        pub from_front: Mask<L>,
        /// A point safely on the other side, and the media there.
        pub beyond: Vector<L>,
        pub media_beyond: Media<L>,
    }
}

impl<L: Lanes> RaySegment<L> {
    #[inline(always)]
    pub fn new(origin: Vector<L>, direction: Vector<L>) -> Self {
        let (near, far) = (0.0.into(), f32::INFINITY.into());
        Self { origin, direction, near, after: Crossing::last(), far }
    }

    #[inline(always)]
    pub fn at(&self, distance: Float<L>) -> Vector<L> {
        self.direction.mul_add(distance, self.origin)
    }
}

impl<L: Lanes, P: Record<L>> Path<L, P> {
    #[inline(always)]
    pub fn new(ray: RaySegment<L>, sampler: Sampler<L>, payload: P) -> Self {
        Self { ray, sampler, payload, throughput: 1.0.into(), ..Self::zeroed() }
    }

    /// The same path with another payload.
    #[inline(always)]
    pub fn carrying<Q>(self, payload: Q) -> Path<L, Q> {
        let Self { ray, media, throughput, sampler, bounces, .. } = self;
        Path { ray, media, throughput, sampler, bounces, payload }
    }

    /// Ends dim paths at random and brightens those that live. Returns the living.
    #[inline(always)]
    pub fn roulette(&mut self, live: Mask<L>) -> Mask<L> {
        let survival = self.throughput.largest() * (1.0 / ROULETTE_BELOW);
        let plays = live & survival.lt(1.0) & (self.bounces.gt(SAFE_BOUNCES) | survival.eq(0.0));
        if !plays.any() {
            return live;
        }
        self.throughput = plays.select(self.throughput / survival, self.throughput);
        live & (!plays | self.sampler.number(self.bounces, Dimension::Roulette).lt(survival))
    }
}

//! The records that pass from stage to stage.

use crate::accel::Crossing;
use crate::math::{Rgb, Vector};
use crate::optics::{Media, Wavelength};
use crate::sampling::{Dimension, Sampler};
use crate::simd::{Float, Int, Lanes, Mask, Record, record};
use crate::world::{SurfacePoint, World};

/// A path plays Russian roulette once its throughput is below this, so a lossless one never does.
/// Playing sooner gives more paths a second, and more noise in the same time.
pub const ROULETTE_BELOW: f32 = 0.2;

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
        /// Its colour is a further factor on all that the path delivers.
        pub wavelength: Wavelength<L>,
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
        let Self { ray, media, throughput, wavelength, sampler, bounces, .. } = self;
        Path { ray, media, throughput, wavelength, sampler, bounces, payload }
    }

    /// The index of refraction of a medium, for this path.
    #[inline(always)]
    pub fn ior_of(&self, world: &World, medium: Int<L>) -> Float<L> {
        world.media.ior(medium, self.wavelength)
    }

    /// Gives a white path a wavelength, if its medium and another disperse light between them.
    #[inline(always)]
    pub fn disperse(&mut self, world: &World, beyond: Int<L>) {
        if world.media.disperses() {
            let splits =
                self.wavelength.is_white() & world.media.disperse(self.media.winner, beyond);
            let number = self.sampler.number(0.into(), Dimension::Wavelength);
            self.wavelength = splits.select(Wavelength::sample(number), self.wavelength);
        }
    }

    /// Ends at random the paths whose throughput is `below` some level, and brightens those that
    /// live. Returns the living.
    #[inline(always)]
    pub fn roulette(&mut self, live: Mask<L>, below: Float<L>) -> Mask<L> {
        let survival = self.throughput.largest() / below;
        let plays = live & survival.lt(1.0);
        if !plays.any() {
            return live;
        }
        self.throughput = plays.select(self.throughput / survival, self.throughput);
        live & (!plays | self.sampler.number(self.bounces, Dimension::Roulette).lt(survival))
    }
}

impl<L: Lanes, P> Path<L, P> {
    /// The index of refraction where it is.
    #[inline(always)]
    pub fn ior(&self, world: &World) -> Float<L> {
        world.media.ior(self.media.winner, self.wavelength)
    }
}

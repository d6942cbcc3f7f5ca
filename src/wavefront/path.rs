//! The records that pass from stage to stage.

use crate::accel::Hit;
use crate::math::{Rgb, Vector};
use crate::optics::Media;
use crate::sampling::{Draw, Sampler};
use crate::simd::{Float, Int, Lanes, Mask, Record, record};
use crate::world::{Spot, World};

/// A path plays roulette once its throughput is below this, so a lossless one never does.
/// Playing sooner gives more paths a second, and more noise in the same time.
const ROULETTE_BELOW: f32 = 0.2;
/// The bounces that a path gets free of roulette.
const SAFE_BOUNCES: u32 = 1;

record! {
    /// A ray with a unit direction. After a false hit it resumes unchanged, past the crossing
    /// `after` at the distance `near`.
    pub struct Leg<L> {
        pub origin: Vector<L>,
        pub direction: Vector<L>,
        pub near: Float<L>,
        pub after: Int<L>,
        pub far: Float<L>,
    }
}

record! {
    pub struct Path<L> {
        pub leg: Leg<L>,
        pub media: Media<L>,
        /// What surfaces and media have let through, which is all that roulette looks at.
        pub throughput: Rgb<L>,
        /// The other factor on its light: the squared index at the camera, or a photon's power.
        pub scale: Float<L>,
        pub sampler: Sampler<L>,
        /// Where in the ledger its light goes.
        pub slot: Int<L>,
        pub bounces: Int<L>,
        /// [`History`] bits.
        pub history: Int<L>,
        /// The density of its last direction, or 0 if light sampling could not have found it.
        pub density: Float<L>,
    }
}

/// What has happened to a path.
pub struct History;

impl History {
    /// It has met only focusing surfaces since a diffuse one, or a photon since its light.
    pub const ANCHORED: u32 = 1;
    /// It has met at least one since. Light that comes this way is a caustic.
    pub const FOCUSED: u32 = 2;
    pub const CAUSTIC: u32 = Self::ANCHORED | Self::FOCUSED;
    /// It has been scattered so widely that it resolves no detail.
    pub const BLURRED: u32 = 4;
    /// Its guide for the denoiser is written.
    pub const GUIDED: u32 = 8;
    /// It has met only focusing surfaces since it read a cloud's glints, or a photon since a
    /// light that has them.
    pub const GLINTED: u32 = 16;
    /// It has met a lone sphere.
    pub const PAST_A_BUBBLE: u32 = 32;
}

record! {
    /// A path and the hit of its ray.
    pub struct Arrival<L> {
        pub path: Path<L>,
        pub distance: Float<L>,
        pub crossing: Int<L>,
    }
}

record! {
    /// A path at a true hit.
    pub struct Meeting<L> {
        pub path: Path<L>,
        /// Its point is safely on the path's side of the surface.
        pub spot: Spot<L>,
        pub from_front: Mask<L>,
        /// A point safely on the other side, and the media there.
        pub beyond: Vector<L>,
        pub media_beyond: Media<L>,
    }
}

record! {
    /// A camera path on an opaque surface with a diffuse lobe.
    pub struct Landing<L> {
        pub point: Vector<L>,
        /// The true normal, on the path's side.
        pub normal: Vector<L>,
        /// The path's weight times the lobe's albedo.
        pub weight: Rgb<L>,
        pub slot: Int<L>,
    }
}

impl<L: Lanes> Leg<L> {
    #[inline(always)]
    pub fn new(origin: Vector<L>, direction: Vector<L>) -> Self {
        Self {
            origin,
            direction,
            near: 0.0.into(),
            after: Hit::LAST_CROSSING.into(),
            far: f32::INFINITY.into(),
        }
    }

    #[inline(always)]
    pub fn at(&self, distance: Float<L>) -> Vector<L> {
        self.direction.mul_add(distance, self.origin)
    }
}

impl<L: Lanes> Path<L> {
    #[inline(always)]
    pub fn new(leg: Leg<L>, sampler: Sampler<L>, slot: Int<L>) -> Self {
        Self { leg, sampler, slot, throughput: 1.0.into(), scale: 1.0.into(), ..Self::zeroed() }
    }

    /// What the camera makes of radiance where the path is now. Radiance goes with the square of
    /// the index, and over a whole path all the ratios cancel but the first and the last.
    #[inline(always)]
    pub fn weight(&self, world: &World) -> Rgb<L> {
        self.throughput * (self.scale / world.media.get(self.media.winner).ior.squared())
    }

    /// Ends dim paths at random and brightens those that live. Returns the living.
    #[inline(always)]
    pub fn roulette(&mut self, live: Mask<L>) -> Mask<L> {
        let chance = self.throughput.largest() * (1.0 / ROULETTE_BELOW);
        let plays = live & chance.lt(1.0) & (self.bounces.gt(SAFE_BOUNCES) | chance.eq(0.0));
        if !plays.any() {
            return live;
        }
        self.throughput = plays.select(self.throughput / chance, self.throughput);
        live & (!plays | self.sampler.number(self.bounces, Draw::Roulette).lt(chance))
    }
}

impl<L: Lanes> Arrival<L> {
    #[inline(always)]
    pub fn primitive(&self) -> Int<L> {
        self.crossing >> 1
    }

    #[inline(always)]
    pub fn entering(&self) -> Mask<L> {
        !self.crossing.has(1)
    }
}

#[inline(always)]
pub fn is_caustic<L: Lanes>(history: Int<L>) -> Mask<L> {
    (history & History::CAUSTIC).eq(History::CAUSTIC)
}

//! The priority lists of nested dielectrics (Schmidt and Budge 2002), as bits: which media a ray is
//! in, and which of them wins.
//!
//! Media are ranked at load, and the lowest rank wins. A ray counts the solids of each rank that
//! it is in, so solids of one medium form a union. The counts are bit-sliced: bit r of plane k is
//! bit k of the count of rank r. The winner is then the lowest bit that any plane has set.

use crate::math::Rgb;
use crate::simd::{Float, Int, Lanes, Mask, One, Table, record};

/// The number of ranks. It is also the rank of empty space, which every medium beats.
pub const RANKS: u32 = 64;

record! {
    /// A bit for each rank.
    pub struct Ranks<L> {
        low: Int<L>,
        high: Int<L>,
    }
}

record! {
    /// The media around a point. All zeros is empty space.
    pub struct Media<L> {
        ones: Ranks<L>,
        twos: Ranks<L>,
        fours: Ranks<L>,
        eights: Ranks<L>,
        /// The number of the medium that exists here.
        pub winner: Int<L>,
    }
}

record! {
    pub struct Medium<L> {
        pub rank: Int<L>,
        bit: Ranks<L>,
        pub ior: Float<L>,
        pub absorption: Rgb<L>,
    }
}

/// Every medium of a scene by number. Number 0 is empty space.
#[derive(Clone, Debug)]
pub struct MediaTable {
    media: Table,
    /// For each medium, the medium of each lower rank that it overlaps. Media that stay apart
    /// share ranks, so a rank alone does not say what a ray is left in.
    beneath: Vec<u32>,
    absorbs: bool,
}

impl<L: Lanes> Ranks<L> {
    /// Adds `carry` to this plane, or takes it away where `borrow` is all ones. Returns the carry
    /// into the next plane.
    #[inline(always)]
    fn count(&mut self, carry: Self, borrow: Int<L>) -> Self {
        let onward =
            Self { low: (self.low ^ borrow) & carry.low, high: (self.high ^ borrow) & carry.high };
        *self = Self { low: self.low ^ carry.low, high: self.high ^ carry.high };
        onward
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        Self { low: self.low | other.low, high: self.high | other.high }
    }

    /// The lowest rank that is set, or [`RANKS`].
    #[inline(always)]
    fn lowest(self) -> Int<L> {
        let in_high = self.low.eq(0);
        let word = in_high.select(self.high, self.low);
        word.eq(0)
            .select(RANKS.into(), in_high.select(Int::splat(32), 0.into()) + word.lowest_bit())
    }
}

impl<L: Lanes> Media<L> {
    /// The media on the other side of a surface of `medium`, and the lanes in which its count ran
    /// past 15 or below 0. Counts wrap, so crossings give the same result in any order.
    #[inline(always)]
    pub fn cross(
        mut self,
        table: &MediaTable,
        medium: Int<L>,
        entering: Mask<L>,
    ) -> (Self, Mask<L>) {
        let (crossed, borrow) = (table.get(medium), entering.select(Int::splat(0), Int::splat(!0)));
        let carry = self.twos.count(self.ones.count(crossed.bit, borrow), borrow);
        let carry = self.eights.count(self.fours.count(carry, borrow), borrow);
        let rank = self.ones.or(self.twos).or(self.fours).or(self.eights).lowest();
        let uncovered = (medium * RANKS + rank).look_up(&table.beneath);
        let winner = rank.eq(table.get(self.winner).rank).select(self.winner, uncovered);
        self.winner = rank.eq(RANKS).select(0.into(), rank.eq(crossed.rank).select(medium, winner));
        (self, (carry.low | carry.high).has(!0))
    }
}

impl Default for MediaTable {
    fn default() -> Self {
        let mut table = Self { media: Table::default(), beneath: Vec::new(), absorbs: false };
        table.push(RANKS, 1.0, [0.0; 3]);
        table
    }
}

impl MediaTable {
    /// Adds a medium, and returns its number.
    pub fn push(&mut self, rank: u32, ior: f32, absorption: [f32; 3]) -> u32 {
        let bit = 1u64.checked_shl(rank).unwrap_or(0);
        self.media.push(Medium::<One> {
            rank: rank.into(),
            bit: Ranks { low: (bit as u32).into(), high: ((bit >> 32) as u32).into() },
            ior: ior.into(),
            absorption: absorption.into(),
        });
        self.absorbs |= absorption != [0.0; 3];
        self.beneath.extend([0; RANKS as usize]);
        self.beneath.len() as u32 / RANKS - 1
    }

    /// Notes that a ray which leaves `upper` may be left in `lower`.
    pub fn overlap(&mut self, upper: u32, lower: u32) {
        let rank = self.get::<One>(lower.into()).rank.get();
        self.beneath[(upper * RANKS + rank) as usize] = lower;
    }

    #[inline(always)]
    pub fn get<L: Lanes>(&self, medium: Int<L>) -> Medium<L> {
        self.media.get(medium)
    }

    /// What is left of `light` after a distance in a medium.
    #[inline(always)]
    pub fn absorb<L: Lanes>(&self, light: Rgb<L>, medium: Int<L>, distance: Float<L>) -> Rgb<L> {
        if !self.absorbs {
            return light;
        }
        let depth = self.get(medium).absorption * distance.clamp(0.0, f32::MAX);
        light * Rgb::new(depth.x.decay(), depth.y.decay(), depth.z.decay())
    }

    /// Whether there is only empty space.
    pub fn is_empty(&self) -> bool {
        self.beneath.len() == RANKS as usize
    }

    pub fn words(&self) -> &[u32] {
        self.media.words()
    }
}

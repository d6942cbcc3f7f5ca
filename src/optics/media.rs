//! The priority lists of nested dielectrics (Schmidt and Budge 2002), as bits: which media a ray is
//! in, and which of them wins.
//!
//! Media are ranked at load, and the lowest rank wins. A ray counts the solids of each rank that
//! it is in, so solids of one medium form a union. The counts are bit-sliced: bit r of plane k is
//! bit k of the count of rank r. The winner is then the lowest bit that any plane has set.

use super::{Dielectric, Turbidity, Wavelength};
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
    turbidity: Table,
    /// The index at the F line less that at the C line.
    dispersion: Table,
    absorbs: bool,
    scatters: bool,
    disperses: bool,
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
        let mut table = Self {
            media: Table::default(),
            beneath: Vec::new(),
            turbidity: Table::default(),
            dispersion: Table::default(),
            absorbs: false,
            scatters: false,
            disperses: false,
        };
        table.push(RANKS, &Dielectric::AIR);
        table
    }
}

impl MediaTable {
    /// Adds a medium, and returns its number.
    pub fn push(&mut self, rank: u32, optics: &Dielectric) -> u32 {
        let Dielectric { ior, abbe, absorption, scattering, anisotropy, .. } = *optics;
        let bit = 1u64.checked_shl(rank).unwrap_or(0);
        self.media.push(Medium::<One> {
            rank: rank.into(),
            bit: Ranks { low: (bit as u32).into(), high: ((bit >> 32) as u32).into() },
            ior: ior.into(),
            absorption: absorption.into(),
        });
        self.turbidity.push(Turbidity::<One> {
            scattering: scattering.into(),
            anisotropy: anisotropy.into(),
        });
        self.dispersion
            .push(Float::<One>::splat(abbe.map_or(0.0, |abbe| (ior - 1.0).abs() / abbe)));
        self.absorbs |= absorption != [0.0; 3];
        self.scatters |= scattering != [0.0; 3];
        self.disperses |= abbe.is_some();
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

    /// Whether any medium is cloudy.
    #[inline(always)]
    pub fn scatters(&self) -> bool {
        self.scatters
    }

    #[inline(always)]
    pub fn turbidity<L: Lanes>(&self, medium: Int<L>) -> Turbidity<L> {
        self.turbidity.get(medium)
    }

    /// Absorption and scattering together, per unit length.
    #[inline(always)]
    pub fn extinction<L: Lanes>(&self, medium: Int<L>) -> Rgb<L> {
        self.get(medium).absorption + self.turbidity(medium).scattering
    }

    /// Whether any medium has an Abbe number.
    #[inline(always)]
    pub fn disperses(&self) -> bool {
        self.disperses
    }

    /// Whether the ratio of two media's indices depends on the wavelength.
    #[inline(always)]
    pub fn disperse<L: Lanes>(&self, a: Int<L>, b: Int<L>) -> Mask<L> {
        let [a_spread, b_spread]: [Float<L>; 2] = [self.dispersion.get(a), self.dispersion.get(b)];
        !(a_spread * self.get(b).ior).eq(b_spread * self.get(a).ior)
    }

    /// The index of refraction at a wavelength.
    #[inline(always)]
    pub fn ior<L: Lanes>(&self, medium: Int<L>, wavelength: Wavelength<L>) -> Float<L> {
        let ior = self.get(medium).ior;
        if !self.disperses {
            return ior;
        }
        let spread: Float<L> = self.dispersion.get(medium);
        spread.mul_add(wavelength.relative_dispersion(), ior).max(ior * 0.5)
    }

    /// Light in the colour of its wavelength.
    #[inline(always)]
    pub fn tint<L: Lanes>(&self, light: Rgb<L>, wavelength: Wavelength<L>) -> Rgb<L> {
        if self.disperses { light * wavelength.colour() } else { light }
    }

    /// What a medium has not absorbed of `light` after a distance.
    #[inline(always)]
    pub fn absorb<L: Lanes>(&self, light: Rgb<L>, medium: Int<L>, distance: Float<L>) -> Rgb<L> {
        if !self.absorbs {
            return light;
        }
        light * (self.get(medium).absorption * distance.clamp(0.0, f32::MAX)).decay()
    }

    /// The share of some light that a medium has not scattered after a distance.
    #[inline(always)]
    pub fn unscattered<L: Lanes>(&self, medium: Int<L>, distance: Float<L>) -> Rgb<L> {
        (self.turbidity(medium).scattering * distance.clamp(0.0, f32::MAX)).decay()
    }

    /// Whether there is only empty space.
    pub fn is_empty(&self) -> bool {
        self.beneath.len() == RANKS as usize
    }

    /// The tables that the scene uses.
    pub fn words(&self) -> impl Iterator<Item = &[u32]> {
        [(&self.media, true), (&self.turbidity, self.scatters), (&self.dispersion, self.disperses)]
            .into_iter()
            .filter(|(_, is_used)| *is_used)
            .map(|(table, _)| table.words())
    }
}

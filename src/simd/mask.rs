//! A truth value in each lane.

use super::{Int, Lanes, Record};
use std::ops::{BitAnd, BitOr, BitXor, Not};

#[derive(Clone, Copy)]
pub struct Mask<L: Lanes>(pub(super) L::M);

#[rustfmt::skip]
impl<L: Lanes> Mask<L> {
    #[inline(always)] pub fn splat(value: bool) -> Self { Int::splat(value.into()).eq(1) }
    /// True in the first `count` lanes.
    #[inline(always)] pub fn first(count: usize) -> Self { Int::lane_numbers().lt(count.min(L::WIDTH) as u32) }

    /// Bit i is lane i.
    #[inline(always)] pub fn bits(self) -> u32 { L::mask_bits(self.0) }
    #[inline(always)] pub fn any(self) -> bool { self.bits() != 0 }
    #[inline(always)] pub fn all(self) -> bool { self.bits() == (1 << L::WIDTH) - 1 }
    #[inline(always)] pub fn count(self) -> usize { self.bits().count_ones() as usize }
    /// The numbers of the true lanes.
    #[inline(always)] pub fn lanes(self) -> impl Iterator<Item = usize> { set_bits(self.bits().into()) }

    /// `a` in the true lanes and `b` in the rest.
    #[inline(always)] pub fn select<R: Record<L>>(self, a: R, b: R) -> R { R::select(self, a, b) }
}

/// The places of the set bits, lowest first.
#[inline(always)]
pub fn set_bits(bits: u64) -> impl Iterator<Item = usize> {
    SetBits(bits)
}

struct SetBits(u64);

impl Iterator for SetBits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let bits = std::num::NonZeroU64::new(self.0)?;
        self.0 &= self.0 - 1;
        Some(bits.trailing_zeros() as usize)
    }
}

impl<L: Lanes> Not for Mask<L> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

macro_rules! operators {
    ($($Operator:ident $method:ident),*) => {$(
        impl<L: Lanes> $Operator for Mask<L> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}

operators!(BitAnd bitand, BitOr bitor, BitXor bitxor);

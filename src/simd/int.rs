//! A 32-bit integer in each lane.

use super::{Float, Lanes, MAX_WIDTH, Mask, Octet};
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Shl, Shr, Sub};

/// Its arithmetic wraps, its shifts fill with zeros, and its comparisons are signed.
#[derive(Clone, Copy)]
pub struct Int<L: Lanes>(pub(super) L::U);

impl<L: Lanes> From<u32> for Int<L> {
    #[inline(always)]
    fn from(value: u32) -> Self {
        Self(L::splat_int(value))
    }
}

#[rustfmt::skip]
impl<L: Lanes> Int<L> {
    #[inline(always)] pub fn splat(value: u32) -> Self { value.into() }
    /// 0, 1, 2 and so on.
    #[inline(always)] pub fn lane_numbers() -> Self { Self::load(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]) }
    #[inline(always)] pub fn load(words: &[u32]) -> Self { Self(L::load(words)) }
    #[inline(always)] pub fn store(self, words: &mut [u32]) { L::store(self.0, words) }
    /// `words[self]` in each lane. An index past the end reads the last word.
    #[inline(always)] pub fn look_up(self, words: &[u32]) -> Self { Self(L::gather(words, self.0, 0, 1)) }

    /// The same bits.
    #[inline(always)] pub fn as_float(self) -> Float<L> { Float(L::from_bits(self.0)) }
    /// The same signed number.
    #[inline(always)] pub fn to_float(self) -> Float<L> { Float(L::to_float(self.0)) }
    #[inline(always)] pub fn reverse_bits(self) -> Self { Self(L::reverse_bits(self.0)) }

    /// The least lane, read as unsigned.
    #[inline(always)] pub fn least(self) -> u32 { L::least_int(self.0) }
    #[inline(always)] pub fn lt(self, other: impl Into<Self>) -> Mask<L> { Mask(L::int_less(self.0, other.into().0)) }
    #[inline(always)] pub fn gt(self, other: impl Into<Self>) -> Mask<L> { other.into().lt(self) }
    #[inline(always)] pub fn eq(self, other: impl Into<Self>) -> Mask<L> { Mask(L::int_equal(self.0, other.into().0)) }
    /// Whether any of these bits is set.
    #[inline(always)] pub fn has(self, bits: impl Into<Self>) -> Mask<L> { !(self & bits).eq(0) }

    /// Moves the chosen lanes to the front, in order. The rest hold anything.
    #[inline(always)] pub fn compress(self, mask: Mask<L>) -> Self { Self(L::compress(self.0, mask.0)) }
    /// `self[index % WIDTH]` in each lane.
    #[inline(always)] pub fn permute(self, index: Self) -> Self { Self(L::permute(self.0, index.0)) }
    /// Interleaves the lanes of the two.
    #[inline(always)] pub fn zip(self, other: Self) -> [Self; 2] { let [a, b] = L::zip(self.0, other.0); [Self(a), Self(b)] }
    /// The even lanes of the two, and the odd ones.
    #[inline(always)] pub fn unzip(self, other: Self) -> [Self; 2] { let [a, b] = L::unzip(self.0, other.0); [Self(a), Self(b)] }
}

impl<L: Lanes> Int<L> {
    /// The lanes, and then zeros.
    #[inline(always)]
    pub fn to_array(self) -> [u32; MAX_WIDTH] {
        let mut lanes = [0; MAX_WIDTH];
        self.store(&mut lanes);
        lanes
    }

    /// `words[self]` in each lane, of 8 or 16 words. An index past the end gives any of them.
    /// It permutes, which is many times as fast as a gather.
    #[inline(always)]
    pub fn pick(self, words: &[u32]) -> Self {
        let (mut line, index) = ([0; MAX_WIDTH], self & (words.len() as u32 - 1));
        if L::WIDTH == 1 {
            return index.look_up(words);
        }
        line[..words.len()].copy_from_slice(words);
        let low = Self::load(&line).permute(index);
        if words.len() <= L::WIDTH {
            return low;
        }
        index.lt(L::WIDTH as u32).select(low, Self::load(&line[L::WIDTH..]).permute(index))
    }

    /// The place of the lowest set bit. It is negative if there is none.
    #[inline(always)]
    pub fn lowest_bit(self) -> Self {
        // A power of two, as a float, has its bit's place for an exponent.
        ((self & (Self::splat(0) - self)).to_float().bits() >> 23 & 0xff) - 127
    }
}

impl<L: Octet> Int<L> {
    /// Each lane by its own count, which is under 32.
    #[inline(always)]
    pub fn shifted_right(self, by: Self) -> Self {
        Self(L::shift_each_right(self.0, by.0))
    }
}

impl<L: Lanes> Not for Int<L> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        self ^ u32::MAX
    }
}

impl<L: Lanes> Shl<u32> for Int<L> {
    type Output = Self;
    #[inline(always)]
    fn shl(self, by: u32) -> Self {
        Self(L::shift_left(self.0, by))
    }
}

impl<L: Lanes> Shr<u32> for Int<L> {
    type Output = Self;
    #[inline(always)]
    fn shr(self, by: u32) -> Self {
        Self(L::shift_right(self.0, by))
    }
}

macro_rules! operators {
    ($($Operator:ident $method:ident),*) => {$(
        impl<L: Lanes, Other: Into<Self>> $Operator<Other> for Int<L> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Other) -> Self {
                Self(self.0.$method(other.into().0))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, BitAnd bitand, BitOr bitor, BitXor bitxor);

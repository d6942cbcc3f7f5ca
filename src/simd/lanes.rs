//! What an instruction set must supply.

use super::Isa;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Not, Sub};

/// The most lanes that any implementation has.
pub const MAX_WIDTH: usize = 16;

/// Raw operations on `WIDTH` lanes of 32 bits. Kernels use them through `Float`, `Int` and `Mask`.
pub trait Lanes: Copy + Send + Sync + 'static {
    const WIDTH: usize;

    type F: Copy
        + Add<Output = Self::F>
        + Sub<Output = Self::F>
        + Mul<Output = Self::F>
        + Div<Output = Self::F>;
    /// Its arithmetic wraps.
    type U: Bitwise + Add<Output = Self::U> + Sub<Output = Self::U> + Mul<Output = Self::U>;
    type M: Bitwise + Not<Output = Self::M>;
    /// Eight lanes that round as these do.
    type Eight: Octet;

    /// The instruction set for which [`kernel!`](super::kernel) compiles code over these lanes.
    const TARGET: Isa;

    fn splat(value: f32) -> Self::F;
    fn splat_int(value: u32) -> Self::U;
    fn load(words: &[u32]) -> Self::U;
    fn store(a: Self::U, words: &mut [u32]);
    fn to_bits(a: Self::F) -> Self::U;
    fn from_bits(a: Self::U) -> Self::F;
    /// Reads the lanes as signed.
    fn to_float(a: Self::U) -> Self::F;
    /// Rounds toward zero. The lanes must lie in the range of `i32`.
    fn truncate(a: Self::F) -> Self::U;

    fn mul_add(a: Self::F, b: Self::F, c: Self::F) -> Self::F;
    fn sqrt(a: Self::F) -> Self::F;
    /// `if a < b { a } else { b }`, also for NaN and zeros of either sign.
    fn min(a: Self::F, b: Self::F) -> Self::F;
    /// `if a > b { a } else { b }`, also for NaN and zeros of either sign.
    fn max(a: Self::F, b: Self::F) -> Self::F;
    /// The least lane. None may be NaN.
    fn least(a: Self::F) -> f32;
    fn less(a: Self::F, b: Self::F) -> Self::M;
    fn less_or_equal(a: Self::F, b: Self::F) -> Self::M;
    fn equal(a: Self::F, b: Self::F) -> Self::M;

    fn shift_left(a: Self::U, by: u32) -> Self::U;
    fn shift_right(a: Self::U, by: u32) -> Self::U;
    fn reverse_bits(a: Self::U) -> Self::U;
    /// The least lane, read as unsigned.
    fn least_int(a: Self::U) -> u32;
    /// Reads the lanes as signed.
    fn int_less(a: Self::U, b: Self::U) -> Self::M;
    fn int_equal(a: Self::U, b: Self::U) -> Self::M;

    fn select(mask: Self::M, a: Self::F, b: Self::F) -> Self::F;
    fn select_int(mask: Self::M, a: Self::U, b: Self::U) -> Self::U;
    fn mask_bits(mask: Self::M) -> u32;
    /// Moves the chosen lanes to the front, in order. Each of the rest is zero or a lane of `a`.
    fn compress(a: Self::U, mask: Self::M) -> Self::U;
    /// `a[index % WIDTH]` in each lane.
    fn permute(a: Self::U, index: Self::U) -> Self::U;
    /// Interleaves the lanes of `a` and `b`.
    fn zip(a: Self::U, b: Self::U) -> [Self::U; 2];
    /// The even lanes of `a` and `b`, and the odd ones.
    fn unzip(a: Self::U, b: Self::U) -> [Self::U; 2];

    /// The transpose of eight registers of eight lanes, where that is quicker than zipping.
    #[inline(always)]
    fn transpose(_: [Self::U; 8]) -> Option<[Self::U; 8]> {
        None
    }

    /// `words[first + offset]` in each lane, for an `offset` under `span`. Where `span` words from
    /// `first` would run past the end, the last `span` are read.
    #[inline]
    fn gather(words: &[u32], first: Self::U, offset: usize, span: usize) -> Self::U {
        let (mut lanes, last) = ([0; MAX_WIDTH], words.len() - span);
        Self::store(first, &mut lanes);
        for lane in &mut lanes[..Self::WIDTH] {
            *lane = words[(*lane as usize).min(last) + offset];
        }
        Self::load(&lanes)
    }
}

/// The greatest index from which [`Lanes::gather`] may read `span` words, as a 32-bit gather takes
/// it.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub fn last_row_start(words: &[u32], offset: usize, span: usize) -> u32 {
    assert!(offset < span && span <= words.len(), "a table with a row");
    (words.len() - span).min(i32::MAX as usize) as u32
}

/// Exactly eight lanes: one for each child of a node, or each triangle of a leaf.
pub trait Octet: Lanes {
    /// Each lane by its own count, which is under 32.
    fn shift_each_right(a: Self::U, by: Self::U) -> Self::U;
}

pub trait Bitwise:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
}

impl<T: Copy + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T>> Bitwise for T {}

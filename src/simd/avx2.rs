//! AVX2 lanes, through `fearless_simd` and the few intrinsics that it lacks.
//!
//! The type is sound only on a processor that has AVX2. Nothing outside `simd` can name it, and
//! `Machine` hands it to a kernel only after it has checked.
#![allow(unsafe_code)]

use super::{Isa, Lanes, Octet};
use fearless_simd::prelude::*;
use fearless_simd::{Avx2, Level, f32x8, i32x8, mask32x8, u32x8};
use std::arch::x86_64::*;

pub fn is_available() -> bool {
    Level::new().as_avx2().is_some()
}

#[derive(Clone, Copy)]
pub struct Avx2x8;

// SAFETY: see the top of this file.
const SIMD: Avx2 = unsafe { Avx2::assume_supported() };

/// For each mask, the numbers of its lanes. The library's `compress` also clears the lanes after
/// them, which no kernel needs.
static CHOSEN: Aligned = {
    let (mut table, mut bit) = ([[0; 8]; 256], 0usize);
    while bit < 8 * 256 {
        let (mask, lane) = (bit / 8, bit % 8);
        table[mask][(mask % (1 << lane)).count_ones() as usize] = lane as u32;
        bit += 1;
    }
    Aligned(table)
};

#[repr(align(32))]
struct Aligned([[u32; 8]; 256]);

#[rustfmt::skip]
impl Lanes for Avx2x8 {
    const WIDTH: usize = 8;
    const TARGET: Isa = Isa::Avx2;
    type F = f32x8<Avx2>;
    type U = u32x8<Avx2>;
    type M = mask32x8<Avx2>;
    type Eight = Self;

    #[inline(always)] fn splat(value: f32) -> Self::F { f32x8::load_array(SIMD, [value; 8]) }
    #[inline(always)] fn splat_int(value: u32) -> Self::U { u32x8::load_array(SIMD, [value; 8]) }
    #[inline(always)] fn load(words: &[u32]) -> Self::U { u32x8::from_slice(SIMD, &words[..8]) }
    #[inline(always)] fn store(a: Self::U, words: &mut [u32]) { a.store_slice(&mut words[..8]) }
    #[inline(always)] fn to_bits(a: Self::F) -> Self::U { a.bitcast() }
    #[inline(always)] fn from_bits(a: Self::U) -> Self::F { a.bitcast() }
    #[inline(always)] fn to_float(a: Self::U) -> Self::F { a.bitcast::<i32x8<Avx2>>().to_float() }
    #[inline(always)] fn truncate(a: Self::F) -> Self::U { a.to_int::<i32x8<Avx2>>().bitcast() }

    #[inline(always)] fn mul_add(a: Self::F, b: Self::F, c: Self::F) -> Self::F { a.mul_add(b, c) }
    #[inline(always)] fn sqrt(a: Self::F) -> Self::F { a.sqrt() }
    #[inline(always)] fn min(a: Self::F, b: Self::F) -> Self::F { a.min(b) }
    #[inline(always)] fn max(a: Self::F, b: Self::F) -> Self::F { a.max(b) }
    #[inline(always)] fn least(a: Self::F) -> f32 { a.reduce_min() }
    #[inline(always)] fn less(a: Self::F, b: Self::F) -> Self::M { a.simd_lt(b) }
    #[inline(always)] fn less_or_equal(a: Self::F, b: Self::F) -> Self::M { a.simd_le(b) }
    #[inline(always)] fn equal(a: Self::F, b: Self::F) -> Self::M { a.simd_eq(b) }

    #[inline(always)] fn shift_left(a: Self::U, by: u32) -> Self::U { a << by }
    #[inline(always)] fn shift_right(a: Self::U, by: u32) -> Self::U { a >> by }
    #[inline(always)] fn reverse_bits(a: Self::U) -> Self::U { a.reverse_bits() }
    #[inline(always)] fn least_int(a: Self::U) -> u32 { a.reduce_min() }
    #[inline(always)] fn int_less(a: Self::U, b: Self::U) -> Self::M { a.bitcast::<i32x8<Avx2>>().simd_lt(b.bitcast::<i32x8<Avx2>>()) }
    #[inline(always)] fn int_equal(a: Self::U, b: Self::U) -> Self::M { a.simd_eq(b) }

    #[inline(always)] fn select(mask: Self::M, a: Self::F, b: Self::F) -> Self::F { mask.select(a, b) }
    #[inline(always)] fn select_int(mask: Self::M, a: Self::U, b: Self::U) -> Self::U { mask.select(a, b) }
    #[inline(always)] fn mask_bits(mask: Self::M) -> u32 { mask.to_bitmask() as u32 }
    #[inline(always)] fn compress(a: Self::U, mask: Self::M) -> Self::U { Self::permute(a, Self::load(&CHOSEN.0[Self::mask_bits(mask) as usize % 256])) }
    #[inline(always)] fn zip(a: Self::U, b: Self::U) -> [Self::U; 2] { a.interleave(b).into() }
    #[inline(always)] fn unzip(a: Self::U, b: Self::U) -> [Self::U; 2] { a.deinterleave(b).into() }

    #[inline(always)]
    fn permute(a: Self::U, index: Self::U) -> Self::U {
        // SAFETY: it needs only the instruction set.
        unsafe { _mm256_permutevar8x32_epi32(a.into(), index.into()) }.simd_into(SIMD)
    }

    #[inline(always)]
    fn transpose([a, b, c, d, e, f, g, h]: [Self::U; 8]) -> Option<[Self::U; 8]> {
        let (low, high) = (transpose_halves([a, b, c, d]), transpose_halves([e, f, g, h]));
        let mut columns = [a; 8];
        for at in 0..4 {
            // SAFETY: they need only the instruction set.
            unsafe {
                columns[at] = _mm256_permute2x128_si256::<0x20>(low[at], high[at]).simd_into(SIMD);
                columns[at + 4] = _mm256_permute2x128_si256::<0x31>(low[at], high[at]).simd_into(SIMD);
            }
        }
        Some(columns)
    }

    #[inline(always)]
    fn gather(words: &[u32], first: Self::U, offset: usize, span: usize) -> Self::U {
        let first = first.min(super::lanes::last_row_start(words, offset, span));
        // SAFETY: each `first + offset` is inside `words`, and no index is negative.
        unsafe { _mm256_i32gather_epi32::<4>(words.as_ptr().add(offset).cast(), first.into()) }.simd_into(SIMD)
    }
}

/// Transposes the low halves of four registers, and likewise the high halves.
#[inline(always)]
fn transpose_halves([a, b, c, d]: [u32x8<Avx2>; 4]) -> [__m256i; 4] {
    let [a, b, c, d]: [__m256i; 4] = [a.into(), b.into(), c.into(), d.into()];
    // SAFETY: they need only the instruction set.
    unsafe {
        let (ab, cd) = (_mm256_unpacklo_epi32(a, b), _mm256_unpacklo_epi32(c, d));
        let (later_ab, later_cd) = (_mm256_unpackhi_epi32(a, b), _mm256_unpackhi_epi32(c, d));
        [
            _mm256_unpacklo_epi64(ab, cd),
            _mm256_unpackhi_epi64(ab, cd),
            _mm256_unpacklo_epi64(later_ab, later_cd),
            _mm256_unpackhi_epi64(later_ab, later_cd),
        ]
    }
}

impl Octet for Avx2x8 {
    #[inline(always)]
    fn shift_each_right(a: Self::U, by: Self::U) -> Self::U {
        a >> by
    }
}

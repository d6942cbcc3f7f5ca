//! AVX2 and AVX-512 lanes, through `fearless_simd`, and the few intrinsics that it lacks.
//!
//! These types are sound only on a processor that has their instruction set. Nothing outside
//! `simd` can name them, and `Machine` hands them to a kernel only after it has checked.
#![allow(unsafe_code)]

use super::{Isa, Lanes, Octet};
use fearless_simd::prelude::*;
use fearless_simd::{Avx2, Avx512, Level, f32x8, f32x16, i32x8, i32x16};
use fearless_simd::{mask32x8, mask32x16, u32x8, u32x16};
use std::arch::x86_64::_mm256_permutevar8x32_epi32;
use std::arch::x86_64::{
    __m256i, __m512i, _mm256_i32gather_epi32, _mm512_i32gather_epi32, _mm512_permutexvar_epi32,
};

pub fn has_avx2() -> bool {
    Level::new().as_avx2().is_some()
}

pub fn has_avx512() -> bool {
    Level::new().as_avx512().is_some()
}

#[rustfmt::skip]
macro_rules! lanes {
    ($name:ident: $width:literal of $simd:ident, $f:ident $u:ident $i:ident $m:ident, $eight:ident, $gather:expr, $permute:expr) => {
        #[derive(Clone, Copy)]
        pub struct $name;

        impl $name {
            // SAFETY: see the top of this file.
            const SIMD: $simd = unsafe { $simd::assume_supported() };
        }

        impl Lanes for $name {
            const WIDTH: usize = $width;
            const TARGET: Isa = Isa::$simd;
            type F = $f<$simd>;
            type U = $u<$simd>;
            type M = $m<$simd>;
            type Eight = $eight;


            #[inline(always)] fn splat(value: f32) -> Self::F { $f::load_array(Self::SIMD, [value; $width]) }
            #[inline(always)] fn splat_int(value: u32) -> Self::U { $u::load_array(Self::SIMD, [value; $width]) }
            #[inline(always)] fn load(words: &[u32]) -> Self::U { $u::from_slice(Self::SIMD, &words[..$width]) }
            #[inline(always)] fn store(a: Self::U, words: &mut [u32]) { a.store_slice(&mut words[..$width]) }
            #[inline(always)] fn to_bits(a: Self::F) -> Self::U { a.bitcast() }
            #[inline(always)] fn from_bits(a: Self::U) -> Self::F { a.bitcast() }
            #[inline(always)] fn to_float(a: Self::U) -> Self::F { a.bitcast::<$i<$simd>>().to_float() }
            #[inline(always)] fn truncate(a: Self::F) -> Self::U { a.to_int::<$i<$simd>>().bitcast() }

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
            #[inline(always)] fn int_less(a: Self::U, b: Self::U) -> Self::M { a.bitcast::<$i<$simd>>().simd_lt(b.bitcast::<$i<$simd>>()) }
            #[inline(always)] fn int_equal(a: Self::U, b: Self::U) -> Self::M { a.simd_eq(b) }

            #[inline(always)] fn select(mask: Self::M, a: Self::F, b: Self::F) -> Self::F { mask.select(a, b) }
            #[inline(always)] fn select_int(mask: Self::M, a: Self::U, b: Self::U) -> Self::U { mask.select(a, b) }
            #[inline(always)] fn mask_bits(mask: Self::M) -> u32 { mask.to_bitmask() as u32 }
            #[inline(always)] fn compress(a: Self::U, mask: Self::M) -> Self::U { a.compress(mask) }
            #[inline(always)] fn zip(a: Self::U, b: Self::U) -> [Self::U; 2] { a.interleave(b).into() }
            #[inline(always)] fn unzip(a: Self::U, b: Self::U) -> [Self::U; 2] { a.deinterleave(b).into() }

            #[inline(always)]
            fn permute(a: Self::U, index: Self::U) -> Self::U {
                // SAFETY: it needs only the instruction set.
                unsafe { $permute(index.into(), a.into()) }.simd_into(Self::SIMD)
            }

            #[inline(always)]
            fn gather(words: &[u32], first: Self::U, offset: usize, span: usize) -> Self::U {
                assert!(offset < span && span <= words.len(), "a table with a row");
                let first = first.min((words.len() - span).min(i32::MAX as usize) as u32);
                // SAFETY: each `first + offset` is inside `words`, and no index is negative.
                unsafe { $gather(words.as_ptr().add(offset).cast(), first.into()) }.simd_into(Self::SIMD)
            }
        }
    };
}

lanes!(Avx2x8: 8 of Avx2, f32x8 u32x8 i32x8 mask32x8, Avx2x8, _mm256_i32gather_epi32::<4>, permute_eight);
lanes!(Avx512x8: 8 of Avx512, f32x8 u32x8 i32x8 mask32x8, Avx512x8, _mm256_i32gather_epi32::<4>, permute_eight);
lanes!(Avx512x16: 16 of Avx512, f32x16 u32x16 i32x16 mask32x16, Avx512x8, gather_sixteen, _mm512_permutexvar_epi32);

/// The AVX-512 gather, with its arguments in the order of AVX2's.
#[inline(always)]
unsafe fn gather_sixteen(words: *const i32, index: __m512i) -> __m512i {
    // SAFETY: the caller keeps the indices inside `words`.
    unsafe { _mm512_i32gather_epi32::<4>(index, words) }
}

/// The AVX2 permutation, with its arguments in the order of AVX-512's.
#[inline(always)]
unsafe fn permute_eight(index: __m256i, words: __m256i) -> __m256i {
    // SAFETY: the caller has AVX2.
    unsafe { _mm256_permutevar8x32_epi32(words, index) }
}

macro_rules! octets {
    ($($name:ident),*) => {$(
        impl Octet for $name {
            #[inline(always)]
            fn shift_each_right(a: Self::U, by: Self::U) -> Self::U {
                a >> by
            }
        }
    )*};
}

octets!(Avx2x8, Avx512x8);

//! AVX-512 lanes, sixteen and eight wide, on the intrinsics of x86-64-v4.
//!
//! `fearless_simd` has only an Ice Lake level, which also demands features such as `rdseed` and
//! `sha`. Skylake and Cascade Lake lack some of them, and hypervisors hide others.
//!
//! These types are sound only on a processor that has their instruction set. Nothing outside
//! `simd` can name them, and `Machine` hands them to a kernel only after it has checked.
#![allow(unsafe_code)]

use super::lanes::last_row_start;
use super::{Isa, Lanes, Octet};
use bytemuck::{cast, cast_slice, cast_slice_mut, pod_read_unaligned};
use std::arch::is_x86_feature_detected as has;
use std::arch::x86_64::*;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Sub};

/// The features that [`kernel!`](super::kernel) enables beyond AVX2's, and whether each is there.
pub fn features() -> [(&'static str, bool); 4] {
    [
        ("avx512f", has!("avx512f")),
        ("avx512bw", has!("avx512bw")),
        ("avx512dq", has!("avx512dq")),
        ("avx512vl", has!("avx512vl")),
    ]
}

/// Calls intrinsics that touch no memory.
macro_rules! x86 {
    ($call:expr) => {
        // SAFETY: they need only the instruction set: see the top of this file.
        unsafe { $call }
    };
}

/// A register, with the operators of its lanes.
#[derive(Clone, Copy)]
pub struct Register<T>(T);

macro_rules! operators {
    ($type:ty: $($Operator:ident $method:ident $intrinsic:ident),*) => {$(
        impl $Operator for Register<$type> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(x86!($intrinsic(self.0, other.0)))
            }
        }
    )*};
}

operators!(__m512: Add add _mm512_add_ps, Sub sub _mm512_sub_ps, Mul mul _mm512_mul_ps, Div div _mm512_div_ps);
operators!(__m256: Add add _mm256_add_ps, Sub sub _mm256_sub_ps, Mul mul _mm256_mul_ps, Div div _mm256_div_ps);
operators!(__m512i: Add add _mm512_add_epi32, Sub sub _mm512_sub_epi32, Mul mul _mm512_mullo_epi32);
operators!(__m256i: Add add _mm256_add_epi32, Sub sub _mm256_sub_epi32, Mul mul _mm256_mullo_epi32);
operators!(__m512i: BitAnd bitand _mm512_and_epi32, BitOr bitor _mm512_or_epi32, BitXor bitxor _mm512_xor_epi32);
operators!(__m256i: BitAnd bitand _mm256_and_si256, BitOr bitor _mm256_or_si256, BitXor bitxor _mm256_xor_si256);

/// The indices that interleave two registers of `N` lanes, and those that undo that.
const fn shuffles<const N: usize>() -> [[u32; N]; 4] {
    let (mut indices, mut lane) = ([[0; N]; 4], 0);
    while lane < N {
        let zipped = (lane / 2 + lane % 2 * N) as u32;
        (indices[0][lane], indices[1][lane]) = (zipped, zipped + N as u32 / 2);
        (indices[2][lane], indices[3][lane]) = (2 * lane as u32, 2 * lane as u32 + 1);
        lane += 1;
    }
    indices
}

/// Byte tables: each nibble reversed, and the bytes of each word reversed.
const REVERSED_NIBBLES: [u8; 16] = [0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15];
const REVERSED_BYTES: [u8; 16] = [3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12];

#[rustfmt::skip]
macro_rules! lanes {
    ($name:ident: $width:literal of $f:ident $u:ident $m:ident,
     $set:ident $set_int:ident $to_float:ident $truncate:ident $mul_add:ident $sqrt:ident
     $min:ident $max:ident $least:ident $compare:ident $left:ident $right:ident $bytes:ident
     $min_int:ident $least_int:ident $less_int:ident $equal_int:ident $blend:ident $blend_int:ident
     $compress:ident $permute:ident $shuffle:ident, $gather:expr) => {
        #[derive(Clone, Copy)]
        pub struct $name;

        impl $name {
            #[inline(always)]
            fn shuffled(a: Register<$u>, b: Register<$u>, which: usize) -> Register<$u> {
                Register(x86!($shuffle(a.0, cast(const { shuffles::<$width>() }[which]), b.0)))
            }
        }

        impl Lanes for $name {
            const WIDTH: usize = $width;
            const TARGET: Isa = Isa::Avx512;
            type F = Register<$f>;
            type U = Register<$u>;
            type M = $m;
            type Eight = Avx512x8;

            #[inline(always)] fn splat(value: f32) -> Self::F { Register(x86!($set(value))) }
            #[inline(always)] fn splat_int(value: u32) -> Self::U { Register(x86!($set_int(value as i32))) }
            #[inline(always)] fn load(words: &[u32]) -> Self::U { Register(pod_read_unaligned(cast_slice(&words[..$width]))) }
            #[inline(always)] fn store(a: Self::U, words: &mut [u32]) { cast_slice_mut(&mut words[..$width]).copy_from_slice(bytemuck::bytes_of(&a.0)) }
            #[inline(always)] fn to_bits(a: Self::F) -> Self::U { Register(cast(a.0)) }
            #[inline(always)] fn from_bits(a: Self::U) -> Self::F { Register(cast(a.0)) }
            #[inline(always)] fn to_float(a: Self::U) -> Self::F { Register(x86!($to_float(a.0))) }
            #[inline(always)] fn truncate(a: Self::F) -> Self::U { Register(x86!($truncate(a.0))) }

            #[inline(always)] fn mul_add(a: Self::F, b: Self::F, c: Self::F) -> Self::F { Register(x86!($mul_add(a.0, b.0, c.0))) }
            #[inline(always)] fn sqrt(a: Self::F) -> Self::F { Register(x86!($sqrt(a.0))) }
            #[inline(always)] fn min(a: Self::F, b: Self::F) -> Self::F { Register(x86!($min(a.0, b.0))) }
            #[inline(always)] fn max(a: Self::F, b: Self::F) -> Self::F { Register(x86!($max(a.0, b.0))) }
            #[inline(always)] fn least(a: Self::F) -> f32 { x86!($least(a.0)) }
            #[inline(always)] fn less(a: Self::F, b: Self::F) -> $m { x86!($compare::<_CMP_LT_OQ>(a.0, b.0)) }
            #[inline(always)] fn less_or_equal(a: Self::F, b: Self::F) -> $m { x86!($compare::<_CMP_LE_OQ>(a.0, b.0)) }
            #[inline(always)] fn equal(a: Self::F, b: Self::F) -> $m { x86!($compare::<_CMP_EQ_OQ>(a.0, b.0)) }

            #[inline(always)] fn shift_left(a: Self::U, by: u32) -> Self::U { Register(x86!($left(a.0, Self::splat_int(by).0))) }
            #[inline(always)] fn shift_right(a: Self::U, by: u32) -> Self::U { Register(x86!($right(a.0, Self::splat_int(by).0))) }
            #[inline(always)] fn least_int(a: Self::U) -> u32 { x86!($least_int(a.0)) }
            #[inline(always)] fn int_less(a: Self::U, b: Self::U) -> $m { x86!($less_int(a.0, b.0)) }
            #[inline(always)] fn int_equal(a: Self::U, b: Self::U) -> $m { x86!($equal_int(a.0, b.0)) }

            #[inline(always)] fn select(mask: $m, a: Self::F, b: Self::F) -> Self::F { Register(x86!($blend(mask, b.0, a.0))) }
            #[inline(always)] fn select_int(mask: $m, a: Self::U, b: Self::U) -> Self::U { Register(x86!($blend_int(mask, b.0, a.0))) }
            #[inline(always)] fn mask_bits(mask: $m) -> u32 { mask.into() }
            #[inline(always)] fn compress(a: Self::U, mask: $m) -> Self::U { Register(x86!($compress(mask, a.0))) }
            #[inline(always)] fn permute(a: Self::U, index: Self::U) -> Self::U { Register(x86!($permute(index.0, a.0))) }
            #[inline(always)] fn zip(a: Self::U, b: Self::U) -> [Self::U; 2] { [Self::shuffled(a, b, 0), Self::shuffled(a, b, 1)] }
            #[inline(always)] fn unzip(a: Self::U, b: Self::U) -> [Self::U; 2] { [Self::shuffled(a, b, 2), Self::shuffled(a, b, 3)] }

            #[inline(always)]
            fn reverse_bits(a: Self::U) -> Self::U {
                let (table, nibble) = (cast([REVERSED_NIBBLES; $width / 4]), Self::splat_int(0x0f0f_0f0f));
                let low = Register(x86!($bytes(table, (a & nibble).0)));
                let high = Register(x86!($bytes(table, (Self::shift_right(a, 4) & nibble).0)));
                Register(x86!($bytes((Self::shift_left(low, 4) | high).0, cast([REVERSED_BYTES; $width / 4]))))
            }

            #[inline(always)]
            fn gather(words: &[u32], first: Self::U, offset: usize, span: usize) -> Self::U {
                let first = x86!($min_int(first.0, Self::splat_int(last_row_start(words, offset, span)).0));
                // SAFETY: each `first + offset` is inside `words`, and no index is negative.
                Register(unsafe { $gather(words.as_ptr().add(offset).cast(), first) })
            }
        }
    };
}

lanes!(Avx512x16: 16 of __m512 __m512i u16,
    _mm512_set1_ps _mm512_set1_epi32 _mm512_cvtepi32_ps _mm512_cvttps_epi32 _mm512_fmadd_ps _mm512_sqrt_ps
    _mm512_min_ps _mm512_max_ps least_of_sixteen _mm512_cmp_ps_mask _mm512_sllv_epi32 _mm512_srlv_epi32
    _mm512_shuffle_epi8 _mm512_min_epu32 _mm512_reduce_min_epu32 _mm512_cmplt_epi32_mask
    _mm512_cmpeq_epi32_mask _mm512_mask_blend_ps _mm512_mask_blend_epi32 _mm512_maskz_compress_epi32
    _mm512_permutexvar_epi32 _mm512_permutex2var_epi32, gather_sixteen);
lanes!(Avx512x8: 8 of __m256 __m256i u8,
    _mm256_set1_ps _mm256_set1_epi32 _mm256_cvtepi32_ps _mm256_cvttps_epi32 _mm256_fmadd_ps _mm256_sqrt_ps
    _mm256_min_ps _mm256_max_ps least_of_eight _mm256_cmp_ps_mask _mm256_sllv_epi32 _mm256_srlv_epi32
    _mm256_shuffle_epi8 _mm256_min_epu32 least_int_of_eight _mm256_cmplt_epi32_mask
    _mm256_cmpeq_epi32_mask _mm256_mask_blend_ps _mm256_mask_blend_epi32 _mm256_maskz_compress_epi32
    _mm256_permutexvar_epi32 _mm256_permutex2var_epi32, _mm256_i32gather_epi32::<4>);

impl Octet for Avx512x8 {
    #[inline(always)]
    fn shift_each_right(a: Self::U, by: Self::U) -> Self::U {
        Register(x86!(_mm256_srlv_epi32(a.0, by.0)))
    }
}

/// The 512-bit gather, with its arguments in the order of the 256-bit one.
#[inline(always)]
unsafe fn gather_sixteen(words: *const i32, index: __m512i) -> __m512i {
    // SAFETY: the caller keeps the indices inside `words`.
    unsafe { _mm512_i32gather_epi32::<4>(index, words) }
}

#[inline]
#[target_feature(enable = "avx512dq")]
fn least_of_sixteen(a: __m512) -> f32 {
    least_of_eight(_mm256_min_ps(_mm512_castps512_ps256(a), _mm512_extractf32x8_ps::<1>(a)))
}

#[inline]
#[target_feature(enable = "avx2")]
fn least_of_eight(a: __m256) -> f32 {
    let four = _mm_min_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps::<1>(a));
    let two = _mm_min_ps(four, _mm_movehl_ps(four, four));
    _mm_cvtss_f32(_mm_min_ss(two, _mm_movehdup_ps(two)))
}

#[inline]
#[target_feature(enable = "avx512f")]
fn least_int_of_eight(a: __m256i) -> u32 {
    _mm512_mask_reduce_min_epu32(0xff, _mm512_castsi256_si512(a))
}

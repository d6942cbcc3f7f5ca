//! Eight lanes on any processor, through `wide`: SSE2 on x86 and NEON on ARM.

use super::{Isa, Lanes, Octet};
use bytemuck::cast;
use wide::{f32x8, i32x8, u32x8};

/// It never fuses, so it gives the same bits on every processor.
#[derive(Clone, Copy)]
pub struct Portable;

/// For each mask, its set lanes in order.
static SET_LANES: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut at = 0;
    while at < 256 * 8 {
        let (mask, lane) = (at / 8, at % 8);
        if mask >> lane & 1 == 1 {
            table[mask][(mask & ((1usize << lane) - 1)).count_ones() as usize] = lane as u8;
        }
        at += 1;
    }
    table
};

#[inline(always)]
fn pick<const N: usize>(from: [u32; N], index: impl Fn(usize) -> usize) -> u32x8 {
    u32x8::from_array(std::array::from_fn(|lane| from[index(lane) % N]))
}

#[inline(always)]
fn swap_bits(a: u32x8, distance: u32, low: u32) -> u32x8 {
    (a >> distance) & u32x8::splat(low) | (a & u32x8::splat(low)) << distance
}

/// `wide`'s fast minimum and maximum are compare-and-select on x86 alone.
const FAST_IS_EXACT: bool = cfg!(target_feature = "sse2");

#[rustfmt::skip]
impl Lanes for Portable {
    const WIDTH: usize = 8;
    const TARGET: Isa = Isa::Portable;
    type F = f32x8;
    type U = u32x8;
    type M = f32x8;
    type Eight = Self;


    #[inline(always)] fn splat(value: f32) -> f32x8 { f32x8::splat(value) }
    #[inline(always)] fn splat_int(value: u32) -> u32x8 { u32x8::splat(value) }
    #[inline(always)] fn load(words: &[u32]) -> u32x8 { bytemuck::pod_read_unaligned(bytemuck::cast_slice(&words[..8])) }
    #[inline(always)] fn store(a: u32x8, words: &mut [u32]) { words[..8].copy_from_slice(a.as_array()) }
    #[inline(always)] fn to_bits(a: f32x8) -> u32x8 { cast(a) }
    #[inline(always)] fn from_bits(a: u32x8) -> f32x8 { cast(a) }
    #[inline(always)] fn to_float(a: u32x8) -> f32x8 { f32x8::from_i32x8(cast(a)) }
    #[inline(always)] fn truncate(a: f32x8) -> u32x8 { cast(a.fast_trunc_int()) }

    #[inline(always)] fn mul_add(a: f32x8, b: f32x8, c: f32x8) -> f32x8 { a * b + c }
    #[inline(always)] fn sqrt(a: f32x8) -> f32x8 { a.sqrt() }
    #[inline(always)] fn min(a: f32x8, b: f32x8) -> f32x8 { if FAST_IS_EXACT { a.fast_min(b) } else { a.simd_lt(b).select(a, b) } }
    #[inline(always)] fn max(a: f32x8, b: f32x8) -> f32x8 { if FAST_IS_EXACT { a.fast_max(b) } else { a.simd_gt(b).select(a, b) } }
    #[inline(always)] fn least(a: f32x8) -> f32 { a.fast_reduce_min() }
    #[inline(always)] fn less(a: f32x8, b: f32x8) -> f32x8 { a.simd_lt(b) }
    #[inline(always)] fn less_or_equal(a: f32x8, b: f32x8) -> f32x8 { a.simd_le(b) }
    #[inline(always)] fn equal(a: f32x8, b: f32x8) -> f32x8 { a.simd_eq(b) }

    #[inline(always)] fn shift_left(a: u32x8, by: u32) -> u32x8 { a << by }
    #[inline(always)] fn shift_right(a: u32x8, by: u32) -> u32x8 { a >> by }
    #[inline(always)] fn least_int(a: u32x8) -> u32 { a.reduce_min() }
    #[inline(always)] fn int_less(a: u32x8, b: u32x8) -> f32x8 { cast(cast::<_, i32x8>(a).simd_lt(cast::<_, i32x8>(b))) }
    #[inline(always)] fn int_equal(a: u32x8, b: u32x8) -> f32x8 { cast(a.simd_eq(b)) }

    #[inline(always)] fn select(mask: f32x8, a: f32x8, b: f32x8) -> f32x8 { mask.select(a, b) }
    #[inline(always)] fn select_int(mask: f32x8, a: u32x8, b: u32x8) -> u32x8 { cast(Self::select(mask, cast(a), cast(b))) }
    #[inline(always)] fn mask_bits(mask: f32x8) -> u32 { mask.to_bitmask() }

    #[inline(always)]
    fn reverse_bits(a: u32x8) -> u32x8 {
        let a = swap_bits(swap_bits(a, 1, 0x5555_5555), 2, 0x3333_3333);
        swap_bits(swap_bits(swap_bits(a, 4, 0x0f0f_0f0f), 8, 0x00ff_00ff), 16, 0xffff)
    }

    #[inline(always)]
    fn compress(a: u32x8, mask: f32x8) -> u32x8 {
        let set = &SET_LANES[mask.to_bitmask() as usize & 255];
        pick(a.to_array(), |lane| set[lane].into())
    }

    #[inline(always)]
    fn permute(a: u32x8, index: u32x8) -> u32x8 {
        pick(a.to_array(), |lane| index.as_array()[lane] as usize)
    }

    #[inline(always)]
    fn zip(a: u32x8, b: u32x8) -> [u32x8; 2] {
        let both: [u32; 16] = cast([a, b]);
        [pick(both, |lane| lane / 2 + lane % 2 * 8), pick(both, |lane| 4 + lane / 2 + lane % 2 * 8)]
    }

    #[inline(always)]
    fn unzip(a: u32x8, b: u32x8) -> [u32x8; 2] {
        let both: [u32; 16] = cast([a, b]);
        [pick(both, |lane| 2 * lane), pick(both, |lane| 2 * lane + 1)]
    }
}

impl Octet for Portable {
    #[inline(always)]
    fn shift_each_right(a: u32x8, by: u32x8) -> u32x8 {
        a >> by
    }
}

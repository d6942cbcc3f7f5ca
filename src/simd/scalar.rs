//! One lane: plain `f32`, for the scalar backend and for loading.

use super::portable::Portable;
use super::{Float, Int, Isa, Lanes};
use std::marker::PhantomData;
use std::num::Wrapping;

/// One lane, compiled with the target features of `Twin` and fusing only where it does.
#[derive(Clone, Copy)]
pub struct Scalar<Twin, const FUSED: bool>(PhantomData<Twin>);

/// One lane that gives the same bits on every machine: the lanes of code that runs at load.
pub type One = Scalar<Portable, false>;

impl Float<One> {
    pub fn get(self) -> f32 {
        self.0
    }
}

impl Int<One> {
    pub fn get(self) -> u32 {
        self.0.0
    }
}

#[rustfmt::skip]
impl<Twin: Lanes, const FUSED: bool> Lanes for Scalar<Twin, FUSED> {
    const WIDTH: usize = 1;
    const TARGET: Isa = Twin::TARGET;
    type F = f32;
    type U = Wrapping<u32>;
    type M = bool;
    type Eight = Twin::Eight;


    #[inline(always)] fn splat(value: f32) -> f32 { value }
    #[inline(always)] fn splat_int(value: u32) -> Self::U { Wrapping(value) }
    #[inline(always)] fn load(words: &[u32]) -> Self::U { Wrapping(words[0]) }
    #[inline(always)] fn store(a: Self::U, words: &mut [u32]) { words[0] = a.0 }
    #[inline(always)] fn to_bits(a: f32) -> Self::U { Wrapping(a.to_bits()) }
    #[inline(always)] fn from_bits(a: Self::U) -> f32 { f32::from_bits(a.0) }
    #[inline(always)] fn to_float(a: Self::U) -> f32 { a.0 as i32 as f32 }
    #[inline(always)] fn truncate(a: f32) -> Self::U { Wrapping(a as i32 as u32) }

    #[inline(always)] fn mul_add(a: f32, b: f32, c: f32) -> f32 { if FUSED { a.mul_add(b, c) } else { a * b + c } }
    #[inline(always)] fn sqrt(a: f32) -> f32 { a.sqrt() }
    #[inline(always)] fn min(a: f32, b: f32) -> f32 { if a < b { a } else { b } }
    #[inline(always)] fn max(a: f32, b: f32) -> f32 { if a > b { a } else { b } }
    #[inline(always)] fn least(a: f32) -> f32 { a }
    #[inline(always)] fn less(a: f32, b: f32) -> bool { a < b }
    #[inline(always)] fn less_or_equal(a: f32, b: f32) -> bool { a <= b }
    #[inline(always)] fn equal(a: f32, b: f32) -> bool { a == b }

    #[inline(always)] fn shift_left(a: Self::U, by: u32) -> Self::U { a << by as usize }
    #[inline(always)] fn shift_right(a: Self::U, by: u32) -> Self::U { a >> by as usize }
    #[inline(always)] fn reverse_bits(a: Self::U) -> Self::U { a.reverse_bits() }
    #[inline(always)] fn least_int(a: Self::U) -> u32 { a.0 }
    #[inline(always)] fn int_less(a: Self::U, b: Self::U) -> bool { (a.0 as i32) < (b.0 as i32) }
    #[inline(always)] fn int_equal(a: Self::U, b: Self::U) -> bool { a == b }

    #[inline(always)] fn select(mask: bool, a: f32, b: f32) -> f32 { if mask { a } else { b } }
    #[inline(always)] fn select_int(mask: bool, a: Self::U, b: Self::U) -> Self::U { if mask { a } else { b } }
    #[inline(always)] fn mask_bits(mask: bool) -> u32 { mask.into() }
    #[inline(always)] fn compress(a: Self::U, _: bool) -> Self::U { a }
    #[inline(always)] fn permute(a: Self::U, _: Self::U) -> Self::U { a }
    #[inline(always)] fn zip(a: Self::U, b: Self::U) -> [Self::U; 2] { [a, b] }
    #[inline(always)] fn unzip(a: Self::U, b: Self::U) -> [Self::U; 2] { [a, b] }
}

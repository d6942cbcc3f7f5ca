//! Eight lanes of any instruction set that round as the portable ones do.

use super::{Isa, Lanes, Octet};
use std::marker::PhantomData;

/// The lanes `E` without fused multiply-add. They give the same bits on every machine.
#[derive(Clone, Copy)]
pub struct Unfused<E>(PhantomData<E>);

macro_rules! as_inner {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[inline(always)]
        fn $name($($argument: $type),*) -> $result {
            E::$name($($argument),*)
        }
    )*};
}

impl<E: Octet> Lanes for Unfused<E> {
    const WIDTH: usize = E::WIDTH;
    const TARGET: Isa = E::TARGET;
    type F = E::F;
    type U = E::U;
    type M = E::M;
    type Eight = Self;

    #[inline(always)]
    fn mul_add(a: E::F, b: E::F, c: E::F) -> E::F {
        a * b + c
    }

    as_inner! {
        splat(value: f32) -> E::F;
        splat_int(value: u32) -> E::U;
        load(words: &[u32]) -> E::U;
        store(a: E::U, words: &mut [u32]) -> ();
        to_bits(a: E::F) -> E::U;
        from_bits(a: E::U) -> E::F;
        to_float(a: E::U) -> E::F;
        truncate(a: E::F) -> E::U;
        sqrt(a: E::F) -> E::F;
        min(a: E::F, b: E::F) -> E::F;
        max(a: E::F, b: E::F) -> E::F;
        least(a: E::F) -> f32;
        less(a: E::F, b: E::F) -> E::M;
        less_or_equal(a: E::F, b: E::F) -> E::M;
        equal(a: E::F, b: E::F) -> E::M;
        shift_left(a: E::U, by: u32) -> E::U;
        shift_right(a: E::U, by: u32) -> E::U;
        reverse_bits(a: E::U) -> E::U;
        least_int(a: E::U) -> u32;
        int_less(a: E::U, b: E::U) -> E::M;
        int_equal(a: E::U, b: E::U) -> E::M;
        select(mask: E::M, a: E::F, b: E::F) -> E::F;
        select_int(mask: E::M, a: E::U, b: E::U) -> E::U;
        mask_bits(mask: E::M) -> u32;
        compress(a: E::U, mask: E::M) -> E::U;
        permute(a: E::U, index: E::U) -> E::U;
        zip(a: E::U, b: E::U) -> [E::U; 2];
        unzip(a: E::U, b: E::U) -> [E::U; 2];
    }
}

impl<E: Octet> Octet for Unfused<E> {
    as_inner! {
        shift_each_right(a: E::U, by: E::U) -> E::U;
    }
}

//! Structures of lanes, which move to and from memory a word at a time.

use super::{Float, Int, Lanes, Mask, inlined};

/// A value in each lane that is made of 32-bit words. [`record!`] declares one.
pub trait Record<L: Lanes>: Copy {
    const WORDS: usize;

    /// Builds it from `word(first)`, `word(first + 1)` and so on. Words that the caller goes on
    /// to ignore are never fetched.
    fn read_from(first: usize, word: &impl Fn(usize) -> Int<L>) -> Self;
    fn write_from(self, first: usize, put: &mut impl FnMut(usize, Int<L>));
    fn select(mask: Mask<L>, a: Self, b: Self) -> Self;

    #[inline(always)]
    fn read(word: impl Fn(usize) -> Int<L>) -> Self {
        Self::read_from(0, &word)
    }

    #[inline(always)]
    fn write(self, mut put: impl FnMut(usize, Int<L>)) {
        self.write_from(0, &mut put);
    }

    /// The record that these words spell, in every lane.
    #[inline(always)]
    fn broadcast(words: &[u32]) -> Self {
        Self::read(inlined!(|word| Int::splat(words[word])))
    }

    #[inline(always)]
    fn zeroed() -> Self {
        Self::read(inlined!(|_| Int::splat(0)))
    }
}

#[rustfmt::skip]
impl<L: Lanes> Record<L> for Int<L> {
    const WORDS: usize = 1;
    #[inline(always)] fn read_from(first: usize, word: &impl Fn(usize) -> Self) -> Self { word(first) }
    #[inline(always)] fn write_from(self, first: usize, put: &mut impl FnMut(usize, Self)) { put(first, self) }
    #[inline(always)] fn select(mask: Mask<L>, a: Self, b: Self) -> Self { Self(L::select_int(mask.0, a.0, b.0)) }
}

#[rustfmt::skip]
impl<L: Lanes> Record<L> for Float<L> {
    const WORDS: usize = 1;
    #[inline(always)] fn read_from(first: usize, word: &impl Fn(usize) -> Int<L>) -> Self { word(first).as_float() }
    #[inline(always)] fn write_from(self, first: usize, put: &mut impl FnMut(usize, Int<L>)) { put(first, self.bits()) }
    #[inline(always)] fn select(mask: Mask<L>, a: Self, b: Self) -> Self { Self(L::select(mask.0, a.0, b.0)) }
}

#[rustfmt::skip]
impl<L: Lanes> Record<L> for Mask<L> {
    const WORDS: usize = 1;
    #[inline(always)] fn read_from(first: usize, word: &impl Fn(usize) -> Int<L>) -> Self { word(first).eq(1) }
    #[inline(always)] fn write_from(self, first: usize, put: &mut impl FnMut(usize, Int<L>)) { put(first, self.select(Int::splat(1), Int::splat(0))) }
    #[inline(always)] fn select(mask: Self, a: Self, b: Self) -> Self { (mask & a) | (!mask & b) }
}

/// Declares a structure, generic over lanes `L`, whose fields are all records, as a [`Record`].
/// It may have a second parameter, for a field of any record type.
macro_rules! record {
    ($(#[$meta:meta])* $vis:vis struct $name:ident<L $(, $payload:ident)?> {
        $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty),* $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy)]
        $vis struct $name<L: $crate::simd::Lanes $(, $payload)?> {
            $($(#[$field_meta])* $field_vis $field: $type),*
        }

        #[allow(unused_assignments)]
        impl<L: $crate::simd::Lanes $(, $payload: $crate::simd::Record<L>)?> $crate::simd::Record<L>
            for $name<L $(, $payload)?>
        {
            const WORDS: usize = 0 $(+ <$type as $crate::simd::Record<L>>::WORDS)*;

            #[inline(always)]
            fn read_from(mut at: usize, word: &impl Fn(usize) -> $crate::simd::Int<L>) -> Self {
                $(let $field = <$type as $crate::simd::Record<L>>::read_from(at, word);
                at += <$type as $crate::simd::Record<L>>::WORDS;)*
                Self { $($field),* }
            }

            #[inline(always)]
            fn write_from(self, mut at: usize, put: &mut impl FnMut(usize, $crate::simd::Int<L>)) {
                $($crate::simd::Record::write_from(self.$field, at, put);
                at += <$type as $crate::simd::Record<L>>::WORDS;)*
            }

            #[inline(always)]
            fn select(mask: $crate::simd::Mask<L>, a: Self, b: Self) -> Self {
                Self { $($field: mask.select(a.$field, b.$field)),* }
            }
        }
    };
}

pub(crate) use record;

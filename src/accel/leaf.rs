//! BVH leaves, as structures of arrays. One fills five cache lines, with eight triangles or sixteen
//! spheres.
//!
//! A leaf has a row for each word of the shape, and then a row of primitive ids. Each row has a
//! lane for each primitive. Unused lanes come last, and are NaN.

use super::boxes::Boxes;
use super::crossing::PrimitiveId;
use super::primitive::Primitive;
use crate::simd::{Int, Lanes, Mask, One, Record, inlined, record};
use bytemuck::Pod;
use std::marker::PhantomData;

pub const LEAF_WORDS: usize = 80;
pub type LeafWords = [u32; LEAF_WORDS];

/// Set in the id of a triangle that is in several leaves, each of which bounds a fragment of it.
pub const SPLIT_BIT: u32 = 1 << 31;

record! {
    /// The id of a primitive as a leaf holds it, with [`SPLIT_BIT`].
    pub struct LeafId<L> {
        bits: Int<L>,
    }
}

#[rustfmt::skip]
impl<L: Lanes> LeafId<L> {
    #[inline(always)] pub fn primitive(self) -> PrimitiveId<L> { PrimitiveId::new(self.bits & !SPLIT_BIT) }
    #[inline(always)] pub fn is_split(self) -> Mask<L> { self.bits.lt(0) }
}

impl LeafId<One> {
    /// The primitive's number, unless it is split.
    #[inline]
    pub fn if_whole(self) -> Option<u32> {
        (!self.is_split().any()).then_some(self.bits.get())
    }
}

pub struct Leaf<'a, P> {
    words: &'a [u32],
    holds: PhantomData<P>,
}

impl<'a, P: Primitive> Leaf<'a, P> {
    /// The words make rows of 8 or 16 lanes.
    #[inline(always)]
    pub fn new(words: &'a [u32]) -> Self {
        Self { words, holds: PhantomData }
    }

    #[inline(always)]
    fn lanes(&self) -> usize {
        self.words.len() / (P::WORDS + 1)
    }

    #[inline(always)]
    pub fn is_used(&self, lane: usize) -> bool {
        !f32::from_bits(self.row(0)[lane]).is_nan()
    }

    /// The lanes in use.
    #[inline(always)]
    pub fn len(&self) -> usize {
        (0..self.lanes()).filter(|&lane| self.is_used(lane)).count()
    }

    #[inline(always)]
    pub fn ids<L: Lanes>(&self, first: usize) -> LeafId<L> {
        LeafId { bits: Int::load(&self.row(P::WORDS)[first..]) }
    }

    /// The shapes from lane `first` on.
    #[inline(always)]
    pub fn shapes<L: Lanes>(&self, first: usize) -> P::In<L> {
        Record::read(inlined!(|row| Int::load(&self.row(row)[first..])))
    }

    /// A bit for each primitive that passes a test, which is given shapes and their ids.
    /// `L` is no wider than the leaf.
    #[inline(always)]
    pub fn passing<L: Lanes>(&self, test: impl Fn(&P::In<L>, LeafId<L>) -> Mask<L>) -> u32 {
        let mut passed = 0;
        for first in (0..self.lanes()).step_by(L::WIDTH) {
            passed |= test(&self.shapes(first), self.ids(first)).bits() << first;
        }
        passed
    }

    /// A bit for each primitive whose box passes a test.
    #[inline(always)]
    pub fn boxes_passing<L: Lanes>(&self, test: impl Fn(&Boxes<L>) -> Mask<L>) -> u32 {
        self.passing(inlined!(|shapes, _| test(&P::bounds(shapes))))
    }

    /// One shape and its id, in every lane.
    #[inline(always)]
    pub fn one<L: Lanes>(&self, lane: usize) -> (P::In<L>, LeafId<L>) {
        self.read(inlined!(|row| Int::splat(row[lane % self.lanes()])))
    }

    /// Each lane's own choice of shape, and its id.
    #[inline(always)]
    pub fn picked<L: Lanes>(&self, lanes: Int<L>) -> (P::In<L>, LeafId<L>) {
        self.read(inlined!(|row| lanes.pick(row)))
    }

    #[inline(always)]
    fn read<L: Lanes>(&self, from: impl Fn(&[u32]) -> Int<L>) -> (P::In<L>, LeafId<L>) {
        (
            Record::read(inlined!(|row| from(self.row(row)))),
            LeafId { bits: from(self.row(P::WORDS)) },
        )
    }

    #[inline(always)]
    fn row(&self, row: usize) -> &'a [u32] {
        &self.words[row * self.lanes()..][..self.lanes()]
    }
}

/// Fills the words of a leaf with these shapes, each with its id.
pub fn write_leaf<'a, P: Primitive + Pod>(
    leaf: &mut [u32],
    shapes: impl Iterator<Item = (&'a P, u32)>,
) {
    let lanes = leaf.len() / (P::WORDS + 1);
    leaf.fill(f32::NAN.to_bits());
    for (lane, (shape, id)) in shapes.enumerate() {
        write_shape(leaf, (lane, lanes), shape);
        leaf[P::WORDS * lanes + lane] = id;
    }
}

/// Replaces each shape of a leaf by the one that its number now has. Returns how many there are.
#[inline(always)]
pub fn rewrite_leaf<P: Primitive + Pod>(leaf: &mut [u32], shape: impl Fn(u32) -> P) -> usize {
    let (lanes, used) = (leaf.len() / (P::WORDS + 1), Leaf::<P>::new(leaf).len());
    for lane in 0..used {
        let moved = shape(leaf[P::WORDS * lanes + lane] & !SPLIT_BIT);
        write_shape(leaf, (lane, lanes), &moved);
    }
    used
}

#[inline(always)]
fn write_shape<P: Pod>(leaf: &mut [u32], (lane, lanes): (usize, usize), shape: &P) {
    let words: &[u32] = bytemuck::cast_slice(std::slice::from_ref(shape));
    for (row, &word) in words.iter().enumerate() {
        leaf[row * lanes + lane] = word;
    }
}

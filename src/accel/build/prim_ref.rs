//! Primitive references: the bounding boxes that the builder sorts.

use crate::accel::large::BoxWords;
use crate::accel::leaf::SPLIT_BIT;
use crate::accel::primitive::Primitive;
use crate::simd::{One, Record};
use bytemuck::{Pod, Zeroable};
use wide::f32x4;

/// A box, with nothing of meaning in its fourth lanes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Aabb {
    pub least: f32x4,
    pub greatest: f32x4,
}

impl Aabb {
    pub const EMPTY: Self =
        Self { least: f32x4::splat(f32::INFINITY), greatest: f32x4::splat(f32::NEG_INFINITY) };

    #[inline(always)]
    pub fn join(self, other: Self) -> Self {
        Self {
            least: self.least.fast_min(other.least),
            greatest: self.greatest.fast_max(other.greatest),
        }
    }

    /// Twice the centre.
    #[inline(always)]
    pub fn middle(self) -> f32x4 {
        self.least + self.greatest
    }

    #[inline(always)]
    pub fn words(self) -> BoxWords {
        let ([a, b, c, _], [x, y, z, _]) = (self.least.to_array(), self.greatest.to_array());
        [a, b, c, x, y, z].map(f32::to_bits)
    }

    /// Half the surface area, of a box that is not empty.
    #[inline(always)]
    pub fn area(self) -> f32 {
        let [x, y, z, _] = (self.greatest - self.least).to_array();
        x * (y + z) + y * z
    }
}

/// A primitive's box, with its index in the spare lane of the least corner.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct PrimRef(pub Aabb);

/// Makes an index read as an ordinary float: arithmetic on a subnormal one is slow.
const NORMAL: u32 = 1 << 30;

impl PrimRef {
    #[inline(always)]
    pub fn new<P: Primitive + Pod>(shape: &P, index: u32) -> Self {
        let words: &[u32] = bytemuck::cast_slice(std::slice::from_ref(shape));
        if !words.iter().fold(true, |finite, &word| finite & f32::from_bits(word).is_finite()) {
            return Self(Aabb::EMPTY);
        }
        let bounds = P::bounds::<One>(&Record::broadcast(words));
        let corner = |[x, y, z]: [f32; 3], spare| f32x4::from_array([x, y, z, spare]);
        Self(Aabb {
            least: corner(bounds.least.lane(0), f32::from_bits(index | NORMAL)),
            greatest: corner(bounds.greatest.lane(0), 0.0),
        })
    }

    /// Whether the box is the right way round, and finite.
    #[inline(always)]
    pub fn is_valid(&self) -> bool {
        let size = self.0.greatest - self.0.least;
        (size.simd_ge(f32x4::ZERO) & self.0.middle().is_finite()).to_bitmask() & 7 == 7
    }

    /// A reference to the part of the same triangle that lies in a box.
    pub fn fragment(&self, Aabb { least, greatest }: Aabb) -> Self {
        let ([x, y, z, _], spare) = (least.to_array(), self.0.least.to_array()[3]);
        let spare = f32::from_bits(spare.to_bits() | SPLIT_BIT);
        Self(Aabb { least: f32x4::from_array([x, y, z, spare]), greatest })
    }

    /// It has [`SPLIT_BIT`] if this is a fragment.
    pub fn index(&self) -> u32 {
        self.0.least.to_array()[3].to_bits() & !NORMAL
    }
}

//! Image textures, with bilinear filtering over lanes.

use crate::math::Rgb;
use crate::optics::Picture;
use crate::simd::{Float, Int, Lanes, kernel, record};
use std::sync::{Arc, Weak};

/// Any number of pictures, one after another.
#[derive(Default)]
pub struct TexturePool {
    texels: Vec<[f32; 3]>,
    /// Each picture that is held, and the place of its first texel.
    held: Vec<(Weak<Picture>, u32)>,
}

record! {
    /// Where one picture is. A width of 0 is no picture.
    pub struct TextureId<L> {
        pub first: Int<L>,
        pub width: Int<L>,
        pub height: Int<L>,
    }
}

/// The two texels around a coordinate that repeats, and the share of the second.
#[inline(always)]
fn neighbours<L: Lanes>(at: Float<L>, count: Int<L>) -> ([Int<L>; 2], Float<L>) {
    let place = (at - at.floor().to_float()).mul_add(count.to_float(), -0.5);
    let (before, after) = (place.floor(), place.floor() + 1);
    let wrapped = [before.lt(0).select(count - 1, before), after.lt(count).select(after, 0.into())];
    (wrapped, place - before.to_float())
}

impl<L: Lanes> TextureId<L> {
    /// The blend of the four texels around a place, from 0 to 1 across and down.
    pub fn read(self, texels: &[u32], across: Float<L>, down: Float<L>) -> Rgb<L> {
        kernel!(L, {
            let ((columns, right), (rows, lower)) =
                (neighbours(across, self.width), neighbours(down, self.height));
            let mut sum = Rgb::from(0.0);
            for (row, row_share) in [(rows[0], 1.0 - lower), (rows[1], lower)] {
                for (column, share) in [(columns[0], 1.0 - right), (columns[1], right)] {
                    let texel: Rgb<L> = (self.first + row * self.width + column).row_of(texels);
                    sum = texel.mul_add(share * row_share, sum);
                }
            }
            sum
        })
    }
}

impl TexturePool {
    pub fn add<L: Lanes>(&mut self, picture: &Arc<Picture>) -> TextureId<L> {
        let known = self.held.iter().find(|(held, _)| held.ptr_eq(&Arc::downgrade(picture)));
        let first = known.map(|&(_, first)| first).unwrap_or_else(|| {
            let first = self.texels.len() as u32;
            self.held.push((Arc::downgrade(picture), first));
            self.texels.extend(&picture.pixels);
            first
        });
        TextureId {
            first: first.into(),
            width: picture.width.into(),
            height: picture.height.into(),
        }
    }

    /// As [`TextureId::read`].
    #[inline(always)]
    pub fn read<L: Lanes>(
        &self,
        texture_id: TextureId<L>,
        across: Float<L>,
        down: Float<L>,
    ) -> Rgb<L> {
        texture_id.read(self.words(), across, down)
    }

    #[inline(always)]
    pub fn words(&self) -> &[u32] {
        bytemuck::cast_slice(&self.texels)
    }
}

//! The light that each sample has gathered so far.

use super::{Guide, Strip};
use crate::math::{Rgb, Vector};
use crate::simd::{Int, Lanes, Mask};

/// A slot for each sample in flight. Only its own path adds to a slot, bounce after bounce, so
/// the sum rounds the same however paths are packed into lanes.
#[derive(Default)]
pub struct SampleBuffer {
    pub(super) radiance: Vec<[f32; 3]>,
    /// Empty if no guides are wanted.
    pub(super) guides: Vec<Guide>,
}

impl SampleBuffer {
    /// Makes room for `slots` samples, with the channels of the film that the strip is part of.
    pub fn grow(&mut self, slots: usize, strip: &Strip) {
        self.radiance.resize(slots, [0.0; 3]);
        self.guides.resize(if strip.guides.is_empty() { 0 } else { slots }, Guide::default());
    }

    #[inline(always)]
    pub fn add<L: Lanes>(&mut self, chosen: Mask<L>, slot: Int<L>, light: Rgb<L>) {
        let (slots, light) = (slot.to_array(), light.to_arrays());
        for lane in chosen.lanes() {
            let sum = &mut self.radiance[slots[lane] as usize];
            *sum = [sum[0] + light[0][lane], sum[1] + light[1][lane], sum[2] + light[2][lane]];
        }
    }

    #[inline(always)]
    pub fn guide<L: Lanes>(
        &mut self,
        chosen: Mask<L>,
        slot: Int<L>,
        albedo: Rgb<L>,
        normal: Vector<L>,
    ) {
        if self.guides.is_empty() || !chosen.any() {
            return;
        }
        let albedo = albedo.max(0.0.into()).min(1.0.into());
        let normal = normal.max((-1.0).into()).min(1.0.into());
        let (slots, a, n) = (slot.to_array(), albedo.to_arrays(), normal.to_arrays());
        for lane in chosen.lanes() {
            self.guides[slots[lane] as usize] = Guide {
                albedo: [a[0][lane], a[1][lane], a[2][lane]],
                normal: [n[0][lane], n[1][lane], n[2][lane]],
            };
        }
    }
}

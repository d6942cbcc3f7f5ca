//! The sample buffer: one thread's samples, in every channel, while their paths are in flight.

use super::channel::Aov;
use super::slots::StripSlots;
use super::{Channel, Strip};
use crate::math::{Rgb, Vector};
use crate::simd::{Int, Lanes, MAX_WIDTH, Mask};
use std::ops::Range;

/// A slot for each sample in flight. Only its own path adds to a slot, bounce after bounce, so
/// the sum rounds the same however paths are packed into lanes.
#[derive(Default)]
pub struct SampleBuffer {
    pub(super) radiance: Vec<[f32; 3]>,
    /// The rays of each sample's path, if the film is adaptive.
    pub(super) rays: Vec<u32>,
    /// The film's AOVs, in its order.
    pub(super) aovs: Vec<Aov<Vec<f32>>>,
}

impl SampleBuffer {
    /// Makes room for `slots` samples, with the channels of the film that the strip is part of.
    pub fn grow(&mut self, slots: usize, strip: &Strip) {
        self.radiance.resize(slots, [0.0; 3]);
        if let StripSlots::Listed { .. } = strip.slots {
            self.rays.resize(slots, 0);
        }
        let new = strip.aovs().iter().skip(self.aovs.len()).map(|aov| aov.with(Vec::new()));
        self.aovs.extend(new);
        for aov in &mut self.aovs {
            aov.values.resize(slots * aov.channel.components(), 0.0);
        }
    }

    /// Adds radiance to the samples of the chosen lanes.
    #[inline(always)]
    pub fn add<L: Lanes>(&mut self, chosen: Mask<L>, slot: Int<L>, light: Rgb<L>) {
        let (slots, light) = (slot.to_array(), light.to_arrays());
        for lane in chosen.lanes() {
            let sum = &mut self.radiance[slots[lane] as usize];
            *sum = [sum[0] + light[0][lane], sum[1] + light[1][lane], sum[2] + light[2][lane]];
        }
    }

    /// Whether the film wants to know what its samples cost.
    pub fn counts_rays(&self) -> bool {
        !self.rays.is_empty()
    }

    /// Charges rays to the samples of the chosen lanes, if the buffer [`Self::counts_rays`].
    #[inline(always)]
    pub fn count_rays<L: Lanes>(&mut self, chosen: Mask<L>, slot: Int<L>, rays: u32) {
        if self.counts_rays() {
            let slots = slot.to_array();
            chosen.lanes().for_each(|lane| self.rays[slots[lane] as usize] += rays);
        }
    }

    /// Sets an AOV of the chosen lanes' samples, if the film keeps it. `value` holds the lanes of
    /// each of the channel's components. A sample that is never set counts as zero.
    #[inline(always)]
    pub fn set<L: Lanes, const N: usize>(
        &mut self,
        channel: &Channel,
        chosen: Mask<L>,
        slot: Int<L>,
        value: [[f32; MAX_WIDTH]; N],
    ) {
        debug_assert_eq!(channel.components(), N);
        let Some(values) = values_of(&mut self.aovs, channel) else { return };
        let (slots, samples) = (slot.to_array(), values.as_chunks_mut::<N>().0);
        for lane in chosen.lanes() {
            samples[slots[lane] as usize] = std::array::from_fn(|at| value[at][lane]);
        }
    }

    /// Makes new samples opaque, if the film keeps alpha.
    pub fn start_opaque(&mut self, slots: Range<usize>) {
        values_of(&mut self.aovs, &Channel::Alpha)
            .into_iter()
            .for_each(|alpha| alpha[slots.clone()].fill(1.0));
    }

    /// Copies the radiance of each finished sample that saw a shadow catcher to
    /// [`Channel::Caught`], since all its light came from there.
    pub(super) fn note_caught_light(&mut self, slots: Range<usize>) {
        let Some(caught) = values_of(&mut self.aovs, &Channel::Caught) else { return };
        let caught = &mut caught.as_chunks_mut::<4>().0[slots.clone()];
        for ([light @ .., coverage], radiance) in caught.iter_mut().zip(&self.radiance[slots]) {
            if *coverage > 0.0 && radiance.iter().sum::<f32>().is_finite() {
                *light = *radiance;
            }
        }
    }

    /// Sets the denoiser's guides, clamped to the ranges that it expects.
    #[inline(always)]
    pub fn guide<L: Lanes>(
        &mut self,
        chosen: Mask<L>,
        slot: Int<L>,
        albedo: Rgb<L>,
        normal: Vector<L>,
    ) {
        if self.aovs.is_empty() || !chosen.any() {
            return;
        }
        let albedo = albedo.max(0.0.into()).min(1.0.into());
        let normal = normal.max((-1.0).into()).min(1.0.into());
        self.set(&Channel::Albedo, chosen, slot, albedo.to_arrays());
        self.set(&Channel::Normal, chosen, slot, normal.to_arrays());
    }
}

#[inline(always)]
fn values_of<'a>(aovs: &'a mut [Aov<Vec<f32>>], channel: &Channel) -> Option<&'a mut [f32]> {
    aovs.iter_mut().find(|aov| aov.channel == *channel).map(|aov| &mut aov.values[..])
}

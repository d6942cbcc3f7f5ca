//! Which photons each sample sees, and how many they are.
//!
//! All that follows from the sample's index, the image's size and the strategy, so crops, merges
//! and resumed renders are exact. Caustics get fresh photons and a smaller radius at each pass
//! (Knaus and Zwicker 2011), and the clouds a fresh and finer cache at each level.

use super::{PhotonPopulation, PhotonSequence};
use std::ops::Range;

/// The samples of the first level. Each later one doubles the total.
pub const FIRST_LEVEL: u32 = 8;
/// The radius of a merge in footprints, with one photon for each path.
pub const RADIUS: f32 = 1.25;
/// From this sample on, the radius shrinks.
const FULL_RADIUS: u32 = 64;
/// Up to this many samples, the cache's bias is less than the noise that it saves.
const FULL_TRUST: u32 = 512;
/// A pass has about this many caustic photons, so that their tree stays in the processor's cache.
const PHOTONS_A_PASS: f64 = (1 << 18) as f64;
/// At most this many photons are kept at a time, which bounds the memory.
const MOST_KEPT: f64 = 2e6;
/// The most rays for the photons of the first sample, which bounds the wait for it.
const MOST_RAYS: f64 = 8e6;
/// Where the pilot asks for few photons, glints hold most of the error, so an adaptive render
/// traces as little as this share of them. It gave the least error for the time on five scenes of
/// ice.
const LEAST_ADAPTIVE_SHARE: f32 = 0.4;

/// One sample of an image of so many pixels.
#[derive(Clone, Copy)]
pub struct Schedule {
    pub sample: u32,
    pub pixels: f64,
    pub seed: u64,
    /// Whether the render spends its time where the error is.
    pub is_adaptive: bool,
    /// The sample at which it is expected to run out of time.
    pub expected_end: Option<u32>,
}

impl Schedule {
    /// The samples that share one cache.
    pub fn level(self) -> Range<u32> {
        match (self.sample / FIRST_LEVEL).checked_ilog2() {
            Some(doublings) => FIRST_LEVEL << doublings..FIRST_LEVEL << (doublings + 1),
            None => 0..FIRST_LEVEL,
        }
    }

    /// Whether too little of this level will be rendered to pay for a cache of its own.
    pub fn is_cut_short(self) -> bool {
        let level = self.level();
        self.expected_end.is_some_and(|end| end < level.start.midpoint(level.end))
    }

    /// A factor on the trust in the cache. It tends to 0, and the bias with it.
    pub fn trust(self) -> f32 {
        (FULL_TRUST as f32 / self.level().end as f32).sqrt().sqrt().min(1.0)
    }

    /// The photons for one sample of the image, with no limit.
    fn wanted(self, photons: &PhotonPopulation) -> f64 {
        let share =
            if self.is_adaptive { photons.per_path.clamp(LEAST_ADAPTIVE_SHARE, 1.0) } else { 1.0 };
        f64::from(photons.per_path * share) * self.pixels
    }

    pub fn cache_photons(self, photons: &PhotonPopulation) -> PhotonSequence {
        let level = self.level();
        let wanted = self.wanted(photons) * level.len() as f64;
        let most = MOST_RAYS * f64::from(level.end / FIRST_LEVEL) / f64::from(photons.rays_each);
        let count = wanted.min(most).clamp(16_384.0, 32e6) as u32;
        PhotonSequence { seed: self.seed, stream: 1 << 30 | level.start, first: 0, count }
    }

    fn caustic_photons_a_sample(self, photons: &PhotonPopulation) -> f64 {
        let most = (MOST_KEPT / f64::from(photons.kept_each))
            .min(MOST_RAYS / f64::from(photons.rays_each));
        self.wanted(photons).min(most).max(16.0).ceil()
    }

    /// The samples that share their caustic photons. A pass never straddles two levels.
    pub fn pass(self, photons: &PhotonPopulation) -> Range<u32> {
        let fitting = (PHOTONS_A_PASS / self.caustic_photons_a_sample(photons)) as u32;
        let length = 1 << fitting.clamp(1, 256.min(self.level().len() as u32)).ilog2();
        let first = self.sample / length * length;
        first..first + length
    }

    /// Passes take their photons from one sequence in turn, so together they are stratified too.
    pub fn caustic_photons(self, photons: &PhotonPopulation) -> PhotonSequence {
        let (each, pass) = (self.caustic_photons_a_sample(photons) as u64, self.pass(photons));
        let before = each * u64::from(pass.start);
        let (stream, first) = ((before >> 30) as u32, (before % (1 << 30)) as u32);
        PhotonSequence { seed: self.seed, stream, first, count: (each * pass.len() as u64) as u32 }
    }

    /// The radius of a merge, in footprints. It is wider where photons are few, and falls at the
    /// rate that balances blur against noise.
    pub fn radius(self, photons: &PhotonPopulation) -> f32 {
        let per_path =
            (self.caustic_photons_a_sample(photons) / self.pixels).clamp(1.0 / 16.0, 1.0);
        let age = f64::from(self.pass(photons).start.max(FULL_RADIUS)) / f64::from(FULL_RADIUS);
        RADIUS / libm::cbrt((per_path * age).sqrt()) as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::photons::EmissionGuide;

    #[test]
    fn passes_follow_one_another_and_keep_to_their_level_and_the_memory() {
        let guide = EmissionGuide::new(1, Default::default());
        let photons = PhotonPopulation { guide, per_path: 0.5, rays_each: 3.0, kept_each: 2.0 };
        for pixels in [1.0, 5000.0, 3e7] {
            let mut sample = 0;
            while sample < 5000 {
                let now =
                    Schedule { sample, pixels, seed: 0, is_adaptive: false, expected_end: None };
                let pass = now.pass(&photons);
                assert_eq!(pass.start, sample);
                assert_eq!(Schedule { sample: pass.end - 1, ..now }.pass(&photons), pass);
                assert!(
                    pass.end <= now.level().end && now.caustic_photons(&photons).count <= 1_000_000
                );
                sample = pass.end;
            }
        }
    }

    #[test]
    fn a_level_is_cut_short_if_the_time_will_end_in_its_first_half() {
        let at =
            Schedule { sample: 128, pixels: 1.0, seed: 0, is_adaptive: true, expected_end: None };
        let ends = [Some(130), Some(191), Some(192), None];
        let cut = ends.map(|expected_end| Schedule { expected_end, ..at }.is_cut_short());
        assert_eq!(cut, [true, true, false, false]);
    }

    #[test]
    fn trust_in_the_cache_is_whole_at_first_and_then_fades() {
        let trust = [0, 511, 8191, 131_071].map(|sample| {
            Schedule { sample, pixels: 1.0, seed: 0, is_adaptive: false, expected_end: None }
                .trust()
        });
        assert_eq!(trust, [1.0, 1.0, 0.5, 0.25]);
    }
}

//! Which photons each sample sees, how many they are, and how far it trusts them.
//!
//! All that follows from the sample's index and the view, so crops, merges and resumed renders are
//! exact. Caustics get fresh photons and a smaller radius at each pass (Knaus and Zwicker 2011), and
//! the clouds a fresh and finer table at each level.

use super::plan::{CausticPlan, CloudPlan, View};
use std::ops::Range;

/// The samples of the first level. Each later one doubles the total.
const FIRST_LEVEL: u32 = 8;
/// Up to this many samples, a table's bias is less than the noise that it saves.
const FULL_TRUST: u32 = 128;

/// The level and the pass that a sample lies in.
pub struct Schedule {
    pub level: u32,
    /// A pass never straddles two levels, so its photons are dimmed by one table.
    pub pass: Range<u32>,
    view: View,
    /// Photons in a pass, if the user chose.
    count: Option<u32>,
}

impl Schedule {
    pub fn of(sample: u32, view: View, count: Option<u32>) -> Self {
        let level = (sample / FIRST_LEVEL).checked_ilog2().map_or(0, |doublings| doublings + 1);
        let length = (f64::from(1 << 18) / view.pixels) as u32;
        let length = 1 << length.clamp(FIRST_LEVEL, samples_in(level).min(256)).ilog2();
        let first = sample / length * length;
        Self { level, pass: first..first + length, view, count }
    }

    pub fn end_of_level(&self) -> u32 {
        FIRST_LEVEL << self.level
    }

    /// The share of a bubble's light that comes from the table. It tends to 0, and the bias with it.
    pub fn trust(&self) -> f32 {
        (FULL_TRUST as f32 / self.end_of_level() as f32).sqrt().sqrt().min(1.0)
    }

    pub fn cloud_photons(&self, plan: &CloudPlan) -> u32 {
        let (View { pixel, pixels, .. }, samples) = (self.view, f64::from(samples_in(self.level)));
        let on_clouds = (plan.area / (pixel * pixel)).min(pixels);
        let per_sample = match self.count {
            Some(count) => f64::from(count) / self.pass.len() as f64,
            None => (on_clouds / 2.0).max(pixels / 16.0),
        };
        (per_sample * samples).clamp(65_536.0, 32e6) as u32
    }

    pub fn caustic_photons(&self) -> u32 {
        let paths = self.view.pixels * self.pass.len() as f64;
        self.count.unwrap_or((paths / 16.0).clamp(8192.0, 2e6) as u32)
    }

    /// It falls at the rate that suits a caustic with sharp edges.
    pub fn radius(&self, plan: &CausticPlan) -> f64 {
        let smooth = plan.radius_holding(0.05 * self.pass.len() as f64, self.caustic_photons());
        smooth.max(2.0 * self.view.pixel) / libm::cbrt(f64::from(self.pass.start / FIRST_LEVEL + 1))
    }
}

fn samples_in(level: u32) -> u32 {
    FIRST_LEVEL << level.saturating_sub(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn turn(sample: u32, pixels: f64) -> Schedule {
        Schedule::of(sample, View { centre: Default::default(), pixel: 1.0, pixels }, None)
    }

    #[test]
    fn passes_follow_one_another_and_keep_to_their_level() {
        for pixels in [1.0, 5000.0, 3e7] {
            let mut next = 0;
            while next < 5000 {
                let now = turn(next, pixels);
                assert_eq!(now.pass.start, next);
                assert_eq!(turn(now.pass.end - 1, pixels).pass, now.pass);
                assert!(now.pass.end <= now.end_of_level());
                next = now.pass.end;
            }
        }
    }

    #[test]
    fn trust_in_the_table_is_whole_at_first_and_then_fades() {
        let trust = [0, 127, 2047, 32_767].map(|sample| turn(sample, 100.0).trust());
        assert_eq!(trust, [1.0, 1.0, 0.5, 0.25]);
    }
}

//! Warnings about faults in a render that are common enough to change its image.

use super::{Limit, Session};
use crate::film::MAX_SAMPLES;
use crate::render::{Counters, why_black};

/// How often, for each path, rounding alone may spoil a sound scene.
const STRAY_FAULTS: f64 = 1e-5;
/// The share of paths that may be cut short before the loss of light can show.
const STRAY_TRUNCATIONS: f64 = 1e-3;

impl Session<'_> {
    /// What the samples so far suggest is wrong with the scene or the options.
    pub fn warnings(&self) -> Vec<String> {
        warnings(self.counters()).into_iter().chain(self.darkness()).collect()
    }

    /// Says so if the cap on samples has stopped part of the image short of a limit's level of
    /// noise.
    pub fn shortfall(&self, limit: Limit) -> Option<String> {
        let noise = limit.sampling.noise()?;
        if !(limit.end..MAX_SAMPLES).contains(&self.film.holdings().reached()) {
            return None;
        }
        let (pixels, cap) = (self.film.window.area(), limit.end);
        let capped = (0..pixels).filter(|&pixel| self.film.next_sample(pixel) >= cap).count();
        let percent = (100 * capped).div_ceil(pixels);
        Some(format!(
            "{percent}% of the image stopped at the cap of {cap} samples, and may be noisier than \
             {noise}: a higher --spp lets it go on"
        ))
    }

    /// Why every pixel is black, if it is and that can be told. A scene with no light at all has a
    /// warning of its own.
    pub(crate) fn darkness(&self) -> Option<String> {
        let is_black =
            !self.film.samples.is_empty() && self.film.radiance.iter().all(|sum| *sum == [0.0; 3]);
        let cause = (is_black && self.world.lights.count() > 0)
            .then(|| why_black(self.world, &self.options));
        cause.flatten().map(|cause| format!("the image is black: {cause}"))
    }
}

/// A warning for each kind of fault that is more common than a sound scene explains. One path may
/// have several faults, so they are given as counts and not as shares of the paths.
pub fn warnings(counters: Counters) -> Vec<String> {
    let faults = [
        (
            counters.truncated_paths,
            STRAY_TRUNCATIONS,
            "the limit on bounces was reached",
            "that darkens clouds and glass, so raise --max-bounces",
        ),
        (
            counters.medium_errors,
            STRAY_FAULTS,
            "the medium was lost track of (medium_errors)",
            "look for a mesh that is not closed, or for many solids of one material that overlap \
             at a point",
        ),
        (
            counters.invalid_samples,
            STRAY_FAULTS,
            "a sample was not finite and was taken as black (invalid_samples)",
            "look for extreme values in lights and materials",
        ),
    ];
    let paths = counters.paths;
    let common = faults.into_iter().filter(|&(n, stray, ..)| n as f64 > stray * paths as f64);
    common
        .map(|(count, _, fault, advice)| {
            let times = if count == 1 { "once".into() } else { format!("{count} times") };
            format!("{fault} {times} along {paths} paths: {advice}")
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn several_faults_on_each_path_are_not_given_as_a_share_of_the_paths() {
        let said = warnings(Counters { paths: 512, medium_errors: 3942, ..Counters::default() });
        assert!(said.len() == 1 && said[0].contains("3942 times along 512 paths"), "{said:?}");
    }
}

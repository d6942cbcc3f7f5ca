//! Merging: adding saved crops and sample ranges up into one film.

use super::coverage::Region;
use crate::error::{Error, Result};
use crate::film::{AdaptiveState, Channel, Film, Holdings, MAX_SAMPLES, Threshold, Window};
use crate::output::{Identity, Part};
use crate::progress::Progress;
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;

/// A message names at most this many gaps, and this many files next to each.
const NAMED: usize = 8;

/// Parts of one render, none of which repeats a sample of another.
#[derive(Debug)]
pub struct Merge {
    /// In the order of their samples, so that sums do not depend on the order of the files.
    parts: Vec<Part>,
    whole: Region,
    gaps: Vec<Region>,
}

impl Merge {
    /// Reads the headers of the files, and refuses mismatches and overlaps.
    pub fn plan(paths: &[PathBuf]) -> Result<Self> {
        let mut parts: Vec<Part> = Vec::new();
        for path in paths {
            let part = Part::open(path)?;
            parts.iter().take(1).try_for_each(|first| check_same_render(&part, first))?;
            parts.iter().try_for_each(|earlier| check_apart(&part, earlier))?;
            parts.push(part);
        }
        parts.retain(|part| !part.samples.is_empty());
        parts.sort_by_key(|part| part.samples.start);
        let first = parts.first().ok_or(Error::Invalid("there are no samples to merge".into()))?;

        // Different crops must make the whole image, or a lost part at its edge would go unseen.
        let one_crop = parts.iter().all(|part| part.window == first.window);
        let window = if one_crop { first.window } else { Window::whole(first.identity.size) };
        // A part that needs no more samples says nothing of where the others should end.
        let end = |part: &Part| match part.holdings.reached() {
            MAX_SAMPLES if part.holdings.adaptive.is_some() => part.samples.start + 1,
            _ => part.samples.end,
        };
        let end = parts.iter().map(end).fold(0, u32::max);
        let whole = Region::new(window, first.samples.start..end);
        let mut merge = Self { parts, whole, gaps: Vec::new() };
        merge.expect(merge.whole.samples.clone());
        Ok(merge)
    }

    /// Counts any of these samples that a pixel lacks as a gap. The parts alone cannot tell that
    /// the first or the last samples of a render are missing.
    pub fn expect(&mut self, samples: Range<u32>) {
        let held = &self.whole.samples;
        self.whole.samples = held.start.min(samples.start)..held.end.max(samples.end);
        let settled =
            self.parts.iter().map(|part| Region::settled_by(part, self.whole.samples.end));
        self.gaps = self.whole.gaps(&settled.collect::<Vec<_>>());
    }

    /// The channels that some of the parts have and others lack, which the result will lack too.
    pub fn dropped_channels(&self) -> Vec<Channel> {
        let all: BTreeSet<_> = self.parts.iter().flat_map(|part| &part.channels).collect();
        let is_lacking =
            |channel: &&Channel| self.parts.iter().any(|part| !part.channels.contains(channel));
        all.into_iter().filter(is_lacking).cloned().collect()
    }

    /// The pixels of the result.
    pub fn window(&self) -> Window {
        self.whole.window()
    }

    /// The identity of the result. It has none if a pixel may lack samples before its last: if
    /// there are gaps, or ranges of samples that were not all stopped by one threshold.
    pub fn identity(&self) -> Option<&Identity> {
        let first = &self.parts[0];
        let only_crops = self.parts.iter().all(|part| part.samples.start == first.samples.start);
        let is_unbroken = only_crops || self.common_threshold().is_some();
        (self.gaps.is_empty() && is_unbroken).then_some(&first.identity)
    }

    fn common_threshold(&self) -> Option<Threshold> {
        let first = self.parts[0].holdings.threshold();
        first.filter(|_| self.parts.iter().all(|part| part.holdings.threshold() == first))
    }

    /// The adaptive state of the result, if any part is adaptive.
    fn state(&self) -> Option<AdaptiveState> {
        let holdings = || self.parts.iter().map(|part| &part.holdings);
        holdings().find_map(|held| held.adaptive)?;
        let is_finished = holdings().all(|held| held.reached() == MAX_SAMPLES);
        Some(AdaptiveState {
            threshold: self.common_threshold(),
            reached: if is_finished { MAX_SAMPLES } else { self.whole.samples.end },
            photons_used: holdings().map(Holdings::photons_used).max()?,
        })
    }

    /// Says what no part holds, a line for each gap.
    pub fn gaps(&self) -> Vec<String> {
        let describe = |gap: &Region| {
            let beside = self.parts.iter().filter(|part| Region::of(part).borders(gap));
            let names: Vec<_> =
                beside.take(NAMED).map(|part| part.path.to_string_lossy()).collect();
            let (samples, crop) = (&gap.samples, gap.window());
            format!(
                "samples {samples:?} of the crop {crop} are missing, next to {}",
                names.join(", ")
            )
        };
        let more = self.gaps.len().saturating_sub(NAMED);
        let rest = (more > 0).then(|| format!("and {more} more"));
        self.gaps.iter().take(NAMED).map(describe).chain(rest).collect()
    }

    /// Reads the parts, one at a time. A pixel in a gap is the mean of the samples that it has, and
    /// black if it has none.
    pub fn run(&self, progress: &dyn Progress) -> Result<Film> {
        let (Part { identity, channels, .. }, window) = (&self.parts[0], self.window());
        Film::check_room(window, channels.get(1..).unwrap_or_default(), 0)?;
        let mut film =
            Film::new(identity.size, window, self.whole.samples.start)?.with_channels(channels);
        if let Some(state) = self.state() {
            film.make_adaptive()?.state = state;
        }
        film.samples.end = self.whole.samples.end;
        for (done, part) in self.parts.iter().enumerate() {
            progress.report("merging", done as u64, self.parts.len() as u64);
            film.add(&part.load(progress)?);
        }
        if film.adaptive.is_some() {
            film.fit_samples_to_tallies();
        } else if !self.gaps.is_empty() {
            self.make_up_for_gaps(&mut film);
        }
        Ok(film)
    }

    /// Scales each pixel's sums to the film's full count of samples.
    fn make_up_for_gaps(&self, film: &mut Film) {
        let mut counts = vec![0; film.window.area()];
        for Part { window, samples, .. } in &self.parts {
            film.window.indices_of(*window).for_each(|pixel| counts[pixel] += samples.len() as u32);
        }
        for (pixel, count) in counts.into_iter().enumerate() {
            film.scale(pixel, film.weight() / f64::from(count.max(1)));
        }
    }
}

fn check_same_render(part: &Part, first: &Part) -> Result<()> {
    let Some(difference) = part.identity.difference(&first.identity) else { return Ok(()) };
    let mut fault =
        format!("belongs to a different render from {}: {difference}", first.path.display());
    if part.identity.scene != first.identity.scene && part.has_checksum != first.has_checksum {
        let old = if part.has_checksum { &first.path } else { &part.path };
        fault += &format!(
            ". {} is from frazil 0.1.0, which hashed planes differently. If the scene is the same, \
             repeat the command that made it with --resume, which brings its hash up to date",
            old.display()
        );
    }
    Err(Error::in_file(&part.path, fault))
}

fn check_apart(part: &Part, earlier: &Part) -> Result<()> {
    let Some(shared) = Region::of(part).overlap(&Region::of(earlier)) else { return Ok(()) };
    let (earlier, samples, crop) = (earlier.path.display(), &shared.samples, shared.window());
    let fault = format!(
        "overlaps {earlier}: both hold samples {samples:?} of the crop {crop}. \
         Leave one out, or render it again with other --samples or --crop"
    );
    Err(Error::in_file(&part.path, fault))
}

//! Finding overlaps and gaps among parts. Each part is a box along three axes (columns, rows and
//! sample indices), and the parts of a complete render tile a larger box.

use crate::film::Window;
use crate::output::Part;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Region {
    pub columns: Range<u32>,
    pub rows: Range<u32>,
    pub samples: Range<u32>,
}

impl Region {
    pub fn new(window: Window, samples: Range<u32>) -> Self {
        Self { columns: window.columns(), rows: window.rows(), samples }
    }

    pub fn of(part: &Part) -> Self {
        Self::new(part.window, part.samples.clone())
    }

    /// The region that a part accounts for, in a render that ends at sample `end`: the samples that
    /// it holds, and those that adaptive sampling found it not to need.
    pub fn settled_by(part: &Part, end: u32) -> Self {
        let start = part.samples.start;
        Self::new(part.window, start..part.holdings.reached().clamp(start, end))
    }

    pub fn window(&self) -> Window {
        Window::of(self.columns.clone(), self.rows.clone())
    }

    /// What both hold, if anything.
    pub fn overlap(&self, other: &Self) -> Option<Self> {
        let shared = self.common(other);
        shared.axes().iter().all(|axis| !axis.is_empty()).then_some(shared)
    }

    /// Whether the two share a face.
    pub fn borders(&self, other: &Self) -> bool {
        let shared = self.common(other);
        shared.axes().iter().all(|axis| axis.start <= axis.end)
            && shared.axes().iter().filter(|axis| axis.is_empty()).count() == 1
    }

    /// What none of `parts` holds of this region. They lie inside it.
    ///
    /// The parts' edges cut the window into cells, in each of which all pixels hold the same
    /// samples. Neighbouring cells that lack the same samples are reported as one.
    pub fn gaps(&self, parts: &[Self]) -> Vec<Self> {
        let mut gaps = Vec::new();
        for rows in cut(&self.rows, parts.iter().map(|part| &part.rows)) {
            let band: Vec<_> = parts.iter().filter(|p| p.rows.contains(&rows.start)).collect();
            for columns in cut(&self.columns, band.iter().map(|part| &part.columns)) {
                let over = band.iter().filter(|part| part.columns.contains(&columns.start));
                let held: Vec<_> = over.map(|part| &part.samples).collect();
                let missing = uncovered(&self.samples, held).into_iter();
                let (columns, rows) = (&columns, &rows);
                let gap = |samples| Self { columns: columns.clone(), rows: rows.clone(), samples };
                gaps.extend(missing.map(gap));
            }
        }
        let gaps = joined(gaps, |gap| (&mut gap.columns, &gap.rows, &gap.samples));
        joined(gaps, |gap| (&mut gap.rows, &gap.columns, &gap.samples))
    }

    fn axes(&self) -> [&Range<u32>; 3] {
        [&self.columns, &self.rows, &self.samples]
    }

    /// Along an axis on which the two lie apart, the range runs backward.
    fn common(&self, other: &Self) -> Self {
        let both = |a: &Range<u32>, b: &Range<u32>| a.start.max(b.start)..a.end.min(b.end);
        Self {
            columns: both(&self.columns, &other.columns),
            rows: both(&self.rows, &other.rows),
            samples: both(&self.samples, &other.samples),
        }
    }
}

/// `whole`, cut at both ends of each of the ranges.
fn cut<'a>(
    whole: &'a Range<u32>,
    ranges: impl IntoIterator<Item = &'a Range<u32>>,
) -> impl Iterator<Item = Range<u32>> {
    let ends = ranges.into_iter().chain([whole]).flat_map(|range| [range.start, range.end]);
    let ends: BTreeSet<u32> = ends.collect();
    ends.clone().into_iter().zip(ends.into_iter().skip(1)).map(|(start, end)| start..end)
}

/// The runs of `whole` that none of the ranges covers.
fn uncovered(whole: &Range<u32>, mut ranges: Vec<&Range<u32>>) -> Vec<Range<u32>> {
    ranges.sort_by_key(|range| range.start);
    let (mut runs, mut covered) = (Vec::new(), whole.start);
    for range in ranges.into_iter().chain([&(whole.end..whole.end)]) {
        runs.extend((covered < range.start).then_some(covered..range.start));
        covered = covered.max(range.end);
    }
    runs
}

/// One axis of a region, then the other two.
type Axes<'a> = (&'a mut Range<u32>, &'a Range<u32>, &'a Range<u32>);

/// Joins regions that follow on along the first of `axes` and agree on the others. Such regions
/// must come in order.
fn joined(regions: Vec<Region>, axes: fn(&mut Region) -> Axes) -> Vec<Region> {
    let (mut joined, mut latest) = (Vec::<Region>::new(), BTreeMap::new());
    for mut region in regions {
        let (along, a, b) = axes(&mut region);
        let section = [a.start, a.end, b.start, b.end];
        match latest.get(&section).map(|&at: &usize| axes(&mut joined[at]).0) {
            Some(before) if before.end == along.start => before.end = along.end,
            _ => {
                latest.insert(section, joined.len());
                joined.push(region);
            }
        }
    }
    joined
}

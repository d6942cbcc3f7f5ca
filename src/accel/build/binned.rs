//! Binned SAH splits (Wald 2007), for large ranges of primitives.

use super::partition::{partition, summarise};
use super::prim_ref::{Aabb, PrimRef};
use wide::f32x4;

const BINS: usize = 16;

/// Takes the middle of a box to its bin on each axis.
struct Binning {
    start: f32x4,
    scale: f32x4,
}

impl Binning {
    fn over(middles: Aabb) -> Self {
        let scale = f32x4::splat(BINS as f32 - 0.01) / (middles.greatest - middles.least);
        Self { start: middles.least, scale: scale.is_finite().select(scale, f32x4::ZERO) }
    }

    #[inline(always)]
    fn bins(&self, prim: &PrimRef) -> [i32; 4] {
        ((prim.0.middle() - self.start) * self.scale).fast_trunc_int().to_array()
    }
}

#[derive(Clone, Copy)]
struct Bins {
    aabbs: [[Aabb; BINS]; 3],
    counts: [[u32; BINS]; 3],
}

impl Bins {
    fn of(prims: &[PrimRef], binning: &Binning) -> Self {
        let mut bins = Self { aabbs: [[Aabb::EMPTY; BINS]; 3], counts: [[0; BINS]; 3] };
        for prim in prims {
            for (axis, bin) in binning.bins(prim)[..3].iter().enumerate() {
                bins.add(axis, *bin as usize % BINS, prim.0, 1);
            }
        }
        bins
    }

    #[inline(always)]
    fn add(&mut self, axis: usize, bin: usize, aabb: Aabb, count: u32) {
        self.aabbs[axis][bin] = aabb.join(self.aabbs[axis][bin]);
        self.counts[axis][bin] += count;
    }

    fn merge(mut self, other: Self) -> Self {
        for (axis, bin) in (0..3 * BINS).map(|at| (at / BINS, at % BINS)) {
            self.add(axis, bin, other.aabbs[axis][bin], other.counts[axis][bin]);
        }
        self
    }

    /// The cost of one side of a split as it takes in these bins, one by one.
    fn growing_costs(
        &self,
        axis: usize,
        bins: impl Iterator<Item = usize>,
        lanes: u32,
    ) -> [f32; BINS] {
        let (mut costs, mut aabb, mut count) = ([f32::INFINITY; BINS], Aabb::EMPTY, 0);
        for bin in bins {
            aabb = aabb.join(self.aabbs[axis][bin]);
            count += self.counts[axis][bin];
            if count > 0 {
                costs[bin] = aabb.area() * ((count + lanes - 1) >> lanes.trailing_zeros()) as f32;
            }
        }
        costs
    }

    /// The axis, and the first bin on the right.
    fn cheapest_split(&self, lanes: u32) -> Option<(usize, usize)> {
        let (mut least, mut best) = (f32::INFINITY, None);
        for axis in 0..3 {
            let left = self.growing_costs(axis, 0..BINS - 1, lanes);
            let right = self.growing_costs(axis, (1..BINS).rev(), lanes);
            for bin in 1..BINS {
                if left[bin - 1] + right[bin] < least {
                    (least, best) = (left[bin - 1] + right[bin], Some((axis, bin)));
                }
            }
        }
        best
    }
}

fn middles(prims: &[PrimRef]) -> Aabb {
    let point = |prim: &PrimRef| Aabb { least: prim.0.middle(), greatest: prim.0.middle() };
    summarise(prims, |chunk| chunk.iter().map(point).fold(Aabb::EMPTY, Aabb::join), Aabb::join)
}

/// Partitions the primitives and returns the size of the first part, unless all centres coincide.
/// A leaf has `lanes` primitives, which is a power of two.
pub fn split(prims: &mut [PrimRef], lanes: usize) -> Option<usize> {
    let binning = Binning::over(middles(prims));
    let bins = summarise(prims, |chunk| Bins::of(chunk, &binning), Bins::merge);
    let (axis, bin) = bins.cheapest_split(lanes as u32)?;
    let cut = partition(prims, |prim| (binning.bins(prim)[axis % 4] as usize % BINS) < bin);
    Some(cut)
}

/// Halves the primitives along the axis on which their centres spread most.
pub fn split_at_median(prims: &mut [PrimRef]) -> usize {
    let middles = middles(prims);
    let spread = (middles.greatest - middles.least).to_array();
    let axis = (0..3).max_by(|&a, &b| spread[a].total_cmp(&spread[b])).unwrap_or(0);
    let along = |prim: &PrimRef| prim.0.middle().to_array()[axis];
    let half = (prims.len() / 2).next_multiple_of(16);
    prims.select_nth_unstable_by(half, |a, b| along(a).total_cmp(&along(b)));
    half
}

//! Full-sweep SAH splits, for the bottom of the tree. They count whole leaves, and so fill them.

use super::binary::{BinaryNode, LeafRange, Splitter};
use super::prim_ref::{Aabb, PrimRef};
use std::ops::Range;

/// The most primitives that a sweep takes. About half a leaf is left empty for each sweep.
pub const MOST: usize = 128;

struct Sweep<'a> {
    splitter: &'a Splitter<'a>,
    prims: [PrimRef; MOST],
    /// The primitives sorted along each axis. A subtree is the same range of all three.
    sorted: [[u8; MOST]; 3],
    first: usize,
    /// Working memory: the boxes of runs of primitives, and the cost of the runs from each on.
    runs: [Aabb; MOST],
    after: [f32; MOST],
}

/// Builds over at most [`MOST`] primitives, and leaves them in the order of the leaves.
pub fn build(splitter: &Splitter, prims: &mut [PrimRef], first: usize) -> BinaryNode {
    let mut sweep = Sweep {
        splitter,
        prims: [prims[0]; MOST],
        sorted: [[0; MOST]; 3],
        first,
        runs: [Aabb::EMPTY; MOST],
        after: [0.0; MOST],
    };
    sweep.prims[..prims.len()].copy_from_slice(prims);
    for (axis, sorted) in sweep.sorted.iter_mut().enumerate() {
        sort_along(axis, prims, sorted);
    }
    let tree = sweep.split(0..prims.len());
    for (prim, &index) in prims.iter_mut().zip(&sweep.sorted[0]) {
        *prim = sweep.prims[usize::from(index)];
    }
    tree
}

/// Sorts by counting the smaller keys, which vectorises and has no branch to miss.
fn sort_along(axis: usize, prims: &[PrimRef], sorted: &mut [u8; MOST]) {
    let along = |prim: &PrimRef| prim.0.middle().to_array()[axis];
    let (low, high) = prims.iter().map(along).fold((f32::MAX, f32::MIN), |(low, high), x| {
        (if x < low { x } else { low }, if x > high { x } else { high })
    });
    // Nine bits of position, and seven of index to tell equals apart.
    let (scale, mut keys) = (511.0 / (high - low), [i16::MAX; MOST]);
    for ((key, prim), index) in keys.iter_mut().zip(prims).zip(0..) {
        *key = (((along(prim) - low) * scale) as i16).min(511).wrapping_sub(256) << 7 | index;
    }
    let mut ranks = [0i16; MOST];
    for (ranks, others) in
        ranks.chunks_exact_mut(32).zip(keys.chunks_exact(32)).take(prims.len().div_ceil(32))
    {
        let mut counts = [0i16; 32];
        for &key in &keys[..prims.len()] {
            counts
                .iter_mut()
                .zip(others)
                .for_each(|(count, &other)| *count += i16::from(key < other));
        }
        ranks.copy_from_slice(&counts);
    }
    for (&rank, index) in ranks[..prims.len()].iter().zip(0..) {
        sorted[rank as usize % MOST] = index;
    }
}

#[inline(always)]
fn around(prims: &[PrimRef; MOST], indices: &[u8]) -> Aabb {
    indices.iter().fold(Aabb::EMPTY, |aabb, &index| aabb.join(prims[usize::from(index) % MOST].0))
}

impl Sweep<'_> {
    fn split(&mut self, range: Range<usize>) -> BinaryNode {
        let leaf = (range.len() <= self.splitter.lanes).then(|| LeafRange {
            kind: self.splitter.kind,
            first: (self.first + range.start) as u32,
            count: range.len() as u8,
        });
        if let Some(leaf) = leaf.filter(|leaf| leaf.count == 1 || !self.splitter.fine) {
            return BinaryNode::leaf(around(&self.prims, &self.sorted[0][range]), leaf);
        }
        let (axis, left) = self.cheapest_split(range.clone());
        let cut = range.start + left;
        self.divide(range.clone(), axis, left);
        BinaryNode::over([self.split(range.start..cut), self.split(cut..range.end)], leaf)
    }

    /// The axis, and the number of primitives on the left. Unless the split is fine, one side gets
    /// a whole number of leaves.
    fn cheapest_split(&mut self, range: Range<usize>) -> (usize, usize) {
        let (count, unit) = (range.len(), if self.splitter.fine { 1 } else { self.splitter.lanes });
        let mut best = (f32::INFINITY, 0, (count / 2).next_multiple_of(unit));

        // The primitives are taken in runs of a leaf each, with the odd run at one end or the
        // other.
        for odd_first in [0, count % unit].into_iter().take(if count % unit == 0 { 1 } else { 2 }) {
            for axis in 0..3 {
                let (odd, rest) = self.sorted[axis][range.clone()].split_at(odd_first);
                let (skipped, length) = (usize::from(odd.is_empty()), count.div_ceil(unit));
                for (aabb, run) in self
                    .runs
                    .iter_mut()
                    .zip([odd].into_iter().skip(skipped).chain(rest.chunks(unit)))
                {
                    *aabb = around(&self.prims, run);
                }
                let (mut head, mut tail) = (Aabb::EMPTY, Aabb::EMPTY);
                for run in (1..length).rev() {
                    tail = tail.join(self.runs[run]);
                    self.after[run] = tail.area() * (length - run) as f32;
                }
                for run in 1..length {
                    head = head.join(self.runs[run - 1]);
                    let split = (
                        head.area() * run as f32 + self.after[run],
                        axis,
                        odd_first + (run + skipped - 1) * unit,
                    );
                    best = std::hint::select_unpredictable(split.0 < best.0, split, best);
                }
            }
        }
        (best.1, best.2)
    }

    /// Makes the other two orders agree with a cut in this one, each side still sorted.
    fn divide(&mut self, range: Range<usize>, axis: usize, left: usize) {
        let mut goes_left = [false; 256];
        for &index in &self.sorted[axis][range.start..range.start + left] {
            goes_left[usize::from(index)] = true;
        }
        for other in [(axis + 1) % 3, (axis + 2) % 3] {
            let (from, mut places) = (self.sorted[other], [range.start + left, range.start]);
            for &index in &from[range.clone()] {
                let left = goes_left[usize::from(index)];
                self.sorted[other]
                    [std::hint::select_unpredictable(left, places[1], places[0]) % MOST] = index;
                places = [places[0] + usize::from(!left), places[1] + usize::from(left)];
            }
        }
    }
}

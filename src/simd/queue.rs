//! A list of records, stored as a structure of arrays.

use super::{Int, Lanes, MAX_WIDTH, Mask, Record, inlined, prefetch};
use bytemuck::{Pod, Zeroable};
use std::marker::PhantomData;
use std::ops::Range;

/// The most records that a queue holds.
pub const QUEUE_CAPACITY: usize = 1024;
/// Words from one column to the next. The excess takes the last store, and keeps the columns out
/// of each other's cache sets.
const STRIDE: usize = QUEUE_CAPACITY + MAX_WIDTH;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u32; MAX_WIDTH]);

/// Records go in from any lanes and come out packed, so that each stage runs with full lanes.
pub struct Queue<L: Lanes, R> {
    columns: Vec<Line>,
    /// The words of the record that is being pushed.
    staged: Vec<Int<L>>,
    len: usize,
    holds: PhantomData<fn() -> R>,
}

impl<L: Lanes, R: Record<L>> Default for Queue<L, R> {
    fn default() -> Self {
        let columns = vec![Line::zeroed(); R::WORDS * STRIDE / MAX_WIDTH];
        Self { columns, staged: vec![Int::splat(0); R::WORDS], len: 0, holds: PhantomData }
    }
}

impl<L: Lanes, R: Record<L>> Queue<L, R> {
    /// The words from a record's place in the first column to its place in the last.
    const SPAN: usize = (R::WORDS - 1) * STRIDE + L::WIDTH;

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Appends the chosen lanes.
    #[inline(always)]
    pub fn push(&mut self, chosen: Mask<L>, record: R) {
        if chosen.any() {
            let staged = &mut self.staged[..R::WORDS];
            record.write(inlined!(|column, lanes| staged[column] = lanes));
            append(bytemuck::cast_slice_mut(&mut self.columns), self.len, staged, chosen);
            self.len += chosen.count();
        }
    }

    /// The records from `at` on, and which lanes hold one. The other lanes hold stale records.
    #[inline(always)]
    pub fn get(&self, at: usize) -> (Mask<L>, R) {
        (Mask::first(self.len - at), self.read(at))
    }

    /// Replaces the records from `first` on by the lanes that `change` chooses and makes.
    #[inline(always)]
    pub fn rework(&mut self, first: usize, mut change: impl FnMut(Mask<L>, R) -> (Mask<L>, R)) {
        let end = std::mem::replace(&mut self.len, first);
        for at in (first..end).step_by(L::WIDTH) {
            let (chosen, record) = change(Mask::first(end - at), self.read(at));
            self.push(chosen, record);
        }
    }

    #[inline(always)]
    fn read(&self, at: usize) -> R {
        let words: &[u32] = bytemuck::cast_slice(&self.columns);
        let words = &words[at..][..Self::SPAN];
        R::read(inlined!(|column| Int::load(&words[column * STRIDE..])))
    }

    /// Every place to call [`Self::get`] with.
    #[inline(always)]
    pub fn places(&self) -> std::iter::StepBy<Range<usize>> {
        (0..self.len).step_by(L::WIDTH)
    }
}

/// A loop that all records share: unrolling it for each is no faster, and slow to compile.
fn append<L: Lanes>(columns: &mut [u32], len: usize, words: &[Int<L>], chosen: Mask<L>) {
    L::enabled(inlined!(|| {
        for (column, lanes) in columns.chunks_exact_mut(STRIDE).zip(words) {
            // The hardware follows fewer streams than there are columns.
            prefetch(column.as_ptr().wrapping_add(len + 2 * MAX_WIDTH).cast());
            lanes.compress(chosen).store(&mut column[len..]);
        }
    }));
}

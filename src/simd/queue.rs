//! Lists of records, stored a register's worth at a time as structures of arrays.
//!
//! Records are stored as they were made, idle lanes and all, and packed as they are read. So one
//! copy serves several lists, and a reader pays only for the words that it uses.

use super::{Int, Lanes, MAX_WIDTH, Mask, Record, inlined};
use std::iter::StepBy;
use std::marker::PhantomData;
use std::ops::Range;

/// Blocks of records, with one in each lane. A record's place is its block's number times the
/// width, plus its lane.
pub struct Pool<L: Lanes, R> {
    words: Vec<Int<L>>,
    blocks: usize,
    holds: PhantomData<fn() -> R>,
}

/// Some places in a pool. They are read fastest if those of a block follow one another.
#[derive(Default)]
pub struct IndexList {
    /// Room for the widest store follows the last.
    places: Vec<u32>,
    len: usize,
}

impl<L: Lanes, R> Default for Pool<L, R> {
    fn default() -> Self {
        Self { words: Vec::new(), blocks: 0, holds: PhantomData }
    }
}

impl<L: Lanes, R: Record<L>> Pool<L, R> {
    pub fn clear(&mut self) {
        self.blocks = 0;
    }

    /// Stores a block, and returns the place of each lane.
    #[inline(always)]
    pub fn put(&mut self, record: R) -> Int<L> {
        let first = self.blocks * R::WORDS;
        if first == self.words.len() {
            grow(&mut self.words, 4 * R::WORDS, Int::splat(0));
        }
        let block = &mut self.words[first..][..R::WORDS];
        record.write(inlined!(|word, lanes| block[word] = lanes));
        self.blocks += 1;
        Int::lane_numbers() + ((self.blocks - 1) * L::WIDTH) as u32
    }

    /// The records of a list from its entry `at` on, and which lanes hold one.
    #[inline(always)]
    pub fn get(&self, list: &IndexList, at: usize) -> (Mask<L>, R) {
        let (count, places) = (L::WIDTH.min(list.len - at), &list.places[at..][..L::WIDTH]);
        let (live, wanted) = (Mask::first(count), Int::<L>::load(places));
        let (here, mut record) = self.beside(places[0], wanted);
        let mut missing = (live & !here).bits();
        while missing != 0 {
            let lane = missing.trailing_zeros() as usize % L::WIDTH;
            let (here, more) = self.beside(places[lane], wanted);
            record = here.select(more, record);
            missing &= !here.bits();
        }
        (live, record)
    }

    /// The lanes that want a record from the block of this place, and those records.
    #[inline(always)]
    fn beside(&self, place: u32, wanted: Int<L>) -> (Mask<L>, R) {
        let number = place as usize / L::WIDTH;
        let block = &self.words[number * R::WORDS..][..R::WORDS];
        let here = (wanted >> L::WIDTH.ilog2()).eq(number as u32);
        (here, R::read(inlined!(|word| block[word].permute(wanted))))
    }

    /// Replaces a list's records from entry `first` on by the lanes that `change` chooses and
    /// makes.
    #[inline(always)]
    pub fn filter_map(
        &mut self,
        list: &mut IndexList,
        first: usize,
        mut change: impl FnMut(Mask<L>, R) -> (Mask<L>, R),
    ) {
        let (end, mut kept) = (list.len, first);
        for at in (first..end).step_by(L::WIDTH) {
            let (live, record) = self.get(list, at);
            let (chosen, record) = change(live, record);
            list.len = kept;
            list.push(chosen, self.put(record));
            kept = std::mem::replace(&mut list.len, end);
        }
        list.len = kept;
    }
}

impl IndexList {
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
    pub fn push<L: Lanes>(&mut self, chosen: Mask<L>, places: Int<L>) {
        if self.places.len() < self.len + 2 * MAX_WIDTH {
            grow(&mut self.places, 8 * MAX_WIDTH, 0);
        }
        places.compress(chosen).store(&mut self.places[self.len..]);
        self.len += chosen.count();
    }

    /// Every entry to call [`Pool::get`] with.
    #[inline(always)]
    pub fn groups<L: Lanes>(&self) -> StepBy<Range<usize>> {
        (0..self.len).step_by(L::WIDTH)
    }
}

#[cold]
fn grow<T: Copy>(items: &mut Vec<T>, by: usize, filler: T) {
    items.resize(items.len() + by, filler);
}

/// A pool with one list.
pub struct Queue<L: Lanes, R> {
    pool: Pool<L, R>,
    list: IndexList,
    /// Records that will join the list, after those that are pushed meanwhile.
    postponed: IndexList,
}

impl<L: Lanes, R> Default for Queue<L, R> {
    fn default() -> Self {
        Self { pool: Pool::default(), list: IndexList::default(), postponed: IndexList::default() }
    }
}

#[rustfmt::skip]
impl<L: Lanes, R: Record<L>> Queue<L, R> {
    pub fn len(&self) -> usize { self.list.len() }
    pub fn is_empty(&self) -> bool { self.list.is_empty() }
    #[inline(always)] pub fn groups(&self) -> StepBy<Range<usize>> { self.list.groups::<L>() }
    #[inline(always)] pub fn get(&self, at: usize) -> (Mask<L>, R) { self.pool.get(&self.list, at) }
}

impl<L: Lanes, R: Record<L>> Queue<L, R> {
    pub fn clear(&mut self) {
        self.pool.clear();
        self.list.clear();
    }

    /// Appends the chosen lanes.
    #[inline(always)]
    pub fn push(&mut self, chosen: Mask<L>, record: R) {
        if chosen.any() {
            self.list.push(chosen, self.pool.put(record));
        }
    }

    /// Appends the chosen lanes, but holds back those for `later` until [`Self::push_postponed`].
    #[inline(always)]
    pub fn push_or_postpone(&mut self, chosen: Mask<L>, later: Mask<L>, record: R) {
        if chosen.any() {
            let places = self.pool.put(record);
            self.list.push(chosen & !later, places);
            self.postponed.push(chosen & later, places);
        }
    }

    #[inline(always)]
    pub fn push_postponed(&mut self) {
        for at in self.postponed.groups::<L>() {
            let places = Int::<L>::load(&self.postponed.places[at..]);
            self.list.push(Mask::first(self.postponed.len - at), places);
        }
        self.postponed.clear();
    }

    /// As [`Pool::filter_map`].
    #[inline(always)]
    pub fn filter_map(&mut self, first: usize, change: impl FnMut(Mask<L>, R) -> (Mask<L>, R)) {
        self.pool.filter_map(&mut self.list, first, change);
        if self.is_empty() {
            self.clear();
        }
    }
}

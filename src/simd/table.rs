//! Read-only rows that each lane looks up by its own index.

use super::{Int, Lanes, One, Record, inlined};

/// Records of one type, one after another. They are written with one lane and read with any.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table(Vec<u32>);

impl Table {
    pub fn push(&mut self, record: impl Record<One>) {
        record.write(|_, word| self.0.push(word.get()));
    }

    pub fn words(&self) -> &[u32] {
        &self.0
    }

    /// Each lane's row of a table that has one. A row past the end holds anything.
    #[inline(always)]
    pub fn get<L: Lanes, R: Record<L>>(&self, row: Int<L>) -> R {
        row.row_of(&self.0)
    }

    /// One row, in every lane.
    #[inline(always)]
    pub fn row<L: Lanes, R: Record<L>>(&self, row: usize) -> R {
        R::broadcast(&self.0[row * R::WORDS..][..R::WORDS])
    }
}

impl<R: Record<One>> FromIterator<R> for Table {
    fn from_iter<I: IntoIterator<Item = R>>(records: I) -> Self {
        let mut table = Self::default();
        records.into_iter().for_each(|record| table.push(record));
        table
    }
}

impl<L: Lanes> Int<L> {
    /// Each lane's record, from words that hold records one after another.
    #[inline(always)]
    pub fn row_of<R: Record<L>>(self, words: &[u32]) -> R {
        let first = self * R::WORDS as u32;
        R::read(inlined!(|word| Int(L::gather(words, first.0, word, R::WORDS))))
    }
}

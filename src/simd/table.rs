//! Read-only rows that each lane looks up by its own index.

use super::{Int, Lanes, MAX_WIDTH, One, Record, from_rows, inlined};

/// Records of one type, one after another. They are written with one lane and read with any.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    words: Vec<u32>,
    /// The first rows again, by column. A short table is read by picking from these.
    columns: Vec<[u32; MAX_WIDTH]>,
}

impl Table {
    pub fn push<R: Record<One>>(&mut self, record: R) {
        let row = self.words.len() / R::WORDS;
        self.columns.resize(R::WORDS, [0; MAX_WIDTH]);
        record.write(|column, word| {
            self.words.push(word.get());
            if let Some(copy) = self.columns[column].get_mut(row) {
                *copy = word.get();
            }
        });
    }

    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// Each lane's row of a table that has one. A row past the end holds anything.
    #[inline(always)]
    pub fn get<L: Lanes, R: Record<L>>(&self, row: Int<L>) -> R {
        if self.words.len() > MAX_WIDTH * R::WORDS {
            return row.row_of(&self.words);
        }
        let columns = &self.columns[..R::WORDS];
        R::read(inlined!(|column| row.pick(&columns[column])))
    }

    /// One row, in every lane.
    #[inline(always)]
    pub fn row<L: Lanes, R: Record<L>>(&self, row: usize) -> R {
        R::broadcast(&self.words[row * R::WORDS..][..R::WORDS])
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
    /// Each lane's record, from words that hold records one after another. Of a long one, only the
    /// words that the caller goes on to use are fetched.
    #[inline(always)]
    pub fn row_of<R: Record<L>>(self, words: &[u32]) -> R {
        self.read_row(words, if R::WORDS <= 10 { R::WORDS } else { 0 })
    }

    /// The same, but faster for a long record that is used whole.
    #[inline(always)]
    pub fn whole_row_of<R: Record<L>>(self, words: &[u32]) -> R {
        self.read_row(words, R::WORDS)
    }

    /// Fetches the first `used` words by transposing rows of eight, and the others by gathers.
    #[inline(always)]
    fn read_row<R: Record<L>>(self, words: &[u32], used: usize) -> R {
        const PARTS: usize = 3;
        // One gather takes about as long as loading and transposing four words of each row.
        let transposed = if used % 8 < 4 { used / 8 * 8 } else { used };
        let transposed = if L::WIDTH > 1 { transposed.min(8 * PARTS) } else { 0 };
        let (first, last) = (self * R::WORDS as u32, words.len() - R::WORDS);
        let mut columns = [[Int::splat(0); 8]; PARTS];
        for (part, columns) in columns.iter_mut().enumerate().take(transposed.div_ceil(8)) {
            let (mut rows, count) = ([[0; 8]; MAX_WIDTH], (transposed - 8 * part).min(8));
            for (row, &first) in rows.iter_mut().zip(&first.to_array()[..L::WIDTH]) {
                let first = last.min(first as usize) + 8 * part;
                row[..count].copy_from_slice(&words[first..][..count]);
            }
            *columns = from_rows(&rows);
        }
        R::read(inlined!(|word| {
            if word < transposed {
                columns[word / 8][word % 8]
            } else {
                Int(L::gather(words, first.0, word, R::WORDS))
            }
        }))
    }
}

//! Plain-text tables.

use std::fmt::{self, Display};

/// Rows of text in aligned columns.
#[derive(Default)]
pub struct Table(Vec<Vec<String>>);

impl Table {
    /// Adds a label and its value.
    pub fn row(&mut self, label: &str, value: impl Display) -> &mut Self {
        self.cells([label.to_owned(), value.to_string()])
    }

    pub fn cells(&mut self, cells: impl IntoIterator<Item = impl Into<String>>) -> &mut Self {
        self.0.push(cells.into_iter().map(Into::into).collect());
        self
    }
}

impl Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let width = |column: usize| {
            let cells = self.0.iter().filter_map(|row| row.get(column));
            cells.map(|cell| cell.chars().count()).fold(0, usize::max).min(u16::MAX.into())
        };
        let widths: Vec<_> =
            (0..self.0.iter().map(Vec::len).fold(0, usize::max)).map(width).collect();
        for row in &self.0 {
            let padded = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  "));
            writeln!(out, "{}", padded.collect::<String>().trim_end())?;
        }
        Ok(())
    }
}

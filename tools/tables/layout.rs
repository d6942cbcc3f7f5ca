//! Working out, from its first lines, how a CSV sphere list is laid out.

use super::cells::{BLANKS, is_comment, split, typed_number};
use crate::error::{Error, Result};
use crate::tools::text::{self, Block, quoted};
use std::path::Path;

/// In the order to try them: a comma is a separator only where it cannot be a decimal mark.
const SEPARATORS: [u8; 5] = [b';', b'\t', b'|', b',', BLANKS];
const MAX_LINE_BYTES: usize = 1 << 16;

/// A line's text and number.
type Line<'a> = (&'a str, usize);

pub struct CsvLayout {
    pub separator: u8,
    /// The fields that hold x, y, z and radius.
    pub columns: [usize; 4],
    /// How many fields a row has, up to its last one that is not empty.
    pub width: usize,
    /// The first line below the title and the header.
    pub first_line: usize,
}

impl CsvLayout {
    /// `None` if the block has neither a header nor anything like a row of numbers.
    pub fn of(block: &Block, path: &Path) -> Result<Option<Self>> {
        let lines = text::lines(&block.text).zip(block.first_line..);
        let lines: Vec<_> =
            lines.filter(|(text, _)| text.contains(char::is_alphanumeric)).collect();
        if let Some(&(_, line)) = lines.iter().find(|(text, _)| text.len() > MAX_LINE_BYTES) {
            let why = "the line is over 64 KiB long; give each sphere a row of its own";
            return Err(Error::at_line(path, line, why));
        }
        Self::from_header(&lines).map_or_else(|| Self::from_rows(&lines, path), |it| Ok(Some(it)))
    }

    fn from_header(lines: &[Line]) -> Option<Self> {
        let header = |&(text, line): &Line| {
            let bare = text.trim_start_matches(['#', '%']);
            let after_label = bare.split_once(':').map(|(_, names)| names);
            let mut readings = [bare].into_iter().chain(after_label);
            let named = |names| SEPARATORS.iter().find_map(|&s| Self::named(names, s, line));
            Some((readings.find_map(named)?, is_comment(text)))
        };
        // A title may hold numbers too, so only a line with four ends the search. A title may also
        // list the columns, so of adjacent headers the last counts.
        let top = lines.iter().take_while(|(text, _)| separator_of_numbers(text, 4).is_none());
        let headers = top.map(header).skip_while(Option::is_none).map_while(|found| found);
        let (mut layout, commented) = headers.last()?;
        let below = lines.partition_point(|&(_, line)| line < layout.first_line);
        match lines[below..].iter().find(|(text, _)| !is_comment(text)) {
            Some(&(text, line)) if layout.is_units(text) => layout.first_line = line + 1,
            Some(&(text, _)) if commented => layout.fit_to(text),
            _ => {}
        }
        Some(layout)
    }

    /// A header in a comment is free text, as `numpy.savetxt` writes it: it need not use the rows'
    /// separator, and other words may stand among the names.
    fn fit_to(&mut self, row: &str) {
        let Some(separator) = separator_of_numbers(row, 4) else { return };
        if self.separator == BLANKS && width(&split(row, separator)) == 4 {
            let places = self.columns;
            self.columns = places.map(|at| places.iter().filter(|&&other| other < at).count());
            self.width = 4;
        }
        if self.separator == BLANKS || !row.contains(char::from(self.separator)) {
            self.separator = separator;
        }
    }

    fn from_rows(lines: &[Line], path: &Path) -> Result<Option<Self>> {
        let with = |least| lines.iter().find_map(|(text, _)| separator_of_numbers(text, least));
        let Some(separator) = with(4).or_else(|| with(2)) else { return Ok(None) };
        let is_row = |(text, _): &Line| !is_comment(text) && is_numbers(&split(text, separator), 2);
        let Some(first) = lines.iter().position(is_row) else { return Ok(None) };
        if let Some((text, line)) = lines[..first].last().filter(|it| is_header(it.0, separator)) {
            let why = "must name x, y, z and radius (or r), once each and in the same unit";
            let why = format!("the header {} {why}", quoted(text.trim()));
            return Err(Error::at_line(path, *line, why));
        }
        let (text, line) = lines[first];
        let layout = Self::unnamed(&split(text, separator), separator, line);
        layout.map(Some).map_err(|why| Error::at_line(path, line, why))
    }

    /// The layout that a header names. A name may carry a unit, as `x (mm)` does, if all four
    /// carry the same.
    fn named(header: &str, separator: u8, line: usize) -> Option<Self> {
        // Runs of tabs only align columns, and count as blanks. Single tabs separate names, which
        // may then hold spaces.
        let lined_up = header.trim().contains("\t\t");
        let tabbed = !lined_up && header.trim().matches('\t').count() >= 3;
        if (separator == b'\t' && lined_up) || (separator == BLANKS && tabbed) {
            return None;
        }
        let fields = split(&header.to_lowercase(), separator);
        let names: Vec<_> = fields.iter().map(|field| column_and_unit(field)).collect();
        let columns = names.iter().flatten().take(64).find_map(|&(_, unit)| {
            let only = |column| {
                let mut places = (0..names.len()).filter(|&at| names[at] == Some((column, unit)));
                // Beside `radius`, `r` is red.
                let spelt_out = places.clone().find(|&at| fields[at].starts_with("radius"));
                spelt_out.or(places.next().filter(|_| places.next().is_none()))
            };
            Some([only(0)?, only(1)?, only(2)?, only(3)?])
        })?;
        // "Columns are x, y, z, r, in mm" is a title.
        let prose = separator == BLANKS && header.contains([',', ';']);
        (!prose).then(|| Self { separator, columns, width: width(&fields), first_line: line + 1 })
    }

    /// Whether a line gives one unit for all four columns.
    fn is_units(&self, line: &str) -> bool {
        let fields = split(line, self.separator);
        let [unit, others @ ..] = self.columns.map(|at| fields.get(at).map_or("", String::as_str));
        let word = unit.trim_matches(['(', ')', '[', ']']);
        let is_word = word.chars().all(char::is_alphabetic) && typed_number(word).is_none();
        others == [unit; 3] && !word.is_empty() && is_word
    }

    fn unnamed(fields: &[String], separator: u8, first_line: usize) -> Result<Self, String> {
        let filled: Vec<_> = (0..fields.len()).filter(|&at| !fields[at].is_empty()).collect();
        let columns = filled.as_slice().try_into().map_err(|_| {
            let cure = match filled.len() {
                ..4 => "",
                _ => "; add a header that names them, and use semicolons with decimal commas",
            };
            format!("{} values, where x, y, z and radius make four{cure}", filled.len())
        })?;
        Ok(Self { separator, columns, width: width(fields), first_line })
    }
}

fn width(fields: &[String]) -> usize {
    fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1)
}

fn column_and_unit(name: &str) -> Option<(usize, &str)> {
    let (name, unit) =
        name.split_at(name.find(|c: char| !c.is_alphanumeric()).unwrap_or(name.len()));
    let column = match name {
        "r" => 3,
        _ => super::COLUMNS.iter().position(|&column| column == name)?,
    };
    Some((column, unit.trim()))
}

/// Whether a line that names no layout was still meant as a header, and is no title.
fn is_header(line: &str, separator: u8) -> bool {
    let fields = split(line.to_lowercase().trim_start_matches(['#', '%']), separator);
    let known = fields.iter().filter(|field| column_and_unit(field).is_some()).count();
    let filled = fields.iter().filter(|field| !field.is_empty()).count();
    known >= 2 || (separator != BLANKS && filled >= 4 && !is_comment(line))
}

fn is_numbers(fields: &[String], least: usize) -> bool {
    let is_number = |field: &&String| typed_number(field).is_some();
    let numbers = fields.iter().filter(is_number).count();
    numbers >= least && 2 * numbers >= fields.iter().filter(|field| !field.is_empty()).count()
}

/// The separator with which a line is a row of at least so many numbers. Tabs count as blanks,
/// since without a header no column may be empty.
fn separator_of_numbers(line: &str, least: usize) -> Option<u8> {
    let mut separators = SEPARATORS.into_iter().filter(|&s| s != b'\t' && !is_comment(line));
    separators.find(|&separator| is_numbers(&split(line, separator), least))
}

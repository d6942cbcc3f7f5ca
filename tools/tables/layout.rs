//! Working out, from its first lines, how a CSV sphere list is laid out.

use crate::error::{Error, Result};
use crate::tools::text::{self, Block, quoted};
use csv::StringRecord;
use std::path::Path;

/// Runs of spaces and tabs.
pub const BLANKS: u8 = b' ';
/// In the order to try them: a comma is a separator only where it cannot be a decimal mark.
const SEPARATORS: [u8; 5] = [b';', b'\t', b'|', b',', BLANKS];

pub struct Layout {
    pub separator: u8,
    /// The fields that hold x, y, z and radius.
    pub columns: [usize; 4],
    /// How many fields a row has, up to its last one that is not empty.
    pub width: usize,
    /// The first line below the title and the header.
    pub first_line: usize,
}

impl Layout {
    /// `None` if the block has neither a header nor anything like a row of numbers.
    pub fn of(block: &Block, path: &Path) -> Result<Option<Self>> {
        let lines = || text::lines(&block.text).zip(block.first_line..);
        let lines = || lines().filter(|(text, _)| text.contains(char::is_alphanumeric));
        let header = |(text, line): (&str, usize)| {
            let text = text.trim_start_matches(['#', '%']);
            SEPARATORS.iter().find_map(|&separator| Self::named(text, separator, line))
        };
        // A title may hold numbers too, so only four end the search. It may also list the columns,
        // so of adjacent headers the last counts.
        let top = lines().take_while(|(text, _)| separator_of_numbers(text, 4).is_none());
        let headers = top.map(header).skip_while(Option::is_none).map_while(|layout| layout);
        if let Some(mut layout) = headers.last() {
            let below = lines().find(|&(_, line)| line >= layout.first_line);
            if let Some((_, line)) = below.filter(|(text, _)| layout.is_units(text)) {
                layout.first_line = line + 1;
            }
            return Ok(Some(layout));
        }
        let first_with = |least| lines().find_map(|(text, _)| separator_of_numbers(text, least));
        let Some(separator) = first_with(4).or_else(|| first_with(2)) else { return Ok(None) };
        let mut above = None;
        for (text, line) in lines() {
            let fields = split(text, separator);
            if !is_comment(text) && is_numbers(&fields, 2) {
                if let Some((text, line)) = above.filter(|&(text, _)| is_header(text, separator)) {
                    let why = format!(
                        "the header {} must name x, y, z and radius (or r), once each and in the \
                         same unit",
                        quoted(text.trim())
                    );
                    return Err(Error::at_line(path, line, why));
                }
                let layout = Self::unnamed(&fields, separator, line);
                return layout.map(Some).map_err(|why| Error::at_line(path, line, why));
            }
            above = Some((text, line));
        }
        Ok(None)
    }

    /// A name may carry a unit, as `x (mm)` does, if all four carry the same.
    fn named(header: &str, separator: u8, line: usize) -> Option<Self> {
        // Tabs that line columns up are blanks.
        if separator == b'\t' && header.trim().contains("\t\t") {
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

/// A reader of rows with any number of fields.
pub fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes())
}

/// The fields of a row, without the spaces and quotes around them.
pub fn fields(record: &StringRecord, separator: u8) -> impl Iterator<Item = &str> {
    let bare =
        record.iter().map(|field| field.trim_matches(|c: char| c.is_whitespace() || c == '"'));
    bare.filter(move |field| separator != BLANKS || !field.is_empty())
}

/// Whether a row starts with `#`, other than as a spreadsheet's `#N/A` or `#REF!` does.
pub fn is_comment(row: &str) -> bool {
    let faults = ["N/A", "REF!", "DIV/0!", "VALUE!", "NAME?", "NUM!", "NULL!"];
    let rest = row.trim_start().strip_prefix('#');
    rest.is_some_and(|rest| !faults.iter().any(|fault| rest.starts_with(fault)))
}

/// A number that may have a decimal comma or a typeset minus sign.
pub fn typed_number(word: &str) -> Option<f64> {
    word.replacen(',', ".", 1).replace('−', "-").parse().ok()
}

fn split(line: &str, separator: u8) -> Vec<String> {
    match separator {
        BLANKS => line.split_whitespace().map(|word| word.trim_matches('"').into()).collect(),
        _ if !line.contains(char::from(separator)) => Vec::new(),
        _ => {
            let record =
                reader(line, separator).into_records().flatten().next().unwrap_or_default();
            fields(&record, separator).map(Into::into).collect()
        }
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

/// With no header to name an empty column, tabs are blanks.
fn separator_of_numbers(line: &str, least: usize) -> Option<u8> {
    let mut separators = SEPARATORS.into_iter().filter(|&s| s != b'\t' && !is_comment(line));
    separators.find(|&separator| is_numbers(&split(line, separator), least))
}

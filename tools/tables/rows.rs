//! Parsing the rows of a CSV sphere list.

use super::COLUMNS;
use super::cells::{self, BLANKS};
use super::decimals::DecimalMarks;
use super::layout::CsvLayout;
use super::read::check;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::tools::text::{self, Block, Blocks, quoted};
use csv::StringRecord;
use std::borrow::Cow;
use std::path::Path;

/// Hands over all the rows in order, a block at a time. Each is a valid sphere. Returns a warning
/// if rows of totals were skipped.
pub fn read(
    path: &Path,
    progress: &dyn Progress,
    mut take: impl FnMut(&[[f64; 4]]) -> Result<()>,
) -> Result<Option<String>> {
    let outside_quotes =
        |text: &str| memchr::memchr_iter(b'"', text.as_bytes()).count().is_multiple_of(2);
    let mut blocks = Blocks::open(path, outside_quotes)?;
    let Some(mut first) = blocks.next().transpose()? else { return Ok(None) };
    let Some(layout) = CsvLayout::of(&first, path)? else { return Ok(None) };
    let above = text::lines(&first.text).take(layout.first_line - 1).map(str::len).sum();
    first = Block { text: first.text.split_off(above), first_line: layout.first_line };

    let mut marks = DecimalMarks::default();
    let mut summaries = Vec::new();
    let mut merge = |parsed: Result<ParsedRows>| {
        let ParsedRows { rows, marks: found, summaries: skipped } = parsed?;
        marks.join(found);
        summaries.extend(skipped);
        take(&rows)
    };
    merge(parse(&first, &layout, path))?;
    blocks.parse(progress, |block| parse(block, &layout, path), merge)?;
    marks.check(layout.separator, path)?;
    Ok(summaries.first().map(|(line, label)| {
        let more = match summaries.len() - 1 {
            0 => String::new(),
            others => format!(" and {others} more like it"),
        };
        let why =
            format!("skipped the row {label}{more} as a summary; if it is a sphere, rename it");
        Error::at_line(path, *line, why).to_string()
    }))
}

#[derive(Default)]
struct ParsedRows {
    rows: Vec<[f64; 4]>,
    marks: DecimalMarks,
    /// The line and the label of each row of totals.
    summaries: Vec<(usize, String)>,
}

fn parse(block: &Block, layout: &CsvLayout, path: &Path) -> Result<ParsedRows> {
    let text = match layout.separator {
        BLANKS => Cow::Owned(block.text.replace('\t', " ")),
        _ => Cow::Borrowed(block.text.as_str()),
    };
    let mut reader = cells::reader(&text, layout.separator);
    let mut record = StringRecord::new();
    let mut parsed = ParsedRows::default();
    while reader.read_record(&mut record).map_err(|why| Error::in_file(path, why))? {
        // A record's position is before the line ends that the reader skipped to reach it.
        let line = || {
            let after_last = record.position().map_or(0, |position| position.byte() as usize);
            let rest = text[after_last..].trim_start_matches(['\r', '\n']);
            block.line_at(text.len() - rest.len())
        };
        let label = cells::fields(&record, layout.separator).find(|field| !field.is_empty());
        if let Some(label) = label.filter(|label| cells::is_summary(label)) {
            parsed.summaries.push((line(), quoted(label)));
            continue;
        }
        let row = row(&record, layout, |word| parsed.marks.number(word, line));
        parsed.rows.extend(row.map_err(|why| Error::at_line(path, line(), why))?);
    }
    Ok(parsed)
}

/// `None` for an empty row or a comment.
fn row(
    record: &StringRecord,
    layout: &CsvLayout,
    mut number: impl FnMut(&str) -> Option<f64>,
) -> Result<Option<[f64; 4]>, String> {
    let mut words = [""; 4];
    let mut width = 0;
    for (at, field) in cells::fields(record, layout.separator).enumerate() {
        if at == 0 && cells::is_comment(field) {
            let is_number = field[1..].starts_with(|c: char| c.is_ascii_digit());
            if is_number && !layout.columns.contains(&0) && record.len() >= layout.width {
                let cure = "remove the #, or put a space after it to skip the row";
                return Err(format!("{} may be a name or a comment: {cure}", quoted(field)));
            }
            break;
        }
        if let Some(column) = layout.columns.iter().position(|&column| column == at) {
            words[column] = field;
        }
        if !field.is_empty() {
            width = at + 1;
        }
    }
    if width == 0 {
        return Ok(None);
    }
    // Between blanks an empty field cannot be seen, and would shift those after it.
    if width > layout.width || (width < layout.width && layout.separator == BLANKS) {
        let commas = width > layout.width && layout.separator == b',';
        let cure = if commas { " (decimal commas need semicolons between values)" } else { "" };
        return Err(format!("{width} values, but the table has {} columns{cure}", layout.width));
    }
    let mut row = [0.0; 4];
    for ((value, word), name) in row.iter_mut().zip(words).zip(COLUMNS) {
        *value = number(word).ok_or_else(|| match word {
            "" => format!("{name} is missing"),
            _ if is_grouped(word) => {
                format!("{name} {}: save it with no thousands separators", quoted(word))
            }
            _ => format!("{name} {} is not a number", quoted(word)),
        })?;
    }
    check(&row).map(|()| Some(row))
}

fn is_grouped(word: &str) -> bool {
    let bare = word.replace(|c: char| c.is_whitespace() || ",.'".contains(c), "");
    cells::typed_number(&bare).is_some()
}

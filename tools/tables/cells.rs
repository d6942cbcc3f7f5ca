//! Cutting the lines of a CSV file into fields.

use csv::StringRecord;

/// The separator that stands for runs of spaces and tabs.
pub const BLANKS: u8 = b' ';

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

/// Whether the first cell of a row labels it as a spreadsheet's total or mean, not a sphere.
pub fn is_summary(label: &str) -> bool {
    const WORDS: &str = "total totals subtotal sum average avg mean median stdev \
                         summe gesamt mittelwert somme moyenne totale totaal suma promedio";
    let is_known = |word: &str| WORDS.split(' ').any(|known| known.eq_ignore_ascii_case(word));
    // Most rows start with a number, and a label with one, such as `sum 7`, names a sphere.
    !label.contains(|c: char| c.is_ascii_digit())
        && !is_comment(label)
        && label.split(|c: char| !c.is_alphabetic()).any(is_known)
}

/// A number that may have a decimal comma or a typeset minus sign.
pub fn typed_number(word: &str) -> Option<f64> {
    word.replacen(',', ".", 1).replace('−', "-").parse().ok()
}

/// The fields of one line; none if it lacks the separator.
pub fn split(line: &str, separator: u8) -> Vec<String> {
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

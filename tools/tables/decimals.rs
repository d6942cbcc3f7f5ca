//! The decimal marks that a file uses. `1,234` and `1.234` are also how thousands are grouped, so
//! the rest of the file has to settle what they mean.

use super::cells;
use crate::error::{Error, Result};
use std::path::Path;

#[derive(Default)]
pub struct DecimalMarks {
    point: MarkEvidence,
    comma: MarkEvidence,
}

#[derive(Default)]
struct MarkEvidence {
    /// Some number can only be read with this as its decimal mark.
    certain: bool,
    /// The first number, until it is certain, in which it could group thousands, and its line.
    doubtful: Option<(usize, String)>,
}

impl DecimalMarks {
    pub fn number(&mut self, word: &str, line: impl Fn() -> usize) -> Option<f64> {
        let (value, mark, sign) = match word.parse() {
            Ok(value) => (value, &mut self.point, '.'),
            Err(_) if word.contains(',') => (cells::typed_number(word)?, &mut self.comma, ','),
            Err(_) => (cells::typed_number(word)?, &mut self.point, '.'),
        };
        if !mark.certain
            && let Some((whole, fraction)) =
                word.trim_start_matches(['-', '+', '−']).split_once(sign)
        {
            let digits = fraction.len() == 3 && fraction.bytes().all(|byte| byte.is_ascii_digit());
            if digits && (1..=3).contains(&whole.len()) && !whole.starts_with('0') {
                mark.doubtful.get_or_insert_with(|| (line(), word.into()));
            } else {
                mark.certain = true;
            }
        }
        Some(value)
    }

    pub fn join(&mut self, later: Self) {
        for (mark, later) in [(&mut self.point, later.point), (&mut self.comma, later.comma)] {
            mark.certain |= later.certain;
            mark.doubtful = mark.doubtful.take().or(later.doubtful);
        }
    }

    /// Refuses a file in which some number could still be read either way.
    pub fn check(&self, separator: u8, path: &Path) -> Result<()> {
        let used = |mark: &MarkEvidence| mark.certain || mark.doubtful.is_some();
        let comma = !self.comma.certain && (separator != b';' || used(&self.point));
        let point = !self.point.certain && used(&self.comma);
        let doubts = [(comma, &self.comma), (point, &self.point)];
        let doubt = doubts.iter().find_map(|(open, mark)| mark.doubtful.as_ref().filter(|_| *open));
        doubt.map_or(Ok(()), |(line, word)| {
            let why = format!(
                "{word} could be a decimal or grouped thousands; save the file with decimal \
                 points and no grouping"
            );
            Err(Error::at_line(path, *line, why))
        })
    }
}

//! The syntax that OBJ and MTL share: a keyword and its arguments, comments and continuations.

use crate::tools::text;
use std::borrow::Cow;

/// A line, joined with those that continue it.
pub struct Statement<'a> {
    /// Where it starts.
    pub line: usize,
    text: Cow<'a, str>,
}

impl Statement<'_> {
    /// The keyword, and the rest with any comment still on it.
    pub fn split(&self) -> (&str, &str) {
        first_word(&self.text)
    }
}

/// The statements of a text, without its empty lines and comment lines.
pub fn statements(text: &str, first_line: usize) -> impl Iterator<Item = Statement<'_>> {
    let mut lines = text::lines(text).map(str::trim_ascii).zip(first_line..);
    std::iter::from_fn(move || {
        let (mut last, line) =
            lines.find(|(text, _)| !text.is_empty() && !text.starts_with('#'))?;
        if continued(last).is_none() {
            return Some(Statement { line, text: last.into() });
        }
        let mut joined = String::new();
        while let Some(start) = continued(last) {
            joined.extend([start, " "]);
            last = lines.next().map_or("", |(text, _)| text);
        }
        Some(Statement { line, text: (joined + last).into() })
    })
}

fn continued(line: &str) -> Option<&str> {
    line.strip_suffix('\\').filter(|start| !start.contains('#'))
}

/// Whether the last statement of some lines surely ends with them.
pub fn is_complete(lines: &str) -> bool {
    !lines.trim_ascii_end().ends_with('\\')
}

pub fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii_start();
    text.split_at(text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len()))
}

/// The words before any comment. `1.#INF`, as Windows prints infinity, stays one word, so that it
/// is not taken for 1.
pub fn words(arguments: &str) -> std::str::SplitAsciiWhitespace<'_> {
    let comment = memchr::memchr_iter(b'#', arguments.as_bytes())
        .find(|&at| !arguments[..at].ends_with("1."));
    arguments[..comment.unwrap_or(arguments.len())].split_ascii_whitespace()
}

/// A name, which may hold spaces. 3ds Max writes `Material #25`, so here only a `#` that stands
/// alone starts a comment.
pub fn name(arguments: &str) -> &str {
    let blank = |letter: Option<char>| letter.is_none_or(char::is_whitespace);
    let comment = arguments.match_indices('#').map(|(at, _)| at).find(|&at| {
        blank(arguments[..at].chars().next_back()) && blank(arguments[at + 1..].chars().next())
    });
    arguments[..comment.unwrap_or(arguments.len())].trim()
}

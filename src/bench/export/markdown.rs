//! The terminal's tables, in GitHub's Markdown.

use crate::bench::Results;
use std::io::{self, Write};

pub fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    for section in results.sections(true) {
        writeln!(out, "### {}\n", as_text(&section.title))?;
        for table in &section.tables {
            for (number, row) in table.iter().enumerate() {
                let cells: Vec<_> = row.iter().map(|cell| as_text(cell)).collect();
                writeln!(out, "| {} |", cells.join(" | "))?;
                if number == 0 {
                    writeln!(out, "|:---|{}", "---:|".repeat(row.len() - 1))?;
                }
            }
            writeln!(out)?;
        }
        section.notes.iter().try_for_each(|note| writeln!(out, "- {}", as_text(note)))?;
        if !section.notes.is_empty() {
            writeln!(out)?;
        }
    }
    results.warnings.iter().try_for_each(|warning| writeln!(out, "- Warning: {}", as_text(warning)))
}

fn as_text(text: &str) -> String {
    let escape = |letter: char| match letter {
        _ if r"\`*_[]<>|&~$#".contains(letter) => format!("\\{letter}"),
        _ if letter.is_control() => " ".into(),
        _ => letter.into(),
    };
    text.chars().map(escape).collect()
}

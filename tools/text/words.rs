//! Words of a file as numbers, and as messages show them.

use crate::geometry::MAX_COORDINATE;

/// A piece of a file as a message shows it: short, and with no control characters.
pub fn quoted(word: &str) -> String {
    let start: String = word.chars().take(60).collect();
    format!("{start:?}{}", if start.len() < word.len() { "..." } else { "" })
}

pub fn number(word: &str) -> Result<f64, String> {
    word.parse().map_err(|_| {
        let comma = word.replacen(',', ".", 1).parse::<f64>().is_ok();
        let cure = if comma { " (a decimal comma? Save the file with decimal points)" } else { "" };
        format!("{} is not a number{cure}", quoted(word))
    })
}

/// Refuses a coordinate or a length that is not finite or is past the limit.
pub fn within_limit(name: &str, value: f64) -> Result<f64, String> {
    match value {
        _ if value.abs() <= MAX_COORDINATE => Ok(value),
        _ if value.is_finite() => {
            Err(format!("{name} {value:e} is past the limit of {MAX_COORDINATE:e}"))
        }
        _ => Err(format!("{name} {value} is not finite")),
    }
}

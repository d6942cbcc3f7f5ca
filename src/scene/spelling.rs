//! Guessing what a misspelt word was meant to be.

/// Advice for a `word` that is none of the `choices`: the nearest if one is near, else the list.
pub fn advice<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 24;
    let choices: Vec<&str> = choices.into_iter().collect();
    let word = word.to_lowercase();
    let likeness =
        |choice: &str| strsim::normalized_damerau_levenshtein(&word, &choice.to_lowercase());
    match choices.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        None => "remove it".into(),
        Some(nearest) if likeness(nearest) >= 0.6 => format!("did you mean `{nearest}`?"),
        Some(_) if choices.len() > MOST_LISTED => {
            format!("use one of `{}` and so on", choices[..MOST_LISTED].join("`, `"))
        }
        Some(_) => format!("use one of `{}`", choices.join("`, `")),
    }
}

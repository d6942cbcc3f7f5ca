//! `~` for the home folder where the shell leaves it: in quotes, or as in `--output=~/ice.png`.

use std::ffi::OsString;
use std::path::Path;

/// An argument with `home` in place of a `~` that starts it, or that starts its option's value.
pub fn expand(argument: OsString, home: &Path) -> OsString {
    let expanded = argument.to_str().and_then(|text| {
        let (option, value) = text.split_at(text.find('~')?);
        let is_attached = option.starts_with('-')
            && (option.len() == 2 || option.find('=') == Some(option.len() - 1));
        let rest = Path::new(value).strip_prefix("~").ok()?;
        (option.is_empty() || is_attached)
            .then(|| OsString::from_iter([option.as_ref(), home.join(rest).as_os_str()]))
    });
    expanded.unwrap_or(argument)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_a_tilde_that_stands_for_the_home_folder_is_replaced() {
        let expanded = |text: &str| expand(text.into(), "/home/me".as_ref());
        assert_eq!(expanded("~/My Scenes/a.toml"), "/home/me/My Scenes/a.toml");
        assert_eq!(expanded("--output=~/a.png"), "--output=/home/me/a.png");
        assert_eq!(expanded("-o~/a.png"), "-o/home/me/a.png");
        for text in ["~a.toml", "a.toml~", "./~/a.png", "a=~/b", "--output=a=~/b"] {
            assert_eq!(expanded(text), text);
        }
    }
}

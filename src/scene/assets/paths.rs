//! Paths as people type them.

use std::path::{Path, PathBuf};

/// TOML reads `"meshes\tumbler.obj"` as holding a tab. These are its escapes, with their letters.
const ESCAPES: [(char, &str); 6] =
    [('\t', "/t"), ('\n', "/n"), ('\r', "/r"), ('\x08', "/b"), ('\x0c', "/f"), ('\x1b', "/e")];

/// The file that `written` means in a scene in `folder`. If there is none of exactly that name,
/// backslashes separate folders as on Windows, and a leading `~` is the home folder.
pub fn resolve(folder: &Path, written: &Path) -> PathBuf {
    let literal = folder.join(written);
    let Some(text) = written.to_str().filter(|_| !literal.exists()) else { return literal };
    let text = ESCAPES
        .iter()
        .fold(text.replace('\\', "/"), |text, (escape, letter)| text.replace(*escape, letter));
    match (Path::new(&text).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => folder.join(text),
    }
}

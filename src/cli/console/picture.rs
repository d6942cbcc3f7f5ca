//! Pictures in a terminal, by kitty's graphics protocol or iTerm2's inline images.

use crate::cli::system;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use std::env;
use std::io::{self, IsTerminal};

/// The most bytes of base64 in one of kitty's escape sequences.
const KITTY_CHUNK: usize = 4096;
/// The rows of the terminal that are left for messages.
const MESSAGE_ROWS: u16 = 6;

#[derive(Clone, Copy)]
pub enum Protocol {
    Kitty,
    Iterm,
}

impl Protocol {
    /// What standard error understands, going by the terminal's name. Asking the terminal itself
    /// would mean reading the user's keyboard.
    pub fn of_terminal() -> Option<Self> {
        if !io::stderr().is_terminal() || ["TMUX", "STY"].iter().any(|v| env::var_os(v).is_some()) {
            return None;
        }
        let names =
            ["TERM", "TERM_PROGRAM", "LC_TERMINAL"].map(env::var).map(Result::unwrap_or_default);
        let is = |wanted: &str| names.iter().any(|name| name.to_lowercase().contains(wanted));
        if is("kitty") || is("ghostty") {
            Some(Self::Kitty)
        } else {
            (is("iterm") || is("wezterm") || is("mintty")).then_some(Self::Iterm)
        }
    }

    /// The escape sequences that draw a PNG, over the last one if `replaces`, and leave the cursor
    /// below it.
    pub fn draw(self, png: &[u8], replaces: bool) -> String {
        let rows = system::terminal_rows().unwrap_or(24).saturating_sub(MESSAGE_ROWS).max(4);
        let room = if replaces { String::new() } else { "\n".repeat(rows.into()) };
        // Terminals differ in where an image leaves the cursor, so it is saved and restored.
        format!("{room}\r\x1b[{rows}A\x1b7{}\x1b8\x1b[{rows}B", self.escapes(png, rows))
    }

    fn escapes(self, png: &[u8], rows: u16) -> String {
        if let Self::Iterm = self {
            let (size, data) = (png.len(), STANDARD.encode(png));
            return format!("\x1b]1337;File=inline=1;size={size};height={rows}:{data}\x07");
        }
        // Reusing one id frees the last picture, and `q=2` stops replies arriving as keystrokes.
        let keys = format!("a=T,f=100,i={},C=1,r={rows},", std::process::id());
        let chunks = png.chunks(KITTY_CHUNK / 4 * 3);
        let last = chunks.len().saturating_sub(1);
        let escape = |(index, chunk)| {
            let (keys, more) = (if index == 0 { &keys[..] } else { "" }, u8::from(index < last));
            format!("\x1b_G{keys}q=2,m={more};{}\x1b\\", STANDARD.encode(chunk))
        };
        chunks.enumerate().map(escape).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kittys_chunks_fit_their_limit_and_join_to_the_file() {
        let file: Vec<u8> = (0..7000).map(|n| n as u8).collect();
        let sent = Protocol::Kitty.escapes(&file, 10);
        let chunks = sent.split_terminator("\x1b\\").map(|chunk| chunk.split_once(';').unwrap());
        let (keys, data): (Vec<_>, Vec<_>) = chunks.unzip();
        assert!(keys[0].starts_with("\x1b_Ga=T,f=100") && keys[0].ends_with("m=1"));
        assert_eq!(keys[1..], ["\x1b_Gq=2,m=1", "\x1b_Gq=2,m=0"]);
        assert!(data.iter().all(|data| data.len() <= 4096));
        assert_eq!(STANDARD.decode(data.concat()).unwrap(), file);
    }
}

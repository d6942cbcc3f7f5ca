//! Reading a file a block of lines at a time, and parsing the blocks in parallel.

use super::unreadable;
use crate::error::Result;
use crate::progress::Progress;
use rayon::prelude::*;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// Small enough that a block and what is parsed from it stay in the cache.
const BLOCK_BYTES: usize = 1 << 17;

/// Some whole lines of a file.
pub struct Block {
    pub text: String,
    /// Counted from 1.
    pub first_line: usize,
}

impl Block {
    /// The number of the line that holds a byte of the block.
    pub fn line_at(&self, offset: usize) -> usize {
        self.first_line + count_line_ends(&self.text.as_bytes()[..offset])
    }
}

/// A file cut into blocks, so that threads can share it and it is never in memory whole. The cuts
/// depend on the file alone.
pub struct Blocks<'a> {
    path: &'a Path,
    file: File,
    /// `None` once the file has ended.
    decoder: Option<encoding_rs::Decoder>,
    unfinished: Block,
    may_end: fn(&str) -> bool,
    bytes_read: u64,
}

impl<'a> Blocks<'a> {
    /// `may_end` says whether some whole lines stand alone, or run on into the next line.
    pub fn open(path: &'a Path, may_end: fn(&str) -> bool) -> Result<Self> {
        let file = File::open(path).map_err(|why| unreadable(path, why))?;
        let decoder = Some(encoding_rs::UTF_8.new_decoder());
        let unfinished = Block { text: String::new(), first_line: 1 };
        Ok(Self { path, file, decoder, unfinished, may_end, bytes_read: 0 })
    }

    /// Parses blocks in parallel and merges the results in file order.
    pub fn parse<T: Send>(
        mut self,
        progress: &dyn Progress,
        parse: impl Fn(&Block) -> T + Sync,
        mut merge: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let task = format!("reading {}", self.path.file_name().unwrap_or_default().display());
        let size = self.file.metadata().map_or(0, |metadata| metadata.len());
        while self.decoder.is_some() {
            progress.go_on()?;
            let batch: Vec<_> =
                self.by_ref().take(4 * rayon::current_num_threads()).collect::<Result<_>>()?;
            let parsed: Vec<_> = batch.par_iter().map(&parse).collect();
            parsed.into_iter().try_for_each(&mut merge)?;
            progress.report(&task, self.bytes_read, size.max(self.bytes_read));
        }
        Ok(())
    }

    /// Decodes more of the file. Reads grow with the unfinished text, which keeps the search for
    /// a place to cut linear.
    fn fill(&mut self) -> io::Result<()> {
        let Some(decoder) = &mut self.decoder else { return Ok(()) };
        let text = &mut self.unfinished.text;
        let wanted = BLOCK_BYTES.max(text.len());
        let mut bytes = Vec::with_capacity(wanted);
        let ended = (&self.file).take(wanted as u64).read_to_end(&mut bytes)? < wanted;
        text.reserve(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        let _ = decoder.decode_to_string(&bytes, text, ended);
        self.bytes_read += bytes.len() as u64;
        if ended {
            self.decoder = None;
        }
        Ok(())
    }

    fn cut(&self) -> Option<usize> {
        let text = &self.unfinished.text;
        if self.decoder.is_none() {
            return Some(text.len());
        }
        // A final CR may be half of a CRLF.
        let ends = text.strip_suffix('\r').unwrap_or(text).rmatch_indices(['\n', '\r']);
        let cuts = ends.map(|(end, _)| end + 1).filter(|&cut| !text[cut..].starts_with('\n'));
        cuts.take(16).find(|&cut| (self.may_end)(&text[..cut]))
    }
}

impl Iterator for Blocks<'_> {
    type Item = Result<Block>;

    fn next(&mut self) -> Option<Result<Block>> {
        while self.decoder.is_some() {
            if let Err(why) = self.fill() {
                return Some(Err(unreadable(self.path, why)));
            }
            if let Some(cut) = self.cut() {
                let first_line = self.unfinished.line_at(cut);
                let rest = Block { text: self.unfinished.text.split_off(cut), first_line };
                return Some(Ok(std::mem::replace(&mut self.unfinished, rest)));
            }
        }
        None
    }
}

fn count_line_ends(text: &[u8]) -> usize {
    let lone = |&at: &usize| text.get(at + 1) != Some(&b'\n');
    memchr::memchr_iter(b'\n', text).count() + memchr::memchr_iter(b'\r', text).filter(lone).count()
}

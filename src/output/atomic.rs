//! Atomic writes: a temporary file is filled, synced and renamed, so that a path holds the old file
//! or the new one, never half of either.

use crate::error::{Error, Result};
use crate::progress::Progress;
use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// The bytes written between two syncs. A sync cannot be interrupted, so each is kept short.
const SYNC_BYTES: usize = 32 << 20;

/// Links that lead on further than this form a loop, which opening the file will report.
const MAX_LINKS: usize = 40;

/// Has `fill` write a hidden file beside `path`, and renames it once it is on the disk.
pub fn write_atomically(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<Draft>) -> io::Result<()>,
) -> Result<()> {
    write_cancellably(path, OnCancel::Finish(&()), fill)
}

/// What a write does once its `Progress` is cancelled.
#[derive(Clone, Copy)]
pub enum OnCancel<'a> {
    /// It is completed without syncing, which matters only if the machine then crashes.
    Finish(&'a dyn Progress),
    /// It ends with [`Error::Cancelled`], and the old file stays.
    Abandon(&'a dyn Progress),
}

impl Progress for OnCancel<'_> {
    fn cancelled(&self) -> bool {
        matches!(self, Self::Abandon(progress) if progress.cancelled())
    }
}

/// As [`write_atomically`], for a write that an interrupt should not wait long for.
pub fn write_cancellably(
    path: &Path,
    on_cancel: OnCancel,
    fill: impl FnOnce(&mut BufWriter<Draft>) -> io::Result<()>,
) -> Result<()> {
    let write = || -> io::Result<()> {
        let target = resolved(path);
        let draft = draft_for(&target)?;
        let file = draft.as_file();
        let mut out = BufWriter::with_capacity(1 << 20, Draft { file, on_cancel, unsynced: 0 });
        fill(&mut out)?;
        out.into_inner().map_err(io::IntoInnerError::into_error)?.sync()?;
        draft.persist(target)?;
        Ok(())
    };
    write().map_err(|why| match on_cancel.cancelled() {
        true => Error::Cancelled,
        false => Error::Failed(format!("cannot write {}: {why}", path.display())),
    })
}

/// The temporary file, which is synced every [`SYNC_BYTES`] as it is written.
pub struct Draft<'a> {
    file: &'a File,
    on_cancel: OnCancel<'a>,
    unsynced: usize,
}

impl Draft<'_> {
    /// The file itself, to set its permissions.
    pub fn file(&self) -> &File {
        self.file
    }

    fn sync(&mut self) -> io::Result<()> {
        self.unsynced = 0;
        let (OnCancel::Finish(progress) | OnCancel::Abandon(progress)) = self.on_cancel;
        if progress.cancelled() { self.go_on() } else { sync_if_supported(self.file) }
    }

    fn go_on(&self) -> io::Result<()> {
        if self.on_cancel.cancelled() { Err(io::Error::other(Error::Cancelled)) } else { Ok(()) }
    }
}

/// Some network and FUSE file systems cannot sync. Any other error, such as a full disk, means
/// that data is lost.
pub(super) fn sync_if_supported(file: &File) -> io::Result<()> {
    file.sync_all().or_else(|why| match why.kind() {
        io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput => Ok(()),
        _ => Err(why),
    })
}

impl Write for Draft<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.go_on()?;
        if self.unsynced >= SYNC_BYTES {
            self.sync()?;
        }
        let written = self.file.write(&bytes[..bytes.len().min(SYNC_BYTES)])?;
        self.unsynced += written;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Seek for Draft<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

/// Finds out, before any work is spent, whether [`write_atomically`] could write `path`.
pub fn check_writable(path: &Path) -> Result<()> {
    // It writes a few bytes, since even a full disk has room for an empty file.
    let probe = draft_for(&resolved(path)).and_then(|draft| draft.as_file().write_all(b"probe"));
    probe.map_err(|why| Error::in_file(path, format!("cannot be written: {why}")))
}

/// Refuses an output that is one of the inputs, however either path is spelt.
pub fn check_not_an_input(output: &Path, inputs: &[PathBuf]) -> Result<()> {
    let target = resolved(output);
    if inputs.iter().any(|input| resolved(input) == target) {
        return Err(Error::in_file(output, "is an input of this run: name another output"));
    }
    Ok(())
}

/// The file that `path` leads to, whether or not it exists yet, so that a link is written through
/// and not replaced.
pub fn resolved(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS);
    let end = chain.last().unwrap_or_default();
    let end = std::path::absolute(&end).unwrap_or(end);
    let in_its_folder = || Some(fs::canonicalize(end.parent()?).ok()?.join(end.file_name()?));
    let names_a_folder = end.to_string_lossy().ends_with(std::path::is_separator);
    fs::canonicalize(&end)
        .ok()
        .or_else(|| in_its_folder().filter(|_| !names_a_folder))
        .unwrap_or(end)
}

/// A temporary file in the folder of `target`, with the permissions that `target` should keep.
fn draft_for(target: &Path) -> io::Result<NamedTempFile> {
    let old = match fs::metadata(target) {
        Err(why) if why.kind() == io::ErrorKind::NotFound => None,
        found => Some(found?),
    };
    let names_a_folder = target.to_string_lossy().ends_with(std::path::is_separator);
    if names_a_folder || old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("it is a folder or a device, not a file"));
    }
    // A rename would replace even a file that this user may not write.
    let is_marked = old.as_ref().is_some_and(|old| old.permissions().readonly());
    if is_marked && File::options().write(true).open(target).is_err() {
        return Err(io::Error::other("it is read-only"));
    }
    let folder = target.parent().filter(|folder| folder.is_dir());
    let folder = folder.ok_or_else(|| io::Error::other("its folder does not exist"))?;
    // Opened as any new file is: `tempfile` by itself would make it private.
    let create = |path: &Path| File::create_new(path);
    let draft = tempfile::Builder::new().prefix(".frazil-").make_in(folder, create)?;
    if let Some(old) = old {
        // Some file systems have no permissions to set.
        draft.as_file().set_permissions(old.permissions()).ok();
    }
    Ok(draft)
}

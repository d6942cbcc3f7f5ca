//! Writes after which a path holds the old file or the new one, never half of either.

use crate::error::{Error, Result};
use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// Has `fill` write a hidden file beside `path`, and renames it once it is on the disk.
pub fn write_atomically(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<()> {
    let write = || -> io::Result<()> {
        let target = resolved(path);
        let draft = draft_for(&target)?;
        let mut out = BufWriter::with_capacity(1 << 20, draft.as_file());
        fill(&mut out)?;
        out.into_inner()?.sync_all()?;
        draft.persist(target)?;
        Ok(())
    };
    write().map_err(|why| Error::Failed(format!("cannot write {}: {why}", path.display())))
}

/// Finds out, before any work is spent, whether [`write_atomically`] could write `path`.
pub fn check_writable(path: &Path) -> Result<()> {
    let probe = draft_for(&resolved(path)).and_then(|draft| {
        io::Write::write_all(&mut draft.as_file(), b"a full disk has room for an empty file")
    });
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

/// The file that `path` leads to, so that a link is written through and not replaced.
fn resolved(path: &Path) -> PathBuf {
    fs::canonicalize(path).or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into())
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
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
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

//! A cache of decoded files that lasts from one load of a scene to the next.

use crate::error::Result;
use std::any::{Any, TypeId};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

/// When a file was saved and how long it is, or `None` while it is missing.
pub type Stamp = Option<(SystemTime, u64)>;

pub fn stamp(path: &Path) -> Stamp {
    path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok()
}

/// Clones share one store.
#[derive(Clone, Debug, Default)]
pub struct FileCache(Arc<Mutex<Store>>);

#[derive(Debug, Default)]
struct Store {
    entries: HashMap<(TypeId, PathBuf), Entry>,
    /// Every file that the present load has asked for, whether or not it could be read.
    asked_for: BTreeSet<PathBuf>,
}

#[derive(Clone, Debug)]
struct Entry {
    contents: Arc<dyn Any + Send + Sync>,
    /// Of each file that went into it.
    stamps: Vec<(PathBuf, Stamp)>,
}

impl FileCache {
    /// What `read` made of a file before, unless it has changed since. `others` names any further
    /// files that went into the contents, such as a model's materials.
    pub fn get<T: Any + Send + Sync>(
        &self,
        path: &Path,
        read: impl FnOnce() -> Result<T>,
        others: impl FnOnce(&T) -> &[PathBuf],
    ) -> Result<Arc<T>> {
        let key = (TypeId::of::<T>(), path.to_owned());
        self.store().asked_for.insert(path.to_owned());
        let is_fresh = |entry: &Entry| entry.stamps.iter().all(|(path, old)| stamp(path) == *old);
        let cached = self.store().entries.remove(&key).filter(is_fresh);
        let entry = match cached {
            Some(entry) => entry,
            None => {
                let mut stamps = vec![(path.to_owned(), stamp(path))];
                let contents = read()?;
                stamps.extend(others(&contents).iter().map(|path| (path.clone(), stamp(path))));
                Entry { contents: Arc::new(contents), stamps }
            }
        };
        let mut store = self.store();
        store.asked_for.extend(entry.stamps.iter().map(|(path, _)| path.clone()));
        store.entries.insert(key, entry.clone());
        Ok(entry.contents.downcast().expect("the key holds the type"))
    }

    pub fn start_load(&self) {
        self.store().asked_for.clear();
    }

    /// Frees the files that this load did not use, such as those of the frame before.
    pub fn drop_unused(&self) {
        let Store { entries, asked_for } = &mut *self.store();
        entries.retain(|(_, path), _| asked_for.contains(path));
    }

    pub fn asked_for(&self) -> Vec<PathBuf> {
        self.store().asked_for.iter().cloned().collect()
    }

    fn store(&self) -> MutexGuard<'_, Store> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    #[test]
    fn a_file_is_read_again_only_once_it_has_changed_or_gone_unused() {
        let (cache, file) = (FileCache::default(), tempfile::NamedTempFile::new().unwrap());
        let get = |fresh: u8| *cache.get(file.path(), || Ok(fresh), |_| &[]).unwrap();
        assert_eq!([get(1), get(2)], [1, 1]);
        fs::write(&file, "longer").unwrap();
        assert_eq!([get(3), get(4)], [3, 3]);
        cache.start_load();
        cache.drop_unused();
        assert_eq!(get(5), 5);
    }
}

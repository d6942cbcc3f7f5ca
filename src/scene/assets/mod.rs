//! The files that a scene names: models, sphere lists and pictures. Each is read once, however
//! often it is used.

mod file_cache;
mod gltf;
mod maps;
mod material;
mod memo;
mod model;
mod mtl;
pub mod paths;
pub mod pictures;
mod priorities;

pub use file_cache::{FileCache, Stamp, stamp};
pub use maps::{Channel, ImageSource, channel};
pub use material::{GREY, ModelSize, SheetLook, absorption};
pub use memo::Memo;
pub use model::Model;

use crate::error::Result;
use crate::geometry::SphereList;
use crate::progress::Progress;
use crate::tools::tables;
use pictures::{Image, Transfer};
use std::any::Any;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The files read so far, and what the user should know about them.
#[derive(Clone, Debug, Default)]
pub struct Assets {
    pub inputs: Vec<PathBuf>,
    pub warnings: Vec<String>,
    models: Cache<Model>,
    sphere_lists: Cache<SphereList>,
    colour_images: Cache<Image>,
    data_images: Cache<DataImage>,
    /// What earlier loads of the scene read, if there is to be more than one.
    file_cache: Option<FileCache>,
    /// The repaired meshes and the bubbles of earlier loads.
    pub memo: Memo,
}

/// An image whose values were not decoded from sRGB. Caches tell it from the same file in colour.
#[derive(Clone, Debug)]
struct DataImage(Image);

impl Assets {
    pub fn with_caches(file_cache: Option<FileCache>, memo: Memo) -> Self {
        Self { file_cache, memo, ..Self::default() }
    }

    pub fn model(&mut self, path: &Path, progress: &dyn Progress) -> Result<Arc<Model>> {
        self.models.get(path, || {
            read_cached(
                &self.file_cache,
                path,
                || Model::read(path, progress),
                |model| &model.files,
            )
        })
    }

    pub fn spheres(&mut self, path: &Path, progress: &dyn Progress) -> Result<Arc<SphereList>> {
        self.sphere_lists.get(path, || {
            self.inputs.push(path.to_owned());
            let read = || tables::read_spheres(path, &mut self.warnings, progress);
            read_cached(&self.file_cache, path, read, |_| &[])
        })
    }

    pub fn image(&mut self, source: &ImageSource, transfer: Transfer) -> Result<Image> {
        let (path, file_cache) = match source {
            ImageSource::File(path) => (path, &self.file_cache),
            ImageSource::Embedded { name, .. } => (name, &None),
        };
        let mut note_input =
            || self.inputs.extend(matches!(source, ImageSource::File(_)).then(|| path.clone()));
        let read = || match source {
            ImageSource::File(path) => pictures::read(path, transfer),
            ImageSource::Embedded { name, bytes } => pictures::from_bytes(bytes, name, transfer),
        };
        if transfer == Transfer::Srgb {
            let image = self.colour_images.get(path, || {
                note_input();
                read_cached(file_cache, path, read, |_| &[])
            });
            return image.map(Arc::unwrap_or_clone);
        }
        let image = self.data_images.get(path, || {
            note_input();
            read_cached(file_cache, path, || read().map(DataImage), |_| &[])
        });
        image.map(|data| data.0.clone())
    }

    /// Takes over the inputs and warnings of the scene's models, once for each.
    pub fn note_models<'a>(&mut self, models: impl Iterator<Item = &'a Arc<Model>>) {
        let mut seen = HashSet::new();
        for model in models.filter(|model| seen.insert(Arc::as_ptr(model))) {
            self.inputs.extend_from_slice(&model.files);
            self.warnings.extend_from_slice(&model.warnings);
        }
    }

    /// The inputs and warnings. Drops the cache, so that the last user of each file can take its
    /// contents without a copy.
    pub fn close(self) -> (Vec<PathBuf>, Vec<String>) {
        (self.inputs, self.warnings)
    }
}

fn read_cached<T: Any + Send + Sync>(
    file_cache: &Option<FileCache>,
    path: &Path,
    read: impl FnOnce() -> Result<T>,
    others: impl FnOnce(&T) -> &[PathBuf],
) -> Result<Arc<T>> {
    match file_cache {
        Some(file_cache) => file_cache.get(path, read, others),
        None => read().map(Arc::new),
    }
}

/// The files of one kind that this load has read, by canonical path.
#[derive(Clone, Debug)]
struct Cache<T>(BTreeMap<PathBuf, Arc<T>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> Cache<T> {
    fn get(&mut self, path: &Path, read: impl FnOnce() -> Result<Arc<T>>) -> Result<Arc<T>> {
        let key = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if let Some(known) = self.0.get(&key) {
            return Ok(known.clone());
        }
        Ok(self.0.entry(key).or_insert(read()?).clone())
    }
}

//! The files that a scene names, each read once however often it is used.

use super::source::Place;
use super::{built_in, pictures};
use crate::error::Result;
use crate::geometry::SphereList;
use crate::optics::Picture;
use crate::progress::Progress;
use crate::tools::obj::{self, Obj};
use crate::tools::tables;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What loading has to tell beside the scene itself.
#[derive(Default)]
pub struct Notes {
    pub inputs: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

pub struct Files<'a> {
    /// Where relative paths start.
    pub folder: &'a Path,
    pub progress: &'a dyn Progress,
    pub notes: Notes,
    meshes: Cache<Obj>,
    lists: Cache<SphereList>,
    pictures: Cache<Picture>,
}

impl<'a> Files<'a> {
    pub fn new(folder: &'a Path, progress: &'a dyn Progress) -> Self {
        let (meshes, lists, pictures) = (Cache::new(), Cache::new(), Cache::new());
        Self { folder, progress, notes: Notes::default(), meshes, lists, pictures }
    }

    /// What `read` makes of the file that the scene names at `place`.
    pub fn named<T>(
        &mut self,
        file: &Path,
        place: Place,
        read: impl FnOnce(&mut Self, &Path) -> Result<T>,
    ) -> Result<T> {
        let path = self.folder.join(file);
        read(self, &path).map_err(|why| {
            let missing = "correct the path, which counts from the scene file's folder";
            place.blame(
                why,
                if path.is_file() { "mend that file, or name another" } else { missing },
            )
        })
    }

    pub fn mesh(&mut self, path: &Path) -> Result<Arc<Obj>> {
        self.meshes.get(path, || {
            if let Some(text) = built_in::mesh(path) {
                return obj::from_text(text, path, self.progress);
            }
            let obj = obj::read(path, self.progress)?;
            self.notes.inputs.extend_from_slice(&obj.files);
            self.notes.warnings.extend_from_slice(&obj.warnings);
            Ok(obj)
        })
    }

    pub fn spheres(&mut self, path: &Path) -> Result<Arc<SphereList>> {
        self.lists.get(path, || {
            self.notes.inputs.push(path.to_owned());
            tables::read_spheres(path, self.progress)
        })
    }

    pub fn picture(&mut self, path: &Path) -> Result<Arc<Picture>> {
        self.pictures.get(path, || {
            self.progress.go_on()?;
            self.notes.inputs.push(path.to_owned());
            pictures::read(path)
        })
    }

    /// Lets go of the files, so that the last user of each can take it without a copy.
    pub fn close(self) -> Notes {
        self.notes
    }
}

struct Cache<T>(BTreeMap<PathBuf, Arc<T>>);

impl<T> Cache<T> {
    fn new() -> Self {
        Self(BTreeMap::new())
    }

    fn get(&mut self, path: &Path, read: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let key = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if let Some(known) = self.0.get(&key) {
            return Ok(known.clone());
        }
        Ok(self.0.entry(key).or_insert(Arc::new(read()?)).clone())
    }
}

//! Loading a scene many times over: for each frame of a sequence, or after each edit.

use super::Input;
use crate::error::Result;
use crate::progress::Progress;
use crate::scene::Scene;
use crate::scene::assets::{Assets, FileCache, Memo};
use crate::scene::build::Purpose;
use std::borrow::Cow;
use std::cell::Cell;
use std::path::{Path, PathBuf};

/// What a caller wants other than what the scene says.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LoadOptions {
    /// The image's width and height, for which a scene without a camera is framed.
    pub size: Option<[u32; 2]>,
    /// The number that takes the place of a run of `#` in the name of a file.
    pub frame: Option<u32>,
    /// Frames a second, by which rising bubbles move with the frame. Default 24.
    pub fps: Option<f64>,
    /// Each is `KEY=VALUE`, as `--set` takes it: `objects.cube.rotate=[0, 30, 0]`, say.
    pub overrides: Vec<String>,
}

/// Loads scenes. It reads a file, repairs a mesh or generates bubbles again only if they have
/// changed since the last load.
#[derive(Debug)]
pub struct SceneLoader {
    file_cache: FileCache,
    memo: Memo,
    uses_frame: bool,
    names_frame: bool,
}

impl Default for SceneLoader {
    fn default() -> Self {
        Self {
            file_cache: FileCache::default(),
            memo: Memo::keeping(),
            uses_frame: false,
            names_frame: false,
        }
    }
}

impl SceneLoader {
    /// As [`Scene::load_with`].
    pub fn load(
        &mut self,
        source: &str,
        options: &LoadOptions,
        progress: &dyn Progress,
    ) -> Result<Scene> {
        self.file_cache.start_load();
        self.memo.start_load();
        let (file_cache, memo) = (Some(self.file_cache.clone()), self.memo.clone());
        let request = Request { file_cache, memo, ..Request::new(options.clone()) };
        let scene = request.load(source, progress);
        self.names_frame = request.named_frame.get();
        self.uses_frame = self.names_frame || request.used_time.get();
        scene.inspect(|_| {
            self.file_cache.drop_unused();
            self.memo.drop_unused();
        })
    }

    /// The models, sphere lists and pictures that the last load read or tried to read, even if it
    /// failed.
    pub fn files(&self) -> Vec<PathBuf> {
        self.file_cache.asked_for()
    }

    /// Whether the last scene would be different in another frame.
    pub fn uses_frame(&self) -> bool {
        self.uses_frame
    }

    /// Whether that is because it names numbered files, and not only because bubbles rise in it.
    pub fn names_frame(&self) -> bool {
        self.names_frame
    }
}

/// One load of a scene.
pub struct Request {
    pub options: LoadOptions,
    pub purpose: Purpose,
    file_cache: Option<FileCache>,
    memo: Memo,
    /// Whether the frame's number has gone into the name of a file.
    named_frame: Cell<bool>,
    /// Whether it has gone into the scene's time.
    used_time: Cell<bool>,
}

impl Default for Request {
    fn default() -> Self {
        Self::new(LoadOptions::default())
    }
}

impl Request {
    pub fn new(options: LoadOptions) -> Self {
        let (file_cache, memo, named_frame, used_time) = Default::default();
        Self { options, purpose: Purpose::Rendering, file_cache, memo, named_frame, used_time }
    }

    pub fn for_ray_casting() -> Self {
        Self { purpose: Purpose::RayCasting, ..Self::default() }
    }

    pub fn load(&self, source: &str, progress: &dyn Progress) -> Result<Scene> {
        Input::of(&self.of_frame(source.as_ref()).to_string_lossy())?.load(self, progress)
    }

    pub fn assets(&self) -> Assets {
        Assets::with_caches(self.file_cache.clone(), self.memo.clone())
    }

    /// The frame's time in seconds, for a scene in which something moves.
    pub fn time(&self) -> f64 {
        self.used_time.set(self.options.frame.is_some());
        f64::from(self.options.frame.unwrap_or(0)) / self.options.fps.unwrap_or(24.0)
    }

    /// The file that a name stands for in this frame. One that really has `#` in its name is meant
    /// as it is.
    pub fn of_frame<'p>(&self, path: &'p Path) -> Cow<'p, Path> {
        let file = self.options.frame.and_then(|frame| numbered(path, frame));
        let file = file.filter(|_| !path.exists()).inspect(|_| self.named_frame.set(true));
        file.map_or(path.into(), Cow::Owned)
    }
}

/// A path with the frame, padded with zeros, in place of the last run of `#` in its file name.
/// `None` if there is no such run.
pub fn numbered(path: &Path, frame: u32) -> Option<PathBuf> {
    let (stem, digits, tail) = split_at_number(path.file_name()?.to_str()?)?;
    Some(path.with_file_name(format!("{stem}{frame:0digits$}{tail}")))
}

/// What comes before the last run of `#`, the run's length, and what comes after.
pub fn split_at_number(name: &str) -> Option<(&str, usize, &str)> {
    let (head, tail) = name.rsplit_once('#')?;
    let stem = head.trim_end_matches('#');
    Some((stem, (head.len() - stem.len() + 1).min(255), tail))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_run_in_the_file_name_is_numbered() {
        let at = |path: &str, frame| numbered(path.as_ref(), frame);
        assert_eq!(at("take #2/cup #1-###.obj", 7), Some("take #2/cup #1-007.obj".into()));
        assert_eq!(at("#.exr", 120), Some("120.exr".into()));
        assert_eq!(at("take #2/cup.obj", 7), None);
    }
}

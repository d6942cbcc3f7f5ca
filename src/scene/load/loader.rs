//! Loading a scene many times over: for each frame of a sequence, or after each edit.

use super::Input;
use crate::error::Result;
use crate::progress::Progress;
use crate::scene::Scene;
use crate::scene::assets::{Assets, KeptFiles};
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

/// Loads scenes, and reads a file again only if it has changed since the last load.
#[derive(Debug, Default)]
pub struct SceneLoader {
    kept: KeptFiles,
    uses_frame: bool,
}

impl SceneLoader {
    /// As [`Scene::load_with`].
    pub fn load(
        &mut self,
        source: &str,
        options: &LoadOptions,
        progress: &dyn Progress,
    ) -> Result<Scene> {
        self.kept.start_load();
        let request = Request { kept: Some(self.kept.clone()), ..Request::new(options.clone()) };
        let scene = request.load(source, progress);
        self.uses_frame = request.used_frame.get();
        scene.inspect(|_| self.kept.drop_unused())
    }

    /// The models, sphere lists and pictures that the last load read or tried to read, even if it
    /// failed.
    pub fn files(&self) -> Vec<PathBuf> {
        self.kept.asked_for()
    }

    /// Whether the last scene would be different in another frame.
    pub fn uses_frame(&self) -> bool {
        self.uses_frame
    }
}

/// One load of a scene.
pub struct Request {
    pub options: LoadOptions,
    pub purpose: Purpose,
    kept: Option<KeptFiles>,
    used_frame: Cell<bool>,
}

impl Default for Request {
    fn default() -> Self {
        Self::new(LoadOptions::default())
    }
}

impl Request {
    pub fn new(options: LoadOptions) -> Self {
        Self { options, purpose: Purpose::Rendering, kept: None, used_frame: Cell::new(false) }
    }

    pub fn for_ray_casting() -> Self {
        Self { purpose: Purpose::RayCasting, ..Self::default() }
    }

    pub fn load(&self, source: &str, progress: &dyn Progress) -> Result<Scene> {
        Input::of(&self.of_frame(source.as_ref()).to_string_lossy())?.load(self, progress)
    }

    pub fn assets(&self) -> Assets {
        Assets::keeping(self.kept.clone())
    }

    /// The frame's time in seconds, for a scene in which something moves.
    pub fn time(&self) -> f64 {
        self.used_frame.set(self.options.frame.is_some());
        f64::from(self.options.frame.unwrap_or(0)) / self.options.fps.unwrap_or(24.0)
    }

    /// The file that a name stands for in this frame. One that really has `#` in its name is meant
    /// as it is.
    pub fn of_frame<'p>(&self, path: &'p Path) -> Cow<'p, Path> {
        let file = self.options.frame.and_then(|frame| numbered(path, frame));
        let file = file.filter(|_| !path.exists()).inspect(|_| self.used_frame.set(true));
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

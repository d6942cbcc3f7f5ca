//! Loading a scene, and rendering it in a session.

use crate::attachments::Attachment;
use crate::image::Image;
use crate::job::{Job, Watcher, locked};
use frazil::scene::{Attachments, CameraSpec, Framing, LoadOptions};
use frazil::{Channel, Denoiser, Error, Limit, Observer, Options, Projection, Session, Settings};
use frazil::{Window, World};
use pyo3::prelude::*;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

#[pyclass(frozen, module = "frazil._native")]
pub struct Scene(Arc<Built>);

struct Built {
    world: World,
    settings: Settings,
    framing: Framing,
    /// The finished passes of the last render that was cancelled.
    interrupted: Mutex<Option<Image>>,
}

/// The arguments of `Scene.render`, over the scene's settings. The package has checked each range.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct RenderKeys {
    size: Option<[u32; 2]>,
    spp: Option<u32>,
    noise: Option<f32>,
    time: Option<f64>,
    seed: Option<u64>,
    max_bounces: Option<u32>,
    photons: String,
    camera: CameraKeys,
    crop: Option<[u32; 4]>,
    depth: bool,
    masks: Vec<String>,
    denoise: bool,
}

/// Keys of `[camera]` that replace the scene's.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct CameraKeys {
    position: Option<[f64; 3]>,
    look_at: Option<[f64; 3]>,
    up: Option<[f64; 3]>,
    fov: Option<f64>,
    orthographic: Option<f64>,
    shift: Option<[f64; 2]>,
    aperture: Option<f64>,
    focus_distance: Option<f64>,
}

/// A frame's number, and the frames a second.
type Frame = (Option<u32>, Option<f64>);

fn options_for((frame, fps): Frame) -> LoadOptions {
    LoadOptions { frame, fps, ..LoadOptions::default() }
}

#[pymethods]
impl Scene {
    #[staticmethod]
    fn load(source: String, when: Frame, set: Vec<String>, job: Job) -> PyResult<Self> {
        let options = LoadOptions { overrides: set, ..options_for(when) };
        job.run(move |watcher| {
            Self::build(frazil::Scene::load_with(&source, &options, watcher)?, watcher)
        })
    }

    #[staticmethod]
    fn from_toml(
        text: String,
        folder: PathBuf,
        attachments: BTreeMap<String, Py<Attachment>>,
        when: Frame,
        job: Job,
    ) -> PyResult<Self> {
        let attachments: Attachments =
            attachments.into_iter().map(|(name, it)| (name, it.get().0.clone())).collect();
        job.run(move |watcher| {
            let options = options_for(when);
            let scene =
                frazil::Scene::from_toml_with(&text, &folder, &attachments, &options, watcher)?;
            drop(attachments);
            Self::build(scene, watcher)
        })
    }

    /// Its numbers of triangles, spheres and lights.
    #[getter]
    fn counts(&self) -> (usize, usize, usize) {
        let summary = self.0.world.summary();
        (summary.triangles, summary.spheres, summary.lights)
    }

    fn take_interrupted(&self) -> Option<Image> {
        locked(&self.0.interrupted).take()
    }

    fn render(&self, shot: RenderKeys, on_pass: Option<Py<PyAny>>, job: Job) -> PyResult<Image> {
        let built = self.0.clone();
        job.run(move |watcher| built.render(&shot, on_pass.map(Arc::new), watcher))
    }
}

impl Scene {
    fn build(scene: frazil::Scene, watcher: &Watcher) -> frazil::Result<Self> {
        scene.warnings().iter().for_each(|warning| watcher.warning(warning));
        let (settings, framing) = (scene.settings(), scene.framing());
        let world = World::build(scene, watcher)?;
        world.warnings().iter().for_each(|warning| watcher.warning(warning));
        Ok(Self(Arc::new(Built { world, settings, framing, interrupted: Mutex::default() })))
    }
}

impl Built {
    fn render(
        &self,
        shot: &RenderKeys,
        on_pass: Option<Arc<Py<PyAny>>>,
        watcher: &Watcher,
    ) -> frazil::Result<Image> {
        let denoiser = shot.denoise.then(Denoiser::load).transpose()?;
        let (limit, mut session) = (self.limit(shot), self.session(shot)?);
        let mut passes = || {
            while session.pass(limit, watcher)? {
                if let Some(on_pass) = on_pass.clone() {
                    let image = Image::so_far(&session);
                    watcher.call_back(move |py| on_pass.call1(py, (image,)).map(drop));
                }
            }
            let warnings = session.warnings().into_iter().chain(session.shortfall(limit));
            warnings.for_each(|warning| watcher.warning(&warning));
            denoiser.as_ref().map(|it| it.denoise(session.film(), watcher)).transpose()
        };
        let (outcome, image) = (passes(), Image::of(session));
        if matches!(outcome, Err(Error::Cancelled)) && !image.film.samples().is_empty() {
            *locked(&self.interrupted) = Some(image);
            return Err(Error::Cancelled);
        }
        Ok(Image { denoised: outcome?, ..image })
    }

    fn session(&self, shot: &RenderKeys) -> frazil::Result<Session<'_>> {
        let (size, mut framing) = (shot.size.unwrap_or(self.settings.size), self.framing);
        framing.spec = shot.camera.over(framing.spec);
        let options = Options {
            size,
            camera: framing.camera(size)?,
            seed: shot.seed.unwrap_or(self.settings.seed),
            max_bounces: shot.max_bounces.unwrap_or(self.settings.max_bounces),
            photons: shot
                .photons
                .parse()
                .map_err(|why| Error::Invalid(format!("photons: {why}")))?,
            ..self.settings.into()
        };
        let crop = shot.crop.map(|[x, y, width, height]| Window { x, y, width, height });
        let mut session =
            Session::for_part(&self.world, options, crop.unwrap_or(Window::whole(size)), 0)?;
        let masks = shot.masks.iter().cloned().map(Channel::Mask);
        session.add_channels(&Vec::from_iter(masks.chain(shot.depth.then_some(Channel::Depth))))?;
        Ok(session)
    }

    fn limit(&self, shot: &RenderKeys) -> Limit {
        let deadline = shot.time.map(|seconds| Instant::now() + Duration::from_secs_f64(seconds));
        Limit::choose(&self.settings, shot.spp, shot.noise, deadline)
    }
}

impl CameraKeys {
    fn over(&self, stated: CameraSpec) -> CameraSpec {
        let perspective = self.fov.map(|fov| Projection::Perspective { fov });
        let parallel = self.orthographic.map(|height| Projection::Orthographic { height });
        CameraSpec {
            position: self.position.map(Into::into).or(stated.position),
            look_at: self.look_at.map(Into::into).or(stated.look_at),
            up: self.up.map(Into::into).or(stated.up),
            projection: perspective.or(parallel).or(stated.projection),
            shift: self.shift.unwrap_or(stated.shift),
            aperture: self.aperture.unwrap_or(stated.aperture),
            focus_distance: self.focus_distance.or(stated.focus_distance),
        }
    }
}

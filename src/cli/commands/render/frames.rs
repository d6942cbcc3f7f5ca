//! Rendering each frame of a sequence in turn. A still image is one frame with no number.
//!
//! The world is built again only for a scene that depends on the frame, and then from what its
//! loader has kept.

use super::summary::{Frames, RenderSummary};
use super::{Args, Shot};
use crate::cli::console::{Console, units};
use crate::cli::interrupt;
use crate::cli::staging::{build_world, rebuild_world};
use crate::error::{Error, Result};
use crate::output::check_not_an_input;
use crate::render::{Options, Photons, SharedPilot};
use crate::scene::{LoadOptions, Scene, SceneLoader, numbered};
use crate::session::{Outputs, Sampling, Sequence, Session, warnings};
use crate::world::World;
use std::time::Instant;

/// `started` is when the command did.
pub fn run(args: &Args, outputs: Outputs, started: Instant, console: &Console) -> Result<()> {
    let sequence = args.animation.sequence();
    let frames: Vec<Option<u32>> = match args.only_frames.clone().or(args.animation.frames.clone())
    {
        Some(frames) => frames.map(Some).collect(),
        None => vec![None],
    };
    let mut scenes = Scenes { args, console, loader: SceneLoader::default(), seconds: 0.0 };
    let first_frame = sequence.as_ref().map(|sequence| sequence.frames.start);
    let first = scenes.load(first_frame)?;
    // Every frame has the first one's camera: one that framed moving objects anew would shake.
    let shot = Shot::of(args, &first, &outputs)?;
    let mut summary = RenderSummary::new(&shot);
    summary.frames =
        sequence.as_ref().map(|all| Frames::new(all.frames.clone(), args.animation.fps));
    let pending = (frames[0] == first_frame || !scenes.loader.uses_frame()).then_some(first);

    let mut run = Run {
        args,
        console,
        sequence,
        shot,
        scenes,
        pending,
        world: None,
        pilot: None,
        outputs,
        summary,
        unsaved: None,
    };
    let mut since = started;
    let outcome = frames
        .into_iter()
        .try_for_each(|frame| run.render(frame, since).inspect(|()| since = Instant::now()));
    let Run { mut summary, scenes, unsaved: _unsaved, .. } = run;
    if summary.outputs.is_empty() && summary.samples.is_empty() {
        return outcome;
    }
    summary.load_seconds = scenes.seconds;
    summary.interrupted = matches!(outcome, Err(Error::Cancelled));
    console.warn(warnings(summary.counters));
    outcome.and(console.print(&summary))
}

impl Args {
    fn load_options(&self, frame: Option<u32>) -> LoadOptions {
        LoadOptions { fps: Some(self.animation.fps), ..self.staging.load_options(frame) }
    }
}

struct Scenes<'a> {
    args: &'a Args,
    console: &'a Console,
    loader: SceneLoader,
    /// The time spent loading.
    seconds: f64,
}

impl Scenes<'_> {
    fn load(&mut self, frame: Option<u32>) -> Result<Scene> {
        let (started, staging) = (Instant::now(), &self.args.staging);
        let scene = match frame {
            Some(_) => {
                self.loader.load(&staging.scene, &self.args.load_options(frame), self.console)
            }
            None => Scene::load_with(&staging.scene, &staging.load_options(None), self.console),
        };
        self.seconds += started.elapsed().as_secs_f64();
        Ok(staging.adjusted(scene?, self.console))
    }
}

struct Run<'a> {
    args: &'a Args,
    console: &'a Console,
    sequence: Option<Sequence>,
    shot: Shot,
    scenes: Scenes<'a>,
    /// The next frame's scene, if it is loaded and not yet built.
    pending: Option<Scene>,
    world: Option<World>,
    pilot: Option<SharedPilot>,
    outputs: Outputs,
    summary: RenderSummary,
    /// Defers signals, so that an interrupted frame is saved. It is held from a frame's first ray
    /// until the next frame, or until the summary is printed.
    unsaved: Option<interrupt::Deferral>,
}

impl Run<'_> {
    /// A time limit counts from `started`.
    fn render(&mut self, frame: Option<u32>, started: Instant) -> Result<()> {
        let (args, console) = (self.args, self.console);
        self.unsaved = None;
        console.label(frame.map(|frame| format!("frame {frame}")));
        if self.pending.is_none() && self.scenes.loader.uses_frame() {
            let scene = self.pending.insert(self.scenes.load(frame)?);
            self.shot.inputs.clone_from(&scene.inputs);
        }
        self.name_outputs(frame)?;
        // A frame with no saved film just starts: `find_saved` would print a note and add a
        // companion EXR for each one.
        let may_resume = args.extent.resume && (frame.is_none() || self.outputs.have_saved_film());
        let saved = if may_resume { self.outputs.find_saved(console)? } else { None };

        self.share_pilot()?;
        self.build_pending()?;
        let building = Instant::now();
        let world = self.world.as_ref().expect("this frame or an earlier one built the world");
        let Shot { mut options, window, first_sample, .. } = self.shot;
        if let (Some(sequence), Some(frame)) = (&self.sequence, frame) {
            options = Options { camera: sequence.camera(options.camera, frame), ..options };
        }
        let mut session = Session::for_part(world, options, window, first_sample)?;
        session.set_look(self.outputs.look());
        session.add_channels(&args.aovs.channels())?;
        session.set_scene_source(move || {
            Scene::load_with(&args.staging.scene, &args.load_options(frame), console)
        });
        self.summary.build_seconds += building.elapsed().as_secs_f64();

        self.unsaved = Some(interrupt::defer());
        args.photon_map.iter().try_for_each(|path| session.use_photon_map_at(path, console))?;
        self.pilot.iter().for_each(|pilot| session.use_pilot(pilot));
        let limit = args.limit(&self.shot, started);
        if let Some(frames) = &mut self.summary.frames
            && args.extent.resume
            && let Some(samples) = self.outputs.finished_samples(&session, limit)
        {
            frames.skipped += 1;
            self.summary.holds(samples);
            return Ok(());
        }
        if let Some(saved) = saved {
            session.resume(&saved, console)?;
            let (path, end) = (saved.path.display(), saved.samples.end);
            console.note(match limit.sampling {
                _ if !session.is_finished(limit) => format!("resuming {path} at sample {end}"),
                Sampling::Noise(_) if end < limit.end => {
                    format!("{path} is clean enough already: a lower --noise adds more")
                }
                _ => format!("{path} has reached sample {end} already: a higher --spp adds more"),
            });
        }
        let resumed = session.film().samples();
        let outcome = session.render_to(&mut self.outputs, limit, console);
        self.summary.holds(self.outputs.saved_samples().unwrap_or(resumed));
        self.summary.measure(session.film(), self.outputs.look());
        console.warn(session.darkness());
        session.shortfall(limit).into_iter().for_each(|note| console.note(note));
        self.summary.counters += session.counters();
        self.summary.render_seconds += session.seconds();
        let saved = units::paths(&self.outputs.saved_paths());
        if let (Some(frames), Ok(())) = (&mut self.summary.frames, &outcome) {
            frames.rendered += 1;
            console.note(format_args!("saved {}", saved.join(", ")));
        }
        self.summary.outputs.extend(saved);
        outcome
    }

    fn build_pending(&mut self) -> Result<()> {
        let building = Instant::now();
        if let Some(scene) = self.pending.take() {
            self.world = Some(rebuild_world(self.world.take(), scene, self.console)?);
        }
        self.summary.build_seconds += building.elapsed().as_secs_f64();
        Ok(())
    }

    /// Renders the one pilot that all frames share, unless the scene names numbered files: those
    /// may differ in any way, so each frame then renders its own. Rising bubbles are taken at frame
    /// 0, so that runs with different `--only-frames` get the same pilot.
    fn share_pilot(&mut self) -> Result<()> {
        let is_due = self.pilot.is_none() && !self.scenes.loader.names_frame();
        let has_photons = self.shot.options.photons != Photons::Off;
        let Some(sequence) = self.sequence.clone().filter(|_| is_due && has_photons) else {
            return Ok(());
        };
        if self.scenes.loader.uses_frame() {
            self.world = Some(build_world(self.scenes.load(Some(0))?, self.console)?);
        } else {
            self.build_pending()?;
        }
        let (world, started) =
            (self.world.as_ref().expect("it has just been built"), Instant::now());
        let mut session = Session::for_part(world, self.shot.options, self.shot.window, 0)?;
        self.pilot = Some(session.pilot_for(&sequence, self.console)?);
        self.summary.counters += session.counters();
        self.summary.render_seconds += started.elapsed().as_secs_f64();
        Ok(())
    }

    /// Points the outputs at the files of a frame, and refuses any that is an input.
    fn name_outputs(&mut self, frame: Option<u32>) -> Result<()> {
        let mut paths = self.args.output.clone();
        paths.extend(paths.is_empty().then(|| self.shot.default_output(frame)));
        if let (Some(frames), Some(frame)) = (&mut self.summary.frames, frame) {
            frames.name_video(&paths);
            for path in &mut paths {
                *path = numbered(path, frame).unwrap_or_else(|| path.clone());
            }
        }
        self.outputs.set_paths(&paths)?;
        let inputs = [&self.shot.inputs, self.args.photon_map.as_slice()].concat();
        self.outputs.companion().iter().try_for_each(|path| check_not_an_input(path, &inputs))?;
        self.outputs.check_not_inputs(&inputs)
    }
}

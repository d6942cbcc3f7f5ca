//! `frazil render --watch`: rendering again whenever the scene or one of its files is saved.

use super::changes::Changes;
use super::{Args, Shot};
use crate::cli::console::{Console, units};
use crate::cli::interrupt;
use crate::error::{Error, Result};
use crate::film::Film;
use crate::output::write_png;
use crate::progress::Progress;
use crate::scene::SceneLoader;
use crate::session::{ImageFormat, Observer, Outputs, Session, Status};
use crate::world::World;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

/// Runs until a signal ends it. Every pass is saved, so there is nothing to save then.
pub fn run(args: &Args, mut outputs: Outputs, console: &Console) -> Result<()> {
    let scene = PathBuf::from(&args.staging.scene);
    if !scene.is_file() {
        let fault = "is not a file, so it cannot be watched; `frazil new` prints a built-in scene";
        return Err(Error::in_file(&scene, fault));
    }
    let (mut loader, mut world, mut files) = (SceneLoader::default(), None, Vec::new());
    loop {
        let changes = Mutex::new(Changes::to(files.into_iter().chain([scene.clone()])));
        let watcher = Watcher { console, changes };
        match render(args, (&mut loader, &mut world), &mut outputs, &watcher) {
            Err(Error::Cancelled) if console.cancelled() => return Err(Error::Cancelled),
            Err(Error::Cancelled) => {}
            outcome => {
                outcome.inspect_err(|why| console.fail(why)).ok();
                console.note("waiting for a change");
            }
        }
        watcher.changes().wait();
        console.forget_warnings();
        files = loader.files();
    }
}

/// Leaves the outputs alone until there is a new picture to put in them.
fn render(
    args: &Args,
    (loader, world): (&mut SceneLoader, &mut Option<World>),
    outputs: &mut Outputs,
    watcher: &Watcher,
) -> Result<()> {
    let (started, console) = (Instant::now(), watcher.console);
    let loaded = loader.load(&args.staging.scene, &args.staging.load_options(None), watcher);
    watcher.changes().include(loader.files());
    let scene = args.staging.adjusted(loaded?, console);
    let shot = Shot::of(args, &scene, outputs)?;
    if outputs.is_empty() {
        outputs.add(&shot.default_output(None))?;
    }
    outputs.check_not_inputs(&shot.inputs)?;
    let rebuilt = World::rebuild(world.take(), scene, watcher)?;
    let world = &*world.insert(rebuilt);
    console.warn(world.warnings());

    let mut session = Session::for_part(world, shot.options, shot.window, shot.first_sample)?;
    session.set_look(outputs.look());
    session.add_channels(&args.aovs.channels())?;
    let preview = session.preview(watcher)?;
    saving(|| outputs.refresh(&preview, None, watcher));
    show(&preview, outputs, console);
    drop(preview);
    let limit = args.limit(&shot, started);
    while session.pass(limit, watcher)? && !session.has_reached(limit) {
        saving(|| outputs.refresh(session.film(), Some(session.identity()), watcher));
        show(session.film(), outputs, console);
    }
    saving(|| outputs.finish(session.film(), Some(session.identity()), watcher))?;
    show(session.film(), outputs, console);
    console.warn(session.warnings());
    console.note(format_args!(
        "{}: {:.0} spp in {}",
        units::paths(&outputs.saved_paths()).join(", "),
        session.film().mean_spp(),
        units::seconds(started.elapsed().as_secs_f64())
    ));
    Ok(())
}

fn saving<T>(save: impl FnOnce() -> T) -> T {
    let _unsaved = interrupt::defer();
    save()
}

/// Shows the PNG that was just saved, which may be denoised, or else the film.
fn show(film: &Film, outputs: &Outputs, console: &Console) {
    console.picture(|| {
        let is_png = |path: &PathBuf| ImageFormat::Png.is_named_by(path);
        if let Some(path) = outputs.saved_paths().into_iter().find(is_png) {
            return std::fs::read(path);
        }
        let mut png = Vec::new();
        write_png(&film.picture(), outputs.look(), &mut png).map(|()| png)
    });
}

/// The console, for work that a change to a file cancels too.
struct Watcher<'a> {
    console: &'a Console,
    changes: Mutex<Changes>,
}

impl Watcher<'_> {
    fn changes(&self) -> MutexGuard<'_, Changes> {
        self.changes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Progress for Watcher<'_> {
    fn report(&self, task: &str, done: u64, total: u64) {
        self.console.report(task, done, total);
    }

    fn cancelled(&self) -> bool {
        self.console.cancelled() || self.changes().any()
    }
}

impl Observer for Watcher<'_> {
    fn status(&self, status: &Status) {
        self.console.status(status);
    }

    fn note(&self, message: &str) {
        self.console.note(message);
    }

    fn warning(&self, message: &str) {
        self.console.warning(message);
    }
}

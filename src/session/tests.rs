use super::*;
use crate::error::Error;
use crate::film::{Film, Look, Window};
use crate::output::Part;
use crate::progress::Progress;
use crate::render::{Options, Photons, Renderer};
use crate::scene::Scene;
use crate::world::World;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

const SCENE: &str = r#"
    render.size = [12, 8]
    environment.radiance = 1
    materials.clay = { type = "diffuse" }
    objects = [{ shape = "box", size = 2, material = "clay" }]
"#;

fn staged() -> (World, Options) {
    let scene = Scene::from_toml(SCENE, ".".as_ref(), &()).unwrap();
    let options = Options { photons: Photons::Off, ..scene.settings().into() };
    (World::build(scene, &()).unwrap(), options)
}

/// Cancels the render as soon as it hears that the film holds a sample.
#[derive(Default)]
struct Impatient(AtomicBool);

impl Progress for Impatient {
    fn cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

impl Observer for Impatient {
    fn status(&self, status: &Status) {
        self.0.fetch_or(status.spp > 0, Relaxed);
    }
}

#[test]
fn passes_start_with_one_sample_and_add_up_to_one_call_of_the_renderer() {
    let (world, options) = staged();
    let (mut session, mut ends) = (Session::new(&world, options).unwrap(), Vec::new());
    while session.pass(Limit::samples(40), &()).unwrap() {
        ends.push(session.film().samples().end);
    }
    assert!(ends[0] == 1 && ends.len() > 2, "{ends:?}");
    let mut film = Film::new(options.size, Window::whole(options.size), 0).unwrap().with_guides();
    Renderer::new(&world, options).unwrap().add_samples(&mut film, 40, &()).unwrap();
    assert!(session.into_film() == film);
}

#[test]
fn more_bounces_than_the_stated_limit_are_refused() {
    let (world, options) = staged();
    let allows = |max_bounces| Session::new(&world, Options { max_bounces, ..options }).is_ok();
    assert!(allows(1_000_000) && !allows(1_000_001));
}

#[test]
fn a_render_that_is_already_late_takes_one_sample() {
    let (world, options) = staged();
    let mut session = Session::new(&world, options).unwrap();
    session.render(Limit::time(Duration::ZERO), &()).unwrap();
    assert_eq!(session.film().samples(), 0..1);
}

#[test]
fn a_cancelled_png_is_saved_with_a_companion_that_another_session_resumes() {
    let ((world, options), folder) = (staged(), tempfile::tempdir().unwrap());
    let outputs = || Outputs::new(&[folder.path().join("a.png")], Look::default()).unwrap();
    let mut first = Session::new(&world, options).unwrap();
    let outcome = first.render_to(&mut outputs(), Limit::samples(9), &Impatient::default());
    assert!(matches!(outcome, Err(Error::Cancelled)));

    let saved: Part = outputs().find_saved(&()).unwrap().unwrap();
    assert_eq!((&saved.path, &saved.samples), (&folder.path().join("a.png.exr"), &(0..1)));
    let mut second = Session::new(&world, options).unwrap();
    second.resume(&saved, &()).unwrap();
    second.render(Limit::samples(9), &()).unwrap();
    first.render(Limit::samples(9), &()).unwrap();
    assert_eq!(second.film().picture(), first.film().picture());
    assert_eq!(second.counters().paths, 12 * 8 * 8);
}

//! Pieces of scene files, and what the tests ask of a scene.

use frazil::Result;
use frazil::{Counters, Options, Photons, Renderer, World};
use frazil::{Film, Window};
use frazil::{Scene, Settings};
use std::path::Path;

pub const GLASS: f64 = 1.5;
pub const WATER: f64 = 1.333;
pub const ICE: f64 = 1.31;
pub const WHITE_SKY: &str = "[environment]\nradiance = 1\n";
pub const LAMP: &str = "[materials.lamp]\ntype = 'emissive'\nradiance = 1\n";
pub const THREE_QUARTER_VIEW: &str =
    "[camera]\nposition = [2.5, 2, 4]\nlook_at = [0, 0, 0]\nfov = 30\n";
pub const CLOUD: &str = "bubbles = { count = 3000, radius = [0.015, 0.025], seed = 1 }";

pub fn dielectric(name: &str, ior: f64, priority: u32, more: &str) -> String {
    format!("[materials.{name}]\ntype = 'dielectric'\nior = {ior}\npriority = {priority}\n{more}\n")
}

pub fn diffuse(name: &str, colour: f64) -> String {
    format!("[materials.{name}]\ntype = 'diffuse'\ncolor = {colour}\n")
}

/// Air, glass, ice and water as `a`, `g`, `i` and `w`, which win in that order.
pub fn bar() -> String {
    let media = [("a", 1.0, 1), ("g", GLASS, 2), ("i", ICE, 3), ("w", WATER, 4)];
    media.map(|(name, ior, priority)| dielectric(name, ior, priority, "")).concat()
}

pub fn object(shape: &str, material: &str, position: [f64; 3], more: &str) -> String {
    format!(
        "[[objects]]\nshape = '{shape}'\nmaterial = '{material}'\nposition = {position:?}\n{more}\n"
    )
}

pub fn block(material: &str, position: [f64; 3], size: [f64; 3], more: &str) -> String {
    object("box", material, position, &format!("size = {size:?}\n{more}"))
}

pub fn ball(material: &str, position: [f64; 3], radius: f64) -> String {
    object("sphere", material, position, &format!("radius = {radius}"))
}

pub fn floor(material: &str, y: f64, width: f64) -> String {
    object("rectangle", material, [0.0, y, 0.0], &format!("size = [{width}, {width}]"))
}

/// A square of the material `lamp` that faces the origin.
pub fn lamp(position: [f64; 3], width: f64) -> String {
    object(
        "rectangle",
        "lamp",
        position,
        &format!("size = [{width}, {width}]\nlook_at = [0, 0, 0]"),
    )
}

pub fn looking_down(height: f64, view: f64) -> String {
    format!(
        "[camera]\nposition = [0, {height}, 0]\nlook_at = [0, 0, 0]\nup = [0, 0, 1]\northographic = {view}\n"
    )
}

/// A point turned about x, then y, then z.
pub fn turned(mut point: [f64; 3], degrees: [f64; 3]) -> [f64; 3] {
    for (axis, degrees) in degrees.into_iter().enumerate() {
        let ((sin, cos), u, v) = (degrees.to_radians().sin_cos(), (axis + 1) % 3, (axis + 2) % 3);
        (point[u], point[v]) = (cos * point[u] - sin * point[v], sin * point[u] + cos * point[v]);
    }
    point
}

/// Fresnel's reflectance from index `a` into `b` for each polarisation, averaged. `sine` is that of
/// the angle which the ray has in empty space.
pub fn reflectance(a: f64, b: f64, sine: f64) -> f64 {
    let [cos_a, cos_b] = [a, b].map(|ior| (1.0 - (sine / ior).powi(2)).sqrt());
    let share = |x: f64, y: f64| ((x - y) / (x + y)).powi(2);
    (share(a * cos_a, b * cos_b) + share(a * cos_b, b * cos_a)) / 2.0
}

/// A world, and how its scene asks to be rendered.
pub struct Shot {
    pub world: World,
    pub settings: Settings,
}

pub fn build(text: &str, folder: &Path) -> Result<Shot> {
    let scene = Scene::from_toml(text, folder, &())?;
    Ok(Shot { settings: scene.settings(), world: World::build(scene, &())? })
}

pub fn shot(text: &str) -> Shot {
    build(text, Path::new("")).unwrap_or_else(|why| panic!("{why}"))
}

impl Shot {
    /// Plain path tracing.
    pub fn options(&self, size: [u32; 2]) -> Options {
        Options { size, photons: Photons::Off, ..self.settings.into() }
    }
}

pub fn render(
    shot: &Shot,
    options: Options,
    window: Window,
    spp: u32,
) -> (Vec<[f32; 3]>, Counters) {
    let mut film = Film::new(options.size, window, 0).unwrap();
    let mut renderer = Renderer::new(&shot.world, options).unwrap();
    renderer.add_samples(&mut film, spp, &()).unwrap();
    (film.picture().pixels, renderer.counters())
}

/// The pixels of a render in which under one path in 100,000 may go wrong.
#[track_caller]
pub fn pixels_with(shot: &Shot, options: Options, spp: u32) -> Vec<[f32; 3]> {
    let (pixels, counters) = render(shot, options, Window::whole(options.size), spp);
    assert!(
        (counters.medium_errors + counters.invalid_samples) * 100_000 < counters.paths,
        "{counters:?}"
    );
    pixels
}

/// As [`pixels_with`], by plain path tracing.
#[track_caller]
pub fn pixels(shot: &Shot, size: [u32; 2], spp: u32) -> Vec<[f32; 3]> {
    pixels_with(shot, shot.options(size), spp)
}

pub fn mean(pixels: &[[f32; 3]]) -> f64 {
    pixels.as_flattened().iter().map(|&value| f64::from(value)).sum::<f64>()
        / (3 * pixels.len()) as f64
}

#[track_caller]
pub fn brightness(text: &str) -> f64 {
    mean(&pixels(&shot(text), [16, 16], 256))
}

/// The tolerance is a share of `expected`.
#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found / expected - 1.0).abs() <= tolerance, "{found}, and {expected} was expected");
}

//! How many photons to trace, from which lights and at what.

use super::emit::PhotonEmitter;
use super::partition::{ANCHORED, GLINTED};
use super::targets::{self, Cloud, around_both, merged, rings, sharing};
use crate::math::Bounds;
use crate::sampling::{Aim, Target};
use crate::world::{LightEstimate, World, WorldObject};
use std::f64::consts::PI;
use ultraviolet::DVec3;

/// A light of a smaller solid angle is one that camera paths hardly ever hit.
const TINY_LIGHT: f64 = 0.01;
/// Camera paths find a light of a larger solid angle about as well as photons do.
const BROAD_LIGHT: f64 = 1.5;

/// What the camera looks at.
#[derive(Clone, Copy)]
pub struct View {
    pub centre: DVec3,
    /// The width of a pixel there.
    pub pixel: f64,
    pub pixels: f64,
}

pub struct Plan {
    /// For each light, the history bits of the camera paths that leave it to photons.
    pub by_photons: Vec<u32>,
    pub caustics: Option<CausticPlan>,
    pub clouds: Option<CloudPlan>,
}

pub struct CausticPlan {
    pub emitter: PhotonEmitter,
    /// The area over which the most closely aimed photons spread, were all aimed there.
    pub area: f64,
}

pub struct CloudPlan {
    pub emitter: PhotonEmitter,
    /// Where photons head after a diffuse bounce.
    pub rebound: Aim,
    pub clouds: Vec<Cloud>,
    /// The area that the clouds show.
    pub area: f64,
}

pub fn has_tiny_light(world: &World) -> bool {
    world.lights.estimates.iter().any(|light| light.solid_angle < TINY_LIGHT)
}

impl CausticPlan {
    /// The radius within which so many of `count` photons fall, where nothing focuses them.
    pub fn radius_holding(&self, photons: f64, count: u32) -> f64 {
        (photons * self.area / (PI * f64::from(count))).sqrt()
    }
}

impl View {
    fn sphere(&self) -> Target {
        Target { centre: self.centre, radius: self.pixel * self.pixels.sqrt(), weight: 0.0 }
    }
}

impl Plan {
    /// With no view, the photons suit any camera.
    pub fn new(world: &World, view: Option<View>) -> Self {
        let lenses = targets::lenses(world);
        let widest = lenses.iter().map(|lens| lens.radius).fold(0.0, f64::max);
        // Of a lens far larger than the view, most photons would fall out of sight.
        let excess = view.map_or(1.0, |view| (widest / view.sphere().radius).powi(2).max(1.0));
        let makes_caustics = |light: &LightEstimate| {
            let helps = light.solid_angle < TINY_LIGHT || light.solid_angle * excess < BROAD_LIGHT;
            helps && !lenses.is_empty() && !targets::receivers(world).is_empty()
        };
        let clouds = CloudPlan::new(world, &lenses);
        // One table sums the glints of all its lights, and those of tiny ones cannot do without it.
        let glinting = if has_tiny_light(world) { TINY_LIGHT } else { BROAD_LIGHT };
        let history = |light: &LightEstimate| {
            let glints = clouds.is_some() && light.solid_angle < glinting;
            (u32::from(makes_caustics(light)) * ANCHORED) | (u32::from(glints) * GLINTED)
        };
        let by_photons: Vec<u32> = world.lights.estimates.iter().map(history).collect();
        let caustics = by_photons.iter().any(|history| history & ANCHORED != 0).then(|| {
            let mut aim: Vec<Target> = sharing(&lenses, 1.0).collect();
            if let Some(view) = view.filter(|_| excess > 4.0) {
                aim.push(Target { weight: 4.0, ..view.sphere() });
                aim.extend(rings(view.sphere(), widest / 4.0, 4.0));
            }
            let total: f64 = aim.iter().map(|target| target.weight).sum();
            let area = aim
                .iter()
                .map(|t| PI * t.radius * t.radius * total / t.weight)
                .fold(f64::MAX, f64::min);
            let shines = |light: usize| by_photons[light] & ANCHORED != 0;
            CausticPlan { emitter: PhotonEmitter::new(world, &aim, shines), area }
        });
        Self { by_photons, caustics, clouds }
    }
}

impl CloudPlan {
    /// Light reaches a cloud straight, through the lenses around it, and off the rest of the scene.
    fn new(world: &World, lenses: &[Target]) -> Option<Self> {
        let clouds = targets::clouds(world);
        if world.lights.count() == 0 {
            return None;
        }
        let cores = merged(clouds.iter().map(|cloud| cloud.core).collect());
        let whole = cores
            .iter()
            .chain(lenses)
            .copied()
            .reduce(around_both)
            .filter(|_| !cores.is_empty())?;
        let near: Vec<Target> = sharing(&cores, 0.4).chain(sharing(lenses, 0.3)).collect();
        let all = world.objects.iter().map(|object| object.bounds).reduce(Bounds::join)?;
        let reach = (all.centre() - whole.centre).mag() + all.size().mag() / 2.0;
        let is_plain = |object: &WorldObject| object.is_dielectric || world.is_emitter(object);
        let outer = if world.objects.iter().all(is_plain) { 0.0 } else { reach };
        let far = rings(Target { radius: whole.radius / 2.0, ..whole }, outer, 0.3);
        let aim: Vec<Target> = near.iter().copied().chain(far).collect();
        Some(Self {
            emitter: PhotonEmitter::new(world, &aim, |_| true),
            rebound: Aim::new(&near),
            area: cores.iter().map(|core| PI * core.radius * core.radius).sum(),
            clouds,
        })
    }
}

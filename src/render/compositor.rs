//! What the camera sees first: hidden objects, depth, masks, shadow catchers and the background.
//!
//! A path *sees through* for as long as it has only been transmitted, by anything but bubbles. Such
//! a path ends on the background, or on a catcher, where any other finds the sky or an ordinary
//! surface.

use super::camera::ThinLens;
use super::transport::{CameraPath, CameraState, CameraTransport};
use crate::film::{Channel, SampleBuffer};
use crate::math::{Rgb, Vector};
use crate::simd::{Float, Int, Lanes, Mask, inlined, kernel};
use crate::wavefront::{Interaction, Wave};
use crate::world::{Backdrop, EmitterKind, Role, World};
use std::ops::Range;

pub struct Compositor<'a> {
    world: &'a World,
    lens: &'a ThinLens,
    keeps_depth: bool,
    /// Each mask of the film, and the objects that it covers.
    masks: Vec<(Channel, Range<usize>)>,
}

impl<'a> Compositor<'a> {
    /// For a film with these AOVs. `None` if there would be nothing to do.
    pub fn new(world: &'a World, lens: &'a ThinLens, aovs: Vec<Channel>) -> Option<Self> {
        let keeps_depth = aovs.contains(&Channel::Depth);
        let mask = |channel: Channel| {
            let Channel::Mask(name) = &channel else { return None };
            world.masked(name).map(|objects| (channel, objects))
        };
        let masks: Vec<_> = aovs.into_iter().filter_map(mask).collect();
        let is_needed = keeps_depth || !masks.is_empty() || world.compositing.is_used();
        is_needed.then_some(Self { world, lens, keeps_depth, masks })
    }

    /// Comes between resolving media and shading.
    pub fn observe<L: Lanes>(
        &self,
        wave: &mut Wave<L, CameraState<L>>,
        transport: &mut CameraTransport<L>,
    ) {
        if self.world.compositing.has_hidden {
            self.pass_hidden(wave);
        }
        if self.keeps_depth || !self.masks.is_empty() || self.world.compositing.has_catchers {
            self.note_surfaces(wave, &mut transport.samples);
        }
        if self.world.compositing.hides_sky() {
            self.show_background(wave, transport);
        }
    }

    /// Inside a hidden dielectric, a camera ray is as if the camera were immersed in it.
    fn pass_hidden<L: Lanes>(&self, wave: &mut Wave<L, CameraState<L>>) {
        let world = self.world;
        wave.pass_unseen(
            inlined!(|path: &CameraPath<L>, object: Int<L>| {
                path.bounces.eq(0) & world.compositing.has_role(object, Role::Hidden)
            }),
            inlined!(|passed: &Interaction<L, CameraState<L>>, onward: &mut CameraPath<L>| {
                let delivery = &mut onward.payload.delivery;
                delivery.scale = delivery.scale * passed.eta(world).squared();
                // What the hidden medium has absorbed is given back.
                let is_inside =
                    passed.path.media.winner.gt(0) & world.surface(passed.at.object).medium.gt(0);
                onward.throughput = is_inside.select(1.0.into(), onward.throughput);
            }),
        );
    }

    fn note_surfaces<L: Lanes>(&self, wave: &Wave<L, CameraState<L>>, samples: &mut SampleBuffer) {
        kernel!(L, {
            for list in &wave.shaded {
                for at in list.groups::<L>() {
                    let (live, Interaction { path, at, .. }) = wave.interactions.get(list, at);
                    self.note_surface(live, &path, (at.point, at.object), samples);
                }
            }
            for at in wave.bubbles.groups::<L>() {
                let (live, hit) = wave.hits.get(&wave.bubbles, at);
                let object = self.world.primitives.tag(hit.crossing.primitive()).object();
                self.note_surface(
                    live,
                    &hit.path,
                    (hit.path.ray.at(hit.distance), object),
                    samples,
                );
            }
        })
    }

    fn note_surface<L: Lanes>(
        &self,
        live: Mask<L>,
        path: &CameraPath<L>,
        (point, object): (Vector<L>, Int<L>),
        samples: &mut SampleBuffer,
    ) {
        kernel!(L, {
            let (world, delivery) = (self.world, path.payload.delivery);
            let (first, one) = (live & path.bounces.eq(0), Float::<L>::splat(1.0).to_array());
            if first.any() {
                let depth = self.lens.distance_to(point).to_array();
                samples.set(&Channel::Depth, first, delivery.slot, [depth, one]);
                for (channel, objects) in &self.masks {
                    let covered = !object.lt(objects.start as u32) & object.lt(objects.end as u32);
                    samples.set(channel, first & covered, delivery.slot, [one]);
                }
            }
            if !world.compositing.has_catchers {
                return;
            }
            let caught = live
                & path.payload.sees_through()
                & world.compositing.has_role(object, Role::Catcher);
            if caught.any() {
                let coverage = delivery.transmittance(world, path).smallest();
                let zero = Float::<L>::splat(0.0).to_array();
                samples.set(
                    &Channel::Caught,
                    caught,
                    delivery.slot,
                    [zero, zero, zero, coverage.to_array()],
                );
                let behind = match world.compositing.backdrop {
                    Backdrop::Sky => self.sky(path.ray.direction),
                    _ => self.background(path),
                };
                samples.set(
                    &Channel::Behind,
                    caught,
                    delivery.slot,
                    (behind * coverage).to_arrays(),
                );
            }
        })
    }

    /// [`CameraTransport::add_emission`] leaves the sky out of these paths.
    fn show_background<L: Lanes>(
        &self,
        wave: &Wave<L, CameraState<L>>,
        transport: &mut CameraTransport<L>,
    ) {
        kernel!(L, {
            for at in wave.escaped.groups::<L>() {
                let (live, hit) = wave.hits.get(&wave.escaped, at);
                let (path, live) = (hit.path, live & hit.path.payload.sees_through());
                if !live.any() {
                    continue;
                }
                let (delivery, share) =
                    (path.payload.delivery, transport.share_of_sky(&path, live));
                let weight = delivery.transmittance(self.world, &path) * share;
                let mut light =
                    self.world.media.tint(weight, path.wavelength) * self.background(&path);
                if let Backdrop::Transparent = self.world.compositing.backdrop {
                    // One alpha cannot tint what lies behind, so the sky lends tinted glass its
                    // colour.
                    let clear = weight.smallest();
                    transport.samples.set(
                        &Channel::Alpha,
                        live,
                        delivery.slot,
                        [(1.0 - clear).to_array()],
                    );
                    light = (weight - clear) * self.sky(path.ray.direction);
                }
                transport.samples.add(live, delivery.slot, light);
                transport.samples.guide(
                    live & path.payload.lacks_guides(),
                    delivery.slot,
                    light,
                    0.0.into(),
                );
            }
        })
    }

    #[inline(always)]
    fn background<L: Lanes>(&self, path: &CameraPath<L>) -> Rgb<L> {
        self.world.compositing.backdrop.toward(
            path.ray.direction,
            inlined!(|size| self.lens.place_on_backplate(&path.ray, size)),
        )
    }

    /// The environment's radiance, without any sun.
    #[inline(always)]
    fn sky<L: Lanes>(&self, direction: Vector<L>) -> Rgb<L> {
        match self.world.lights.number_of(EmitterKind::Environment) {
            Some(number) => self.world.distant_light(number, direction).0,
            None => 0.0.into(),
        }
    }
}

//! Nested dielectrics (Schmidt and Budge 2002): resolving the media at a surface. A false hit goes
//! straight on, and a true one is shaded.
//!
//! Surfaces within rounding error of each other, such as water flush with its glass, are one
//! interface. A path that may be at one looks ahead along its unchanged ray until there is a gap,
//! and then crosses all that it found at once.

use super::null::null_scattering;
use super::spawn::{SpawnPoints, spawn_points};
use super::{Cast, Interaction, Path, PathHit, PathObserver, RaySegment, Resolution, Wave};
use crate::accel::{Crossing, Query};
use crate::simd::{Float, Int, Lanes, Mask, Record, kernel, record};
use crate::world::{Shading, Surface, SurfacePoint, World};

/// The precedence of a surface that the path goes straight through: any other comes first.
const NULL_SURFACE: u32 = i32::MAX as u32;

record! {
    /// The flush surfaces that a path has found so far.
    pub struct Interface<L, P> {
        /// At the surface that takes precedence.
        interaction: Interaction<L, P>,
        precedence: Int<L>,
        last_distance: Float<L>,
        last_crossing: Crossing<L>,
        /// How far along the ray rounding may have moved a surface.
        window: Float<L>,
        /// Counts of spheres that ran below 0, less those that ran past 15.
        imbalance: Int<L>,
        /// The count of a mesh went from 15 to 0. That may be one solid too many.
        may_overflow: Mask<L>,
    }
}

impl<L: Lanes, P: Record<L>> Interface<L, P> {
    /// The interface of one hit, and the lanes in which more surfaces may follow.
    #[inline(always)]
    fn open(
        world: &World,
        hit: PathHit<L, P>,
        live: Mask<L>,
        always_pass: bool,
    ) -> (Self, Mask<L>) {
        let PathHit { path, distance, crossing } = hit;
        let SpawnPoints { at, beyond, window, crowded } =
            spawn_points(world, &path.ray, (distance, crossing), live);
        let from_front = crossing.entering();
        let mut interface = Self {
            interaction: Interaction { path, at, from_front, beyond, media_beyond: path.media },
            precedence: 0.into(),
            last_distance: distance,
            last_crossing: crossing,
            window,
            imbalance: 0.into(),
            may_overflow: Mask::splat(false),
        };
        let is_clear;
        (interface.precedence, is_clear) =
            interface.count(world, &at, (distance, crossing), always_pass);
        (interface, crowded & is_clear)
    }

    /// The interface with one more surface, and the lanes in which it is not opaque.
    #[inline(always)]
    fn widened(
        mut self,
        world: &World,
        (distance, crossing): (Float<L>, Crossing<L>),
        live: Mask<L>,
        always_pass: bool,
    ) -> (Self, Mask<L>) {
        let ray = self.interaction.path.ray;
        let SpawnPoints { at, window, .. } = spawn_points(world, &ray, (distance, crossing), live);
        let (precedence, is_clear) = self.count(world, &at, (distance, crossing), always_pass);
        self.window = self.window.max(window);

        let interaction = &mut self.interaction;
        let precedes = precedence.lt(self.precedence);
        self.precedence = precedes.select(precedence, self.precedence);
        let at = SurfacePoint { point: interaction.at.point, ..at };
        interaction.at = precedes.select(at, interaction.at);
        interaction.from_front = precedes.select(crossing.entering(), interaction.from_front);
        interaction.beyond = ray.at(distance + self.window);
        (self, is_clear)
    }

    /// Takes one more crossing into the media beyond. Returns the precedence of its surface, and
    /// the lanes where that is not opaque.
    #[inline(always)]
    fn count(
        &mut self,
        world: &World,
        at: &SurfacePoint<L>,
        (distance, crossing): (Float<L>, Crossing<L>),
        always_pass: bool,
    ) -> (Int<L>, Mask<L>) {
        (self.last_distance, self.last_crossing) = (distance, crossing);
        let (Surface { medium, precedence, .. }, entering) =
            (world.surface(at.object), crossing.entering());
        let is_dielectric = medium.gt(0);
        if is_dielectric.any() {
            let media = &mut self.interaction.media_beyond;
            let (crossed, wrapped) = media.cross(&world.media, medium, entering);
            *media = is_dielectric.select(crossed, *media);
            if (is_dielectric & wrapped).any() {
                // A mesh that crosses itself has lobes of winding number -1, which hold its medium
                // too.
                let (wrapped, on_mesh) =
                    (is_dielectric & wrapped, world.primitives.is_triangle(at.primitive));
                let tipped = entering.select(self.imbalance - 1, self.imbalance + 1);
                self.imbalance = (wrapped & !on_mesh).select(tipped, self.imbalance);
                let overflows = wrapped & on_mesh & entering & Mask::splat(world.has_many_solids);
                self.may_overflow = self.may_overflow | overflows;
            }
        }
        if !world.has_null_surfaces {
            return (precedence, is_dielectric);
        }
        // Copies, so that the usual case can keep the originals in registers.
        let path = &mut self.interaction.path;
        let (is_null, factor) =
            null_scattering(world, &path.carrying(()), (&{ *at }, crossing), always_pass);
        path.throughput = is_null.select(path.throughput * factor, path.throughput);
        (is_null.select(NULL_SURFACE.into(), precedence), is_dielectric | is_null)
    }

    /// The stretch of the ray in which another surface would join.
    #[inline(always)]
    fn ahead(&self) -> RaySegment<L> {
        let ray = self.interaction.path.ray;
        let far = self.window.mul_add(2.0, self.last_distance).min(ray.far);
        RaySegment { near: self.last_distance, after: self.last_crossing, far, ..ray }
    }
}

impl<L: Lanes, P: Record<L>> Wave<'_, L, P> {
    pub(super) fn cross_interfaces<O: PathObserver<L, P>>(&mut self, cast: Cast, observer: &mut O) {
        let always_pass = cast == Cast::Shadow || O::SEES_EVERY_SURFACE;
        kernel!(L, {
            for at in self.surfaces.groups::<L>() {
                let (live, hit) = self.hits.get(&self.surfaces, at);
                observer.crossed(live, hit.distance, hit.crossing);
                let (interface, open) = Interface::open(self.world, hit, live, always_pass);
                self.resolve(interface, [live, open], cast, observer);
            }
        });
        self.surfaces.clear();
        while !self.interfaces[1].is_empty() {
            self.interfaces.swap(0, 1);
            self.look_ahead(cast, always_pass, observer);
            self.interfaces[0].clear();
        }
    }

    fn look_ahead(
        &mut self,
        cast: Cast,
        always_pass: bool,
        observer: &mut impl PathObserver<L, P>,
    ) {
        kernel!(L, {
            for at in self.interfaces[0].groups() {
                self.batch.set(at, self.interfaces[0].get(at).1.ahead());
            }
        });
        self.counters.rays += self.batch.cast(self.interfaces[0].len(), Query::Closest);
        kernel!(L, {
            for at in self.interfaces[0].groups() {
                let (live, mut interface) = self.interfaces[0].get(at);
                let (found, distance, crossing) = self.batch.hits(at);
                let mut open = live & found;
                if open.any() {
                    observer.crossed(open, distance, crossing);
                    let (wider, is_clear) =
                        interface.widened(self.world, (distance, crossing), open, always_pass);
                    (interface, open) = (open.select(wider, interface), open & is_clear);
                }
                self.resolve(interface, [live, open], cast, observer);
            }
        });
    }

    /// Sends each path on: to look further if its interface is `open`, through a false hit, or to
    /// be shaded.
    #[inline(always)]
    fn resolve(
        &mut self,
        interface: Interface<L, P>,
        [live, open]: [Mask<L>; 2],
        cast: Cast,
        observer: &mut impl PathObserver<L, P>,
    ) {
        self.interfaces[1].push(live & open, interface);
        let (world, closed, mut interaction) = (self.world, live & !open, interface.interaction);
        let (path, surface) = (interaction.path, world.surface(interaction.at.object));

        let is_null = interface.precedence.eq(NULL_SURFACE);
        let (mut passes, mut is_true_hit) = (closed & (surface.medium.gt(0) | is_null), closed);
        let medium_error = passes & !interface.imbalance.eq(0);
        if passes.any() {
            self.counters.medium_errors +=
                (medium_error | (passes & interface.may_overflow)).count() as u64;
            interaction.media_beyond = medium_error.select(path.media, interaction.media_beyond);

            // A true hit between equal indices does nothing either, unless it is frosted.
            let (here, beyond) = (path.media.winner, interaction.media_beyond.winner);
            is_true_hit = (!here.eq(beyond) | surface.always_true) & !medium_error;
            let mut unbent = world.media.get(here).ior.eq(world.media.get(beyond).ior);
            if world.media.disperses() {
                unbent = unbent & !world.media.disperse(here, beyond);
                interaction.path.disperse(world, surface.medium.gt(0).select(beyond, here));
            }
            passes = passes & unbent & !(is_true_hit & surface.frosted);
            self.counters.false_hits += (passes & !is_true_hit).count() as u64;
            let ray = RaySegment { far: path.ray.far, ..interface.ahead() };
            self.paths.push(passes, Path { ray, media: interaction.media_beyond, ..path });
        }
        let interaction = &interaction;
        observer.resolved(Resolution { interaction, closed, is_true_hit, passes, medium_error });
        if cast == Cast::Path {
            let indices = self.interactions.put(*interaction);
            for (shading, list) in Shading::ALL.iter().zip(&mut self.shaded) {
                list.push(closed & !passes & surface.shading.eq(*shading as u32), indices);
            }
        }
    }
}

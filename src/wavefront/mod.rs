//! The stages that camera paths and photons share, a file each.
//!
//! A [`Wave`] is one thread's paths, held in queues that are structures of arrays. Each stage
//! empties one queue with full lanes and sorts what it makes into others. Nothing here allocates,
//! locks, or lets one path affect another, so a path has the same bits in any lane of any wave.

mod bubbles;
mod counters;
mod cross;
mod glow;
mod intersect;
mod launch;
mod path;
mod scatter;
mod shadow;
mod sort;
mod steer;
mod touch;

pub use counters::{Counters, Stage};
pub use intersect::{Cast, Entry};
pub use path::{Arrival, History, Landing, Leg, Meeting, Path, is_caustic};
pub use scatter::FOCUSING_ALPHA;
pub use touch::touch;

use crate::accel::{Backend, Caster};
use crate::film::SampleBuffer;
use crate::sampling::Aim;
use crate::simd::{IndexList, Kernel, Lanes, Machine, Pool, Queue};
use crate::world::{Shading, World};
use cross::Cluster;
use intersect::Tracer;
use std::time::Instant;

/// The most paths in a wave. More would leave L2, and fewer would leave the stream's slots idle.
pub const WAVE_PATHS: usize = 1024;

/// What holds for every path of a render.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub world: &'a World,
    pub machine: Machine,
    pub backend: Backend,
    pub max_bounces: u32,
}

impl Rules<'_> {
    /// Runs a kernel on the backend's lanes.
    pub fn run<K: Kernel>(&self, kernel: K) -> K::Output {
        match self.backend {
            Backend::Scalar => self.machine.run_scalar(kernel),
            _ => self.machine.run_wide(kernel),
        }
    }
}

/// Which way the paths run.
#[derive(Clone, Copy)]
pub enum Flow<'a> {
    /// `by_photons` has, for each light, the [`History`] of the paths that must ignore it because
    /// photons bring its light their way. It is empty if there are no photons. A path that has
    /// read a cloud's glints still takes the share `own_glints` of them itself.
    FromCamera { by_photons: &'a [u32], own_glints: f32 },
    /// `rebound` steers photons as they leave a diffuse lobe.
    FromLights { rebound: Option<&'a Aim> },
}

pub struct Wave<'a, L: Lanes> {
    pub world: &'a World,
    flow: Flow<'a>,
    max_bounces: u32,
    tracer: Tracer<'a>,
    pub counters: Counters,
    /// Whether to time the stages.
    pub timed: bool,
    pub samples: SampleBuffer,

    /// New paths that do not yet know their media.
    starting: Queue<L, Path<L>>,
    /// Paths that wait for their next ray.
    pub paths: Queue<L, Path<L>>,
    /// Those paths with the hits of their rays, and which of them met nothing, enter a lone sphere,
    /// and are at any other surface.
    pub arrivals: Pool<L, Arrival<L>>,
    escaped: IndexList,
    pub bubbles: IndexList,
    surfaces: IndexList,
    /// Paths that look ahead for flush surfaces, in this round and the next.
    clusters: [Queue<L, Cluster<L>>; 2],
    /// True hits, and which of them have each [`Shading`].
    pub meetings: Pool<L, Meeting<L>>,
    pub shaded: [IndexList; Shading::ALL.len()],
    shadows: Queue<L, Path<L>>,
    /// Where paths have met a diffuse lobe, for photons to light.
    pub landings: Queue<L, Landing<L>>,
}

impl<'a, L: Lanes> Wave<'a, L> {
    pub fn new(rules: Rules<'a>, flow: Flow<'a>) -> Self {
        let Rules { world, machine, backend, max_bounces } = rules;
        Self {
            world,
            flow,
            max_bounces,
            tracer: Tracer::new(Caster::on(&world.bvh, backend, machine)),
            counters: Counters::default(),
            timed: false,
            samples: SampleBuffer::default(),
            starting: Queue::default(),
            paths: Queue::default(),
            arrivals: Pool::default(),
            escaped: IndexList::default(),
            bubbles: IndexList::default(),
            surfaces: IndexList::default(),
            clusters: Default::default(),
            meetings: Pool::default(),
            shaded: Default::default(),
            shadows: Queue::default(),
            landings: Queue::default(),
        }
    }

    /// How many more paths may start.
    pub fn room(&self) -> usize {
        WAVE_PATHS - self.paths.len() - self.starting.len()
    }

    /// Takes each path along its ray. It goes on waiting after a false hit, and otherwise ends up
    /// escaped, at a bubble or at a meeting.
    pub fn advance(&mut self) {
        self.meetings.clear();
        self.stage(Stage::Intersect, |wave| wave.intersect(Cast::Path));
        self.stage(Stage::Media, |wave| {
            wave.sort(Cast::Path);
            wave.cross(Cast::Path);
        });
    }

    /// Runs `work`, and charges its time to a stage.
    pub fn stage(&mut self, stage: Stage, work: impl FnOnce(&mut Self)) {
        let start = self.timed.then(Instant::now);
        work(self);
        self.counters.stage_seconds[stage as usize] +=
            start.map_or(0.0, |start| start.elapsed().as_secs_f64());
    }
}

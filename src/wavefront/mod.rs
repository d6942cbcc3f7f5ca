//! Wavefront path tracing (Laine, Karras and Aila 2013): the stages that camera paths and photons
//! share, a file each.
//!
//! A [`Wave`] is one thread's paths, held in queues that are structures of arrays. Each stage
//! empties one queue with full lanes and sorts what it makes into others. Nothing here allocates,
//! locks, or lets one path affect another, so a path has the same bits in any lane of any wave.
//!
//! The stages are generic over a payload that rides along with each path, and over a [`Transport`]
//! that says what the payload means.

mod bubbles;
mod classify;
mod counters;
mod flight;
mod interface;
mod intersect;
mod launch;
mod null;
mod observer;
mod path;
mod random_walk;
mod scatter;
mod shadow;
mod spawn;
mod transport;
mod unseen;

pub use counters::{Counters, Stage};
pub use intersect::{Cast, JournalEntry};
pub use observer::{PathObserver, Resolution};
pub use path::{Interaction, Path, PathHit, ROULETTE_BELOW, RaySegment};
pub use random_walk::{Collision, VolumeTransport};
pub use shadow::{Delivery, ShadowWave};
pub use transport::{Transport, Vertex};

use crate::accel::{Backend, Caster};
use crate::simd::{IndexList, Kernel, Lanes, Machine, Pool, Queue, Record};
use crate::world::{Shading, World};
use interface::Interface;
use intersect::RayBatch;
use random_walk::RandomWalks;

/// The most paths in a wave. More would crowd the tree out of L2, and fewer would leave the
/// stream's slots idle.
pub const WAVE_PATHS: usize = 2048;

/// What holds for every path of a render.
#[derive(Clone, Copy)]
pub struct TraceSettings<'a> {
    pub world: &'a World,
    pub machine: Machine,
    pub backend: Backend,
    pub max_bounces: u32,
}

impl TraceSettings<'_> {
    /// Runs a kernel on the backend's lanes.
    pub fn run<K: Kernel>(&self, kernel: K) -> K::Output {
        match self.backend {
            Backend::Scalar => self.machine.run_scalar(kernel),
            _ => self.machine.run_wide(kernel),
        }
    }
}

/// The queues of one thread's paths, each of which carries a payload `P`.
pub struct Wave<'a, L: Lanes, P> {
    pub world: &'a World,
    max_bounces: u32,
    /// Only paths from the camera collide in cloudy media. Any other ray is dimmed by them.
    is_from_camera: bool,
    batch: RayBatch<'a>,
    pub counters: Counters,
    /// New paths that do not yet know their media.
    starting: Queue<L, Path<L, P>>,
    /// Paths that wait for their next ray.
    pub paths: Queue<L, Path<L, P>>,
    /// Those paths with the hits of their rays, and which of them met nothing, enter a lone sphere,
    /// and are at any other surface.
    pub hits: Pool<L, PathHit<L, P>>,
    pub escaped: IndexList,
    pub bubbles: IndexList,
    surfaces: IndexList,
    /// Paths that look ahead for flush surfaces, in this round and the next.
    interfaces: [Queue<L, Interface<L, P>>; 2],
    /// True hits, and which of them have each [`Shading`].
    pub interactions: Pool<L, Interaction<L, P>>,
    pub shaded: [IndexList; Shading::ALL.len()],
    /// Paths that have collided in a cloudy medium.
    walks: RandomWalks<L, P>,
}

impl<'a, L: Lanes, P: Record<L>> Wave<'a, L, P> {
    pub fn new(TraceSettings { world, machine, backend, max_bounces }: TraceSettings<'a>) -> Self {
        Self {
            world,
            max_bounces,
            is_from_camera: false,
            batch: RayBatch::new(Caster::on(&world.bvh, backend, machine)),
            counters: Counters::default(),
            starting: Queue::default(),
            paths: Queue::default(),
            hits: Pool::default(),
            escaped: IndexList::default(),
            bubbles: IndexList::default(),
            surfaces: IndexList::default(),
            interfaces: Default::default(),
            interactions: Pool::default(),
            shaded: Default::default(),
            walks: RandomWalks::default(),
        }
    }

    pub fn from_camera(settings: TraceSettings<'a>) -> Self {
        Self { is_from_camera: true, ..Self::new(settings) }
    }

    /// How many more paths may start.
    pub fn room(&self) -> usize {
        WAVE_PATHS - self.paths.len() - self.starting.len()
    }

    /// Takes each path to the hit that [`Self::intersect`] found. After a false hit it waits for
    /// its next ray. Otherwise it is listed as escaped, collided, at a bubble, or at a surface to
    /// shade.
    pub fn resolve_media(&mut self, observer: &mut impl PathObserver<L, P>) {
        self.interactions.clear();
        self.classify(Cast::Path, observer);
        self.cross_interfaces(Cast::Path, observer);
    }
}

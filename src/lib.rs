//! A SIMD ray tracer for overlapping dielectrics and bubble clouds.
//!
//! Everything runs on the current [rayon](https://docs.rs/rayon) pool, with the best instruction
//! set that the processor has.
//!
//! # Casting rays
//!
//! ```
//! use frazil::{Backend, Bvh, Caster, Hit, Isa, Query, Ray, Sphere};
//!
//! let floor = [[-9.0, 0.0, 9.0], [9.0, 0.0, 9.0], [0.0, 0.0, -9.0]];
//! let ball = Sphere { centre: [0.0, 2.0, 0.0], radius: 1.0 };
//! let bvh = Bvh::build(&[floor], &[ball])?;
//!
//! let down = |x| Ray::new([x, 5.0, 0.0], [0.0, -1.0, 0.0]);
//! assert_eq!(bvh.closest(down(0.0)).distance, 2.0);
//!
//! // Slices are several times as fast. Triangles are numbered first, and spheres after them.
//! let (rays, mut hits) = ([down(0.0), down(2.0), down(20.0)], [Hit::MISS; 3]);
//! Caster::new(&bvh, Backend::Auto, Isa::Auto)?.cast(&rays, &mut hits, Query::Closest);
//! assert_eq!(hits.map(Hit::primitive), [Some(1), Some(0), None]);
//! # Ok::<(), frazil::Error>(())
//! ```
//!
//! # Rendering
//!
//! ```
//! use frazil::{Film, Look, Options, Progress, Renderer, Scene, Window, World};
//! use std::sync::atomic::{AtomicBool, Ordering};
//!
//! /// Another thread may set it to stop the render.
//! struct Stop(AtomicBool);
//!
//! impl Progress for Stop {
//!     fn report(&self, task: &str, done: u64, total: u64) {
//!         eprintln!("{task}: {done} of {total}");
//!     }
//!     fn cancelled(&self) -> bool {
//!         self.0.load(Ordering::Relaxed)
//!     }
//! }
//!
//! let text = r#"
//!     environment.radiance = 1
//!     objects = [{ shape = "box", size = 2, material = "ice", bubbles.count = 500 }]
//! "#;
//! let stop = Stop(AtomicBool::new(false));
//! let scene = Scene::from_toml(text, ".".as_ref(), &stop)?;
//! let options = Options { size: [40, 30], ..scene.settings().into() };
//! let world = World::build(scene, &stop)?;
//!
//! let mut film = Film::new(options.size, Window::whole(options.size), 0)?;
//! Renderer::new(&world, options)?.add_samples(&mut film, 4, &stop)?;
//! let mut png = Vec::new();
//! frazil::write_png(&film.picture(), Look::default(), &mut png)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Session`] does the same in passes, with a time limit, resuming and saving: see the
//! [`guide`]. [`scene::SceneBuilder`] builds a scene from memory, [`bubbles::fill`] fills a solid
//! with bubbles, and [`obj::read`] reads a mesh.

#![warn(missing_docs)]
// The lower layers hold items that only the layers behind a feature use.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// A module imports only from those above it. The blank lines keep rustfmt from sorting them.

mod error;

mod progress;

#[cfg(feature = "render")]
mod memory;

mod simd;

mod math;

#[cfg(feature = "render")]
mod sampling;

mod geometry;

mod accel;

#[cfg(feature = "render")]
mod optics;

#[cfg(feature = "render")]
mod film;

#[cfg(feature = "render")]
#[path = "../tools/mod.rs"]
mod tools;

#[cfg(feature = "render")]
pub mod scene;

#[cfg(feature = "render")]
mod world;

#[cfg(feature = "render")]
mod wavefront;

#[cfg(feature = "render")]
mod photons;

#[cfg(feature = "render")]
mod render;

#[cfg(feature = "render")]
mod output;

#[cfg(feature = "render")]
mod parts;

#[cfg(feature = "render")]
mod session;

#[cfg(feature = "render")]
pub mod explain;

#[cfg(feature = "cli")]
mod compare;

#[cfg(feature = "cli")]
mod bench;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use accel::{
    Backend, Bvh, Caster, ClosestPoint, Hit, PrimitiveSet, Query, Ray, RayPacket, Splits,
    SurfaceHit, Triangle, Work,
};
pub use error::{Error, Result};
#[cfg(feature = "render")]
pub use film::{Channel, Film, Look, ToneMap, Window};
pub use geometry::{MAX_COORDINATE, Sphere, SphereList};
pub use math::Bounds;
#[cfg(feature = "render")]
pub use memory::check_room;
#[cfg(feature = "render")]
pub use optics::Picture;
#[cfg(feature = "render")]
pub use output::{Denoised, Denoiser, Exr, Fingerprint, Identity, Part, write_png};
#[cfg(feature = "render")]
pub use parts::Merge;
pub use progress::Progress;
#[cfg(feature = "render")]
pub use render::{Counters, Options, PhotonMap, Photons, Renderer, SharedPilot, why_black};
#[cfg(feature = "render")]
pub use scene::{Camera, Projection, Scene, Settings};
#[cfg(feature = "render")]
pub use session::{Limit, Observer, Outputs, Sampling, Sequence, Session, Status};
pub use simd::Isa;
#[cfg(feature = "render")]
pub use tools::{bubbles, obj};
pub use ultraviolet;
#[cfg(feature = "render")]
pub use world::{MediumSummary, Summary, World};

#[doc = include_str!("../docs/casting.md")]
pub mod casting {}

#[cfg(feature = "render")]
#[doc = include_str!("../docs/library.md")]
pub mod guide {}

/// Triangle meshes: the built-in shapes, and making a solid of any mesh.
#[cfg(feature = "render")]
pub mod mesh {
    pub use crate::geometry::shapes::{Waves, ball, cuboid, cylinder, lathe, rectangle};
    pub use crate::geometry::{Corners, Mesh, Repairs, Solid, repair, repair_watched};
}

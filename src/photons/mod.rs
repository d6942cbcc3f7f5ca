//! Light that is traced forward from the emitters, for what camera paths find slowly or never.
//!
//! Caustic photons are merged with camera vertices (Jensen 1996; Georgiev et al. 2012; Hachisuka et
//! al. 2012). A second population fills a radiance cache over clouds of small spheres. Both are
//! weighed against path tracing by multiple importance sampling, and a pilot render learns where to
//! emit them and how many pay for themselves (Grittmann et al. 2018).
//!
//! `mis` says who counts which light. `transport` is the photons' side, and `estimator` the
//! camera's.

mod beams;
mod cache;
mod clusters;
mod emission;
mod estimator;
mod file;
pub mod learning;
mod mis;
mod schedule;
mod source;
mod strategy;
mod supply;
mod tracer;
mod transport;
mod tree;

pub use beams::MergeRadius;
pub use cache::{Cells, PixelFootprint};
pub use emission::{EmissionGuide, LightRay};
pub use estimator::{Cache, Caustics, Estimator, Lighting, MisState};
pub use file::PhotonMap;
pub use schedule::{FIRST_LEVEL, RADIUS, Schedule};
pub use source::{PhotonSource, TraceRequest};
pub use strategy::{CacheStrategy, PhotonPopulation, Strategy};
pub use supply::{DEPOSITS_A_BIN, PhotonSupply};
pub use tracer::PhotonSequence;

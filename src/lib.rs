//! A SIMD ray tracer for overlapping dielectrics and bubble clouds.
//!
//! A module imports only from those declared before it.

pub mod error;

pub mod progress;

pub mod simd;

pub mod math;

pub mod sampling;

pub mod geometry;

pub mod accel;

pub mod optics;

pub mod film;

#[path = "../tools/mod.rs"]
pub mod tools;

pub mod scene;

pub mod world;

pub mod wavefront;

pub mod photons;

pub mod render;

pub mod output;

pub mod parts;

pub mod verify;

pub mod bench;

pub mod cli;

//! The ray to explain, and the record of its path. Points and distances are in the user's frame.

use crate::scene::Camera;
use serde::Serialize;
use std::fmt;

/// Which ray to follow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aim {
    /// The camera's, through the middle of a pixel and of the lens.
    Pixel {
        /// The camera.
        camera: Camera,
        /// Its column and row, from the top left.
        pixel: [u32; 2],
        /// The width and height of the image.
        size: [u32; 2],
    },
    /// From one point through another.
    Line {
        /// Where the ray starts.
        from: [f64; 3],
        /// A point that it would pass if nothing bent it.
        toward: [f64; 3],
    },
}

/// The path of a ray that goes through every surface that it can.
#[derive(Clone, Debug, Serialize)]
pub struct Walk {
    /// Where it starts.
    pub from: [f64; 3],
    /// The unit direction in which it starts.
    pub direction: [f64; 3],
    /// The media in which it starts, winner first.
    pub media: Vec<Presence>,
    /// Each surface that it meets.
    pub steps: Vec<Step>,
    /// Why there are no more.
    pub ending: Ending,
}

/// One surface on the way.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    /// Along the whole path.
    pub distance: f64,
    /// Where it is met.
    pub point: [f64; 3],
    /// The name of its object.
    pub object: String,
    /// Whether it is met from the outside, or from the front.
    pub entering: bool,
    /// Whether the hit is true, and not a false hit that the priority rule passes over (Schmidt and
    /// Budge 2002).
    pub shaded: bool,
    /// Flush surfaces share this number, which counts from 1. At most one of them is shaded.
    pub interface: usize,
    /// What becomes of the ray.
    pub outcome: Outcome,
    /// The index of refraction in which the ray arrives.
    pub ior_before: f32,
    /// The index in which it goes on.
    pub ior_after: f32,
    /// The index on the far side, which is `ior_after` unless the ray is reflected.
    pub ior_beyond: f32,
    /// The share of the light that a polished dielectric would reflect here.
    pub reflectance: f32,
    /// The unit direction in which the ray goes on.
    pub direction: [f64; 3],
    /// The media around the ray once it is past the interface, winner first.
    pub media: Vec<Presence>,
    /// Whether the renderer counts a medium error here.
    pub medium_error: bool,
    #[serde(skip)]
    pub(super) object_index: usize,
}

/// A medium that a ray is in.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Presence {
    /// That of its material, or of its object if it has no priority.
    pub name: String,
    /// As the scene gives it; for bubbles, that of their host.
    pub priority: u32,
    /// How many of its solids the ray is in.
    pub solids: u32,
}

/// What a surface does to a ray.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// Nothing: the hit is false, or the indices are equal.
    Straight,
    /// It lets the ray through by Snell's law.
    Refracted,
    /// It lets nothing through at this angle.
    TotallyReflected,
    /// It is opaque.
    Stopped,
}

/// How a walk ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// The ray leaves the scene.
    Escaped,
    /// The last surface is opaque.
    Stopped,
    /// The ray goes on, but the limit on steps is reached.
    StepLimit,
}

impl fmt::Display for Presence {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} ({})", self.name, self.priority)?;
        if self.solids > 1 { write!(out, " x{}", self.solids) } else { Ok(()) }
    }
}

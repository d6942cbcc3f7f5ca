//! Random numbers that depend on (seed, pixel, sample, bounce) alone, and what is made of them.

mod aim;
#[cfg(test)]
pub mod chi_square;
mod discrete;
mod mis;
mod sobol;
#[cfg(test)]
mod tests;
pub mod warp;

pub use aim::{Aim, AimedAt, AimedRay, Target};
pub use discrete::{DistributionId, Distributions};
pub use mis::power_heuristic;
pub use sobol::{Dimension, MAX_BOUNCES, Sampler, WhiteNoise, hash};

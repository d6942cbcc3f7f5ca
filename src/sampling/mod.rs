//! Random numbers that depend on (seed, pixel, sample, bounce) alone, and what is made of them.

mod aim;
mod choice;
#[cfg(test)]
pub mod fit;
mod sobol;
#[cfg(test)]
mod tests;
pub mod warp;

pub use aim::{Aim, Target};
pub use choice::{Choices, Menu};
pub use sobol::{Draw, Sampler, hash};

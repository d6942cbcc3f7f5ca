//! The built-in shapes, centred on the origin. The solid ones are closed and face outward.

mod cuboid;
mod flat;
mod lathe;
mod patches;
mod profile;
#[cfg(test)]
mod tests;
mod waves;

pub use cuboid::cuboid;
pub use flat::{plane, rectangle};
pub(crate) use lathe::turned;
pub use lathe::{ball, cylinder, lathe};
pub use waves::Waves;

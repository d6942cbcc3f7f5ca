//! A radiance cache over clouds of small spheres: bubbles, foam and snow.
//!
//! Paths through a cloud are chaotic, so the light that leaves a sphere is about the same for all
//! its neighbours. The cache holds that radiance by cell of space and bin of direction: the power
//! of the photons that left the cell's spheres into the bin, over the bin's étendue. Each cell also
//! holds how that changes across it, since paths from outside see only the lit skin of a thick
//! cloud.

mod bins;
mod cells;
mod clouds;
mod exposure;

pub use bins::{Arrivals, Deposits, RadianceCache};
pub use cells::{Cell, Cells};
pub use clouds::{Clouds, PixelFootprint};

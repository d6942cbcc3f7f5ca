//! What starts on a surface: `clinging` bubbles, `rising` trains and `droplets`.
//!
//! Each draws `sites` evenly by area, keeps to the free `space` that other solids leave, and is
//! kept apart from its own kind by a spatial `hash`. `cover` is the dart throwing that clinging
//! bubbles and droplets share.

pub mod clinging;
mod cover;
pub mod droplets;
mod hash;
pub mod rising;
mod sites;
mod space;
mod train;

pub use space::FreeSpace;
pub use train::Train;

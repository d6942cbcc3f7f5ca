//! Scenes whose answer is known from somewhere other than the renderer.

mod cloudy;
mod dispersion;
mod energy;
mod immersion;
mod light;
mod lighting;
mod maps;
mod media;
mod photons;
mod sameness;
mod scenes;
mod sheets;
mod shift;
mod slabs;
mod variance;
mod walks;

//! Scenes whose answer is known from somewhere other than the renderer.

mod energy;
mod immersion;
mod media;
mod sameness;
mod scenes;
mod slabs;
mod walks;

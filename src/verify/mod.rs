//! Evidence that the renderer is right: what `compare` and `explain` do.

mod second_tree;

pub use second_tree::{SecondCaster, SecondTree};

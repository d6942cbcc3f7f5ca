//! Evidence that the renderer is right: what `compare` and `explain` do.

mod compare;
mod explain;
mod second_tree;

pub use compare::{
    Agreement, Comparison, ImageError, Opinion, Parting, Trial, compare, compare_images,
};
pub use explain::{Aim, Ending, Outcome, Presence, Step, Walk, cross_section, explain};
pub use second_tree::SecondTree;

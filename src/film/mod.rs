//! Where samples add up, and how they become a picture.

mod sums;

pub use sums::{Film, Guide, Window};

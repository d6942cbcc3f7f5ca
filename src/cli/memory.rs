//! The memory that the images of `compare` need.

use crate::error::Result;
use crate::film::{Channel, Film, Window};

pub fn check_room_for(window: Window) -> Result<()> {
    Film::check_room(window, &Channel::GUIDES, 0)
}

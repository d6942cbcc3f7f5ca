//! Whether a saved film may be resumed.

use crate::error::{Error, Result};
use crate::film::Window;
use crate::output::{Identity, Part};

/// Refuses, with the reason, a saved film that is not the start of the render described.
pub fn check_resumable(
    saved: &Part,
    identity: &Identity,
    window: Window,
    first_sample: u32,
) -> Result<()> {
    let reason = if let Some(difference) = saved.identity.difference(identity) {
        difference
    } else if saved.window != window {
        format!("--crop is {}, not {window}", saved.window)
    } else if saved.samples.start != first_sample {
        format!("--samples starts at {}, not {first_sample}", saved.samples.start)
    } else {
        return Ok(());
    };
    let cure = "Repeat the scene and options that made it, or leave out --resume to start again";
    let fault = format!("cannot be resumed, as the render has changed: in the file, {reason}");
    Err(Error::in_file(&saved.path, format!("{fault}. {cure}")))
}

//! The checksum that finds a damaged EXR, which the format itself cannot: XXH3 over the label and
//! the film's means.
//!
//! It is taken over values and not over the file's bytes, so it still holds after another program
//! has recompressed the file without loss.

use super::Label;
use crate::error::Result;
use crate::film::{Channel, Film};
use crate::output::Fingerprint;
use crate::progress::Progress;
use half::f16;
use half::slice::HalfFloatSliceExt;
use half::vec::HalfFloatVecExt;
use rayon::prelude::*;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

/// A film gives the same checksum before it is written and after it is read back.
pub(super) fn checksum(film: &Film, label: &Label, progress: &dyn Progress) -> Result<Fingerprint> {
    let mut hash = Xxh3::new();
    hash.update(
        format!("{} {:?} {}", label.identity.describe(), label.holdings.samples, film.window)
            .as_bytes(),
    );
    for channel in film.channels() {
        let rows = (0..film.window.height as usize).into_par_iter();
        let rows = rows.map(|y| progress.go_on().map(|()| hash_of_row(film, &channel, y)));
        hash.update(channel.names().concat().as_bytes());
        hash.update(bytemuck::cast_slice(&rows.collect::<Result<Vec<u64>>>()?));
    }
    if let Some((adaptive, tallies)) = label.holdings.adaptive.zip(film.tallies()) {
        hash.update(serde_json::json!(adaptive).to_string().as_bytes());
        hash.update(bytemuck::cast_slice(tallies));
    }
    Ok(Fingerprint(hash.digest()))
}

/// The hash of one row of means, at the precision in which they are stored.
fn hash_of_row(film: &Film, channel: &Channel, y: usize) -> u64 {
    let mut means = vec![0.0; film.window.width as usize * channel.components()];
    film.read_means(channel, y, &mut means);
    if !channel.layout().is_half {
        return xxh3_64(bytemuck::cast_slice(&means));
    }
    let halves = Vec::<f16>::from_f32_slice(&means);
    xxh3_64(bytemuck::cast_slice(halves.reinterpret_cast()))
}

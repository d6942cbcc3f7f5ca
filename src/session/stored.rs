//! Starting from stored work: a saved film, or a saved photon map.

use super::{Observer, Session};
use crate::error::{Error, Result};
use crate::output::{Fingerprint, Part, write_atomically};
use crate::parts::check_resumable;
use crate::progress::Progress;
use crate::render::{PhotonMap, Photons};
use std::path::Path;
use std::time::Instant;

impl Session<'_> {
    /// Replaces the film with a saved one, so that passes go on from its samples. Refuses, naming
    /// the difference, one of another scene, other options, another crop or another first sample.
    /// If the saved render used a photon map, use that map first.
    pub fn resume(&mut self, saved: &Part, progress: &dyn Progress) -> Result<()> {
        check_resumable(saved, &self.identity, self.film.window, self.film.samples.start)?;
        self.film = saved.load(progress)?;
        Ok(())
    }

    /// Renders with a saved photon map. Refuses one of another scene, and a film that already
    /// holds samples made without it.
    pub fn use_photon_map(&mut self, map: PhotonMap, _progress: &dyn Progress) -> Result<()> {
        if !self.film.samples.is_empty() {
            return Err(Error::Invalid("a photon map must be chosen before any sample".into()));
        }
        let fingerprint = Fingerprint(map.fingerprint());
        self.renderer.use_photon_map(map)?;
        // The map replaces whatever count of photons was asked for.
        self.identity.photons = Photons::default().to_string();
        self.identity.photon_map = Some(fingerprint);
        Ok(())
    }

    /// Renders with the photon map at `path`, which is made and saved first if there is none.
    pub fn use_photon_map_at(&mut self, path: &Path, observer: &dyn Observer) -> Result<()> {
        let started = Instant::now();
        let map = if path.exists() {
            PhotonMap::read(path)?
        } else {
            let map = self.renderer.shoot_photon_map(observer)?;
            write_atomically(path, |out| map.write(out)).map(|()| map)?
        };
        self.map_seconds += started.elapsed().as_secs_f64();
        self.use_photon_map(map, observer).map_err(|why| match why {
            Error::Invalid(fault) => Error::in_file(path, fault),
            other => other,
        })
    }
}

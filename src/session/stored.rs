//! Starting from stored work: a saved film, or a saved photon map.

use super::{Observer, Session};
use crate::error::{Error, Result};
use crate::output::{Part, write_atomically};
use crate::parts::check_resumable;
use crate::progress::Progress;
use crate::render::PhotonMap;
use crate::scene::Scene;
use crate::world::World;
use std::path::Path;
use std::time::Instant;

/// Loads a session's scene again.
pub(super) type SceneSource<'w> = Box<dyn Fn() -> Result<Scene> + Send + 'w>;

impl<'w> Session<'w> {
    /// Lets the session recognise the EXRs and photon maps that frazil 0.1.0 made of a scene with
    /// a plane. That version sized planes from the camera, so its files hold the hash of another
    /// world. `load` gives the scene again, and is called only for a file that does not match.
    pub fn set_scene_source(&mut self, load: impl Fn() -> Result<Scene> + Send + 'w) {
        self.scene_source = Some(Box::new(load));
    }

    /// Replaces the film with a saved one, so that passes go on from its samples. Refuses, naming
    /// the difference, one of another scene, other options, another crop or another first sample.
    pub fn resume(&mut self, saved: &Part, progress: &dyn Progress) -> Result<()> {
        let (mut identity, camera) = (self.identity.clone(), self.options.camera);
        let stored = saved.identity.scene;
        if stored != identity.scene
            && self
                .version_1_world(progress)?
                .is_some_and(|old| old.fingerprint_with(camera) == stored.0)
        {
            identity.scene = stored;
        }
        check_resumable(saved, &identity, self.film.window, self.film.samples.start)?;
        let channels = self.film.channels();
        if let Some(lacking) = channels.iter().find(|channel| !saved.channels.contains(channel)) {
            let name = lacking.names().remove(0);
            let fault = format!(
                "cannot be resumed, as it has no `{name}`: \
                 repeat the --depth and --mask that made it"
            );
            return Err(Error::in_file(&saved.path, fault));
        }
        (self.film, self.padded) = (saved.load(progress)?, None);
        Ok(())
    }

    /// Follows a saved photon map, which spares the pilot render and does not change the image.
    /// Refuses one of another scene.
    pub fn use_photon_map(&mut self, mut map: PhotonMap, progress: &dyn Progress) -> Result<()> {
        let (stored, present) = (map.world_fingerprint(), self.world.fingerprint());
        if stored != present
            && self.version_1_world(progress)?.is_some_and(|old| old.fingerprint() == stored)
        {
            map.relabel(present);
        }
        self.renderer.use_photon_map(map)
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
        if map.version() == 1 {
            let path = path.display();
            observer.note(&format!(
                "{path} is from frazil 0.1.0: it is left as it is, and photons are traced anew"
            ));
        }
        self.map_seconds += started.elapsed().as_secs_f64();
        self.use_photon_map(map, observer).map_err(|why| match why {
            Error::Invalid(fault) => Error::in_file(path, fault),
            other => other,
        })
    }

    /// The world as frazil 0.1.0 built it, if that is another and the scene is to hand.
    fn version_1_world(&self, progress: &dyn Progress) -> Result<Option<World>> {
        let scene = self.scene_source.as_ref().map(|load| load()).transpose()?;
        let old = scene.and_then(|scene| scene.with_version_1_planes());
        old.map(|scene| World::build(scene, progress)).transpose()
    }
}

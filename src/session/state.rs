//! A session's renderer, film and identity.

use super::pace::Pace;
use super::stored::SceneSource;
use crate::error::{Error, Result};
use crate::film::{Channel, Film, Look, Window};
use crate::output::{Exr, Fingerprint, Identity};
use crate::render::{Counters, Options, Renderer};
use crate::world::World;

/// The highest limit on the bounces of a path.
pub const MAX_BOUNCES: u32 = 1_000_000;

/// One image of a world, as its samples accumulate.
///
/// It renders in passes, on the current rayon pool. Between two passes, and after a cancelled one,
/// the film is a complete image that can be shown, saved or rendered further. How the samples are
/// cut into passes does not change it, except under [`Sampling::Adaptive`](super::Sampling).
pub struct Session<'w> {
    pub(super) world: &'w World,
    pub(super) options: Options,
    pub(super) renderer: Renderer<'w>,
    pub(super) identity: Identity,
    pub(super) film: Film,
    /// The film that is rendered in place of `film` when a crop is sampled down to a noise
    /// threshold: the crop, grown to whole tiles.
    pub(super) padded: Option<Film>,
    /// How errors are displayed.
    pub(super) look: Look,
    pub(super) pace: Pace,
    /// The time spent reading or making a photon map.
    pub(super) map_seconds: f64,
    pub(super) scene_source: Option<SceneSource<'w>>,
}

impl<'w> Session<'w> {
    /// A render of the whole image. Fails if the options cannot be met, or memory is short.
    pub fn new(world: &'w World, options: Options) -> Result<Self> {
        Self::for_part(world, options, Window::whole(options.size), 0)
    }

    /// A render of one crop, with samples that count from `first_sample`.
    /// [`Merge`](crate::parts::Merge) joins such parts.
    pub fn for_part(
        world: &'w World,
        options: Options,
        window: Window,
        first_sample: u32,
    ) -> Result<Self> {
        if options.max_bounces > MAX_BOUNCES {
            return Err(Error::Invalid(format!("a path has at most {MAX_BOUNCES} bounces")));
        }
        window.check_inside(options.size)?;
        let channels = [&Channel::GUIDES[..], &world.compositing.channels()].concat();
        Film::check_room(window, &channels, 0)?;
        let identity = Identity {
            scene: Fingerprint(world.fingerprint_with(options.camera)),
            size: options.size,
            seed: options.seed,
            max_bounces: options.max_bounces,
            photons: options.photons.to_string(),
            photon_map: None,
        };
        Ok(Self {
            world,
            options,
            renderer: Renderer::new(world, options)?,
            identity,
            film: Film::new(options.size, window, first_sample)?.with_channels(&channels),
            padded: None,
            look: Look::default(),
            pace: Pace::default(),
            map_seconds: 0.0,
            scene_source: None,
        })
    }

    /// Makes the film keep more channels, such as [`Channel::Depth`] and a [`Channel::Mask`]. It
    /// must not hold a sample yet. Refuses the mask of an object that the scene does not have.
    pub fn add_channels(&mut self, channels: &[Channel]) -> Result<()> {
        if !self.film.samples.is_empty() {
            return Err(Error::Invalid("channels must be chosen before any sample".into()));
        }
        self.world.check_channels(channels)?;
        let Film { size, window, .. } = self.film;
        let all = [&self.film.aov_channels(), channels].concat();
        Film::check_room(window, &all, 0)?;
        self.film = Film::new(size, window, self.film.samples.start)?.with_channels(&all);
        self.padded = None;
        Ok(())
    }

    /// Says how the image will be displayed, which is how adaptive sampling weighs its errors.
    /// [`Self::render_to`] takes the look of its outputs.
    pub fn set_look(&mut self, look: Look) {
        self.look = look;
    }

    /// The image so far, with the denoiser's guides, and with alpha if the background is
    /// transparent.
    pub fn film(&self) -> &Film {
        &self.film
    }

    /// Ends the session, and keeps its image.
    pub fn into_film(self) -> Film {
        self.film
    }

    /// What another film must share with this one to be merged with it or resumed by it.
    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// The film as an EXR file that can be resumed or merged.
    pub fn exr(&self) -> Exr<'_> {
        Exr { film: &self.film, identity: Some(&self.identity), denoised: None }
    }

    /// The work of the samples traced here, without that of a resumed film.
    pub fn counters(&self) -> Counters {
        self.renderer.counters()
    }

    /// The time spent on passes and photons, without that spent saving.
    pub fn seconds(&self) -> f64 {
        self.map_seconds + self.pace.worked
    }
}

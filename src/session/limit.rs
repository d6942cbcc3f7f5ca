//! When a render stops, and how its samples are shared among the pixels until then.

use crate::error::{Error, Result};
use crate::film::MAX_SAMPLES;
use crate::scene::{NOISE, Settings};
use std::time::{Duration, Instant};

/// When a render stops: at a sample, at a deadline or at a level of noise, whichever comes first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    /// One past the index of the last sample.
    pub end: u32,
    /// Even a render that is already late takes one sample, so that there is an image.
    pub deadline: Option<Instant>,
    /// Which pixels get samples.
    pub sampling: Sampling,
}

/// How samples are shared among the pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sampling {
    /// Every pixel gets the same.
    Uniform,
    /// They go where they remove the most displayed error for their time. [`Limit::end`] is then a
    /// budget: the work of a uniform render with so many samples.
    Adaptive,
    /// Each part of the image gets them until its displayed error is under this share of white.
    Noise(f32),
}

impl Sampling {
    /// Its level of noise, if it has one.
    pub fn noise(self) -> Option<f32> {
        if let Self::Noise(noise) = self { Some(noise) } else { None }
    }
}

impl Limit {
    /// Stops when every pixel has reached sample `end`.
    pub fn samples(end: u32) -> Self {
        Self { end, deadline: None, sampling: Sampling::Uniform }
    }

    /// Stops this long from now, and spends the time where the error is.
    pub fn time(time: Duration) -> Self {
        let deadline = Instant::now().checked_add(time);
        Self { end: MAX_SAMPLES, deadline, sampling: Sampling::Adaptive }
    }

    /// Stops each part of the image once its displayed error is under `noise`, or at sample `end`.
    pub fn noise(noise: f32, end: u32) -> Self {
        Self { end, deadline: None, sampling: Sampling::Noise(noise) }
    }

    /// The limit that a scene's settings give, once a command's `--spp`, `--noise` and `--time`
    /// have overridden them.
    pub fn choose(
        settings: &Settings,
        spp: Option<u32>,
        noise: Option<f32>,
        deadline: Option<Instant>,
    ) -> Self {
        let (sampling, usual_end) = match noise.or(settings.noise.filter(|_| spp.is_none())) {
            Some(noise) => (Sampling::Noise(noise), settings.most_spp),
            None if deadline.is_some() && spp.is_none() => (Sampling::Adaptive, MAX_SAMPLES),
            None => (Sampling::Uniform, settings.spp),
        };
        let end = spp.unwrap_or(if deadline.is_some() { MAX_SAMPLES } else { usual_end });
        Self { end, deadline, sampling }
    }

    pub(super) fn check(self) -> Result<()> {
        match self.sampling {
            Sampling::Noise(noise) if NOISE.check_f32("noise", [noise]).is_err() => {
                Err(Error::Invalid(format!("noise cannot be {noise}: give {}", NOISE.wanted)))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn seconds_left(self) -> f64 {
        let left = |deadline: Instant| deadline.saturating_duration_since(Instant::now());
        self.deadline.map_or(f64::INFINITY, |deadline| left(deadline).as_secs_f64())
    }
}

//! The amount of bubbles asked for, and the search for a lesser one if it does not fit.

use crate::error::{Error, Result};
use std::fmt;

#[derive(Clone, Copy, PartialEq)]
pub enum Amount {
    Count(usize),
    /// A share of the host's volume.
    Air(f64),
}

/// What came of trying to place some amount.
pub enum Attempt<T = ()> {
    Placed(T),
    /// There seems to be room for this share of it.
    Full(f64),
    /// There is surely room for this share of it, and for little more.
    Limited(f64),
}

impl<T> Attempt<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Attempt<U> {
        match self {
            Self::Placed(all) => Attempt::Placed(change(all)),
            Self::Full(share) => Attempt::Full(share),
            Self::Limited(share) => Attempt::Limited(share),
        }
    }
}

impl Amount {
    /// How many bubbles that is, if each takes the share `air_each` of the host.
    pub fn count(self, air_each: impl FnOnce() -> f64) -> usize {
        match self {
            Self::Count(count) => count,
            Self::Air(air) => (air / air_each()).round() as usize,
        }
    }

    /// A little less than a share of it, to allow for worse luck, rounded down to two significant
    /// digits. `None` if that is nothing.
    pub fn safe_share(self, share: f64) -> Option<Self> {
        match self {
            Self::Count(count) => {
                let room = (count as f64 * share).round() as usize;
                let sure = (room > 0).then(|| (room - room / 20 - room.isqrt()).max(1))?;
                let unit = 10usize.pow(sure.ilog10().saturating_sub(1));
                Some(Self::Count(sure / unit * unit))
            }
            Self::Air(air) => {
                let sure = Some(air * share * 0.97).filter(|&sure| sure > 1e-9)?;
                let scale = libm::exp10(1.0 - libm::log10(sure).floor()).round();
                Some(Self::Air((sure * scale).floor() / scale))
            }
        }
    }

    /// Places this amount by `attempt`. If it does not fit, the error names one that does, which is
    /// found by trying. `things` is what is placed and `place` where, as in "in the host".
    pub fn place<T>(
        self,
        [things, place]: [&str; 2],
        mut attempt: impl FnMut(Self) -> Result<Attempt<T>>,
    ) -> Result<T> {
        let (mut tried, mut most) = (self, 1.0);
        let fits = loop {
            let lesser = match attempt(tried)? {
                Attempt::Placed(all) if tried == self => return Ok(all),
                Attempt::Placed(_) => break Some(tried),
                Attempt::Limited(share) => break tried.safe_share(share),
                Attempt::Full(share) => tried.safe_share(share.min(most)),
            };
            let Some(lesser) = lesser.filter(|&lesser| lesser != tried) else { break None };
            // Ever longer steps keep the tries few where the estimates of room are too high.
            (tried, most) = (lesser, (0.97 * most * most).max(0.1));
        };
        let (asked, cure) = match self {
            Self::Count(count) => (format!("{count} {things} do"), "Lower the count or the radius"),
            Self::Air(air) => {
                (format!("an air fraction of {air} in {things} does"), "Lower the air fraction")
            }
        };
        Err(Error::Invalid(format!("{asked} not fit {place}: {}", advice(fits, cure))))
    }
}

pub fn advice(fits: Option<Amount>, cure: &str) -> String {
    match fits {
        Some(amount) => format!("about {amount} would. {cure}"),
        None => "it has no room for even one of that size".into(),
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Count(count) => count.fmt(out),
            Self::Air(air) => air.fmt(out),
        }
    }
}

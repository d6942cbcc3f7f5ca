//! Tone mapping: exposure, then a hue-preserving filmic curve or a plain clamp.

use crate::optics::Colour;
use serde::{Deserialize, Serialize};
use std::fmt;

/// How radiance is fitted into the range of a display.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum ToneMap {
    /// Deepens shadows a little and rolls highlights off toward white, keeping hues
    #[default]
    Filmic,
    /// Shows values as they are, and clips them at 1
    Srgb,
}

impl fmt::Display for ToneMap {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}

/// How a picture is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Look {
    /// In stops: each one doubles the radiance.
    pub exposure: f32,
    /// The curve that is applied after the exposure.
    pub tone_map: ToneMap,
}

impl Look {
    /// The map from radiance to linear display values, which lie between 0 and 1.
    pub(super) fn curve(self) -> impl Fn(Colour) -> Colour + Sync {
        let gain = libm::exp2f(self.exposure);
        move |radiance| {
            let exposed = radiance.map(|value| (value * gain).clamp(0.0, MAX_RADIANCE));
            let shown = if self.tone_map == ToneMap::Filmic { filmic(exposed) } else { exposed };
            shown.map(|value| value.min(1.0))
        }
    }

    /// The map from a brightness and its error to the error that a PNG shows, as a share of white.
    /// It is a central difference of the curve and not its derivative, so it holds for an error as
    /// large as the brightness.
    pub(crate) fn displayed_error(self) -> impl Fn(f32, f32) -> f32 + Sync {
        let curve = self.curve();
        move |brightness, error| {
            let shown = |brightness| srgb(curve([brightness; 3])[0].into());
            (shown(brightness + error) - shown(brightness - error)) as f32 / 2.0
        }
    }
}

/// The sRGB transfer function.
pub(super) fn srgb(linear: f64) -> f64 {
    if linear <= 0.003_130_8 {
        12.92 * linear
    } else {
        1.055 * libm::pow(linear, 1.0 / 2.4) - 0.055
    }
}

/// Radiance is clamped to this, which is white on any curve and does not overflow when squared.
const MAX_RADIANCE: f32 = 1e9;
const MIDDLE_GREY: f32 = 0.18;
/// Below about this radiance the curve's slope falls toward `TOE_SLOPE`.
const TOE: f32 = 0.04;
const TOE_SLOPE: f32 = 0.7;
/// The display value at which the shoulder starts.
const KNEE: f32 = 0.5;
/// How fast a colour fades toward white, per unit of radiance that the shoulder compresses away.
const DESATURATION: f32 = 0.12;

/// The curve acts on the largest channel and the others follow in proportion, since a curve for
/// each channel shifts hues and drains colour. Only mixing in white, which keeps the hue, lets a
/// bright colour go on looking brighter.
fn filmic(colour: Colour) -> Colour {
    let peak = colour[0].max(colour[1]).max(colour[2]);
    let toe = |value: f32| (value + TOE * TOE_SLOPE) / (value + TOE);
    let slope = toe(peak) / toe(MIDDLE_GREY);
    let straight = peak * slope;
    if straight <= KNEE {
        return colour.map(|value| value * slope);
    }
    let room = 1.0 - KNEE;
    let shown = 1.0 - room * room / (straight - KNEE + room);
    let kept = 1.0 / (1.0 + DESATURATION * (straight - shown));
    colour.map(|value| shown * (1.0 - kept * (1.0 - value / peak)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filmic_keeps_black_and_middle_grey_and_tells_highlights_apart() {
        let grey = |value: f32| filmic([value; 3])[0];
        assert_eq!([grey(0.0), grey(0.18)], [0.0, 0.18]);
        let stops: Vec<f32> = (-12..=6).map(|stop| grey(2f32.powi(stop))).collect();
        assert!(stops.is_sorted_by(|a, b| a < b) && stops[18] < 1.0, "{stops:?}");
    }

    #[test]
    fn filmic_keeps_the_hue_at_any_brightness() {
        for gain in [0.01, 0.5, 3.0, 100.0] {
            let [red, green, blue] = filmic([gain, 0.4 * gain, 0.1 * gain]);
            assert!(((green - blue) / (red - blue) - 1.0 / 3.0).abs() < 1e-4, "at {gain}");
        }
    }

    #[test]
    fn a_stop_of_exposure_doubles_and_plain_srgb_clips() {
        let curve = Look { exposure: 1.0, tone_map: ToneMap::Srgb }.curve();
        assert_eq!(curve([0.25, 0.75, -1.0]), [0.5, 1.0, 0.0]);
    }

    #[test]
    fn infinite_radiance_is_white() {
        assert_eq!(Look::default().curve()([f32::INFINITY; 3]), [1.0; 3]);
    }
}

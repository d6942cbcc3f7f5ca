//! The keys of the image, the camera and the lighting.

use super::background::BackgroundEntry;
use super::values::{
    Angle, Exactly, Fov, Fraction, Noise, NonNegative, Positive, Real, Rgb, Vector, Whole,
};
use crate::scene::build::ranges::{MAX_BOUNCES, MAX_IMAGE_SIDE, MAX_SPP};
use schemars::JsonSchema;
use serde::Deserialize;
use std::path::PathBuf;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct RenderEntry {
    /// Width and height in pixels. Default [800, 600].
    pub size: Option<Exactly<Whole<1, MAX_IMAGE_SIDE>, 2>>,
    /// Samples a pixel. Default 64. With `noise` it is a cap, by default 4096.
    pub spp: Option<Whole<1, MAX_SPP>>,
    /// Sample each part of the image until its displayed error is under this share of white.
    pub noise: Option<Noise>,
    /// The most bounces on one path. Default 1024; a low cap turns a white cloud grey.
    pub max_bounces: Option<Whole<0, MAX_BOUNCES>>,
    /// Chooses the random numbers. Default 0.
    pub seed: Option<u64>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct CameraEntry {
    /// Where the camera stands. Default: far enough away to see the objects.
    pub position: Option<Vector>,
    /// The point in the middle of the image. Default: the middle of the objects.
    pub look_at: Option<Vector>,
    /// The direction that is up in the image. Default +y.
    pub up: Option<Vector>,
    /// The vertical field of view in degrees. Default 30.
    pub fov: Option<Fov>,
    /// The height of a parallel view, in place of `fov`.
    pub orthographic: Option<Positive>,
    /// Moves the view right and up without turning it, in heights of the image. Default [0, 0].
    pub shift: Option<Exactly<Real, 2>>,
    /// The radius of the lens. Default 0, which keeps everything sharp.
    pub aperture: Option<NonNegative>,
    /// How far away things are sharp. Default: the distance to `look_at`.
    pub focus_distance: Option<Positive>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct EnvironmentEntry {
    /// The radiance of the sky, or a factor on `image`.
    pub radiance: Option<Rgb<NonNegative>>,
    /// A latitude-longitude map: .hdr, .exr, .png, .jpg, .tga, .tif or .bmp.
    pub image: Option<PathBuf>,
    /// Turns the map about +y, in degrees.
    pub rotate: Option<Real>,
    /// Seen in place of the sky, directly or through glass: a colour, a picture or "transparent".
    pub background: Option<BackgroundEntry>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct LightEntry {
    /// The kind of light.
    #[serde(rename = "type")]
    pub kind: LightType,
    /// point, spot: where it is.
    pub position: Option<Vector>,
    /// point, spot: its power per steradian.
    pub intensity: Option<Rgb<NonNegative>>,
    /// sun, spot: the way that its light travels; [0, -1, 0] shines straight down.
    pub direction: Option<Vector>,
    /// sun: the power per unit area on a surface that faces it.
    pub irradiance: Option<Rgb<NonNegative>>,
    /// sun: the width of its disc in degrees. Default 0.53. spot: that of its cone. Default 45.
    pub angle: Option<Angle>,
    /// spot: the share of the cone, from its edge inward, over which it fades. Default 0.15.
    pub blend: Option<Fraction>,
    /// spot: the radius of the disc that it shines from. Default 0.
    pub radius: Option<NonNegative>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LightType {
    /// Shines equally in all directions from one point.
    Point,
    /// Shines in a cone.
    Spot,
    /// A disc infinitely far away.
    Sun,
}

impl LightType {
    pub fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Point => &["position", "intensity"],
            Self::Spot => &["position", "direction", "intensity", "angle", "blend", "radius"],
            Self::Sun => &["direction", "irradiance", "angle"],
        }
    }
}

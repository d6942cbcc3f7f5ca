//! The pictures that a model's materials refer to, and what each is turned into.

use super::Assets;
use super::pictures::{Image, Transfer};
use crate::error::Result;
use crate::optics::Picture;
use std::path::PathBuf;
use std::sync::Arc;
use ultraviolet::Vec3;

/// The height from black to white in a bump map of strength 1, as a share of the picture's width.
const BUMP_HEIGHT: f32 = 0.01;

/// A picture that has not been decoded yet.
#[derive(Clone, Debug)]
pub enum ImageSource {
    File(PathBuf),
    /// Part of the model's file. `name` is unique, and is what messages call it.
    Embedded {
        name: PathBuf,
        bytes: Arc<[u8]>,
    },
}

/// Where in a picture a number is kept.
#[derive(Clone, Copy, Debug)]
pub enum Channel {
    Grey,
    Green,
    Blue,
    /// Its alpha, or its grey if it has no alpha.
    Mask,
}

/// One channel of a picture, times a factor.
#[derive(Clone, Debug)]
pub struct ScalarMap {
    pub source: ImageSource,
    pub channel: Channel,
    pub factor: f32,
}

impl ScalarMap {
    /// A grey picture of its values, from 0 to 1.
    pub fn load(&self, assets: &mut Assets) -> Result<Picture> {
        let image = assets.image(&self.source, Transfer::Linear)?;
        Ok(channel(&image, self.channel).grey(|[value, ..]| value * self.factor))
    }
}

/// One channel of an image as a grey picture.
pub fn channel(image: &Image, channel: Channel) -> Picture {
    match (channel, &image.alpha) {
        (Channel::Mask, Some(alpha)) => Picture::clone(alpha),
        (Channel::Mask | Channel::Grey, _) => image.picture.grey(|[r, g, b]| (r + g + b) / 3.0),
        (Channel::Green, _) => image.picture.grey(|[_, green, _]| green),
        (Channel::Blue, _) => image.picture.grey(|[.., blue]| blue),
    }
}

/// A tangent-space normal map or, if the picture is grey, a height map.
#[derive(Clone, Debug)]
pub struct NormalMap {
    pub source: ImageSource,
    /// A factor on its slopes.
    pub strength: f32,
}

impl NormalMap {
    pub fn load(&self, assets: &mut Assets) -> Result<Arc<Picture>> {
        let picture = assets.image(&self.source, Transfer::Linear)?.picture;
        let is_grey = picture.pixels.iter().all(|[r, g, b]| (r - g).abs() + (g - b).abs() < 0.1);
        if !is_grey && self.strength == 1.0 {
            return Ok(picture);
        }
        let (width, height) = (picture.width as usize, picture.height as usize);
        let normal = |at: usize| {
            if !is_grey {
                return Vec3::from(picture.pixels[at]) * 2.0 - Vec3::one();
            }
            let level = |x: usize, y: usize| picture.pixels[y % height * width + x % width][0];
            let (x, y) = (at % width + width, at / width + height);
            let slope = |fall: f32, texels: usize| fall * BUMP_HEIGHT * texels as f32 / 2.0;
            let across = slope(level(x - 1, y) - level(x + 1, y), width);
            Vec3::new(across, slope(level(x, y + 1) - level(x, y - 1), height), 1.0)
        };
        let encode = |normal: Vec3| {
            let tilted = Vec3 { z: normal.z.max(1e-3), ..normal * self.strength };
            <[f32; 3]>::from(tilted.normalized()).map(|x| (0.5 * x + 0.5).max(0.0))
        };
        let pixels = (0..picture.pixels.len()).map(normal).map(encode).collect();
        Ok(Arc::new(Picture { width: picture.width, height: picture.height, pixels }))
    }
}

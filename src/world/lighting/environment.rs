//! The environment light: one colour, or a latitude-longitude map that is importance-sampled by
//! its luminance (Pharr, Jakob and Humphreys, *Physically Based Rendering*).

use crate::math::{Rgb, Vector};
use crate::optics::Picture;
use crate::sampling::{DistributionId, Distributions, warp};
use crate::scene::Environment;
use crate::simd::{Float, Int, Lanes, One, Record, kernel};
use crate::world::textures::TextureId;
use rayon::prelude::*;
use std::f32::consts::PI;
use std::sync::Arc;

/// The rows of a map whose weights are in memory at a time.
const ROWS_AT_ONCE: u32 = 64;

pub struct EnvironmentLight {
    map: Option<Map>,
    /// The radiance of the map, or of a white sky, averaged over the sphere.
    pub mean: f64,
    /// The solid angle over which most of its light comes.
    pub spread: f64,
}

struct Map {
    /// It is shared with the scene, since a copy would double the memory of a large map.
    picture: Arc<Picture>,
    size: [u32; 2],
    /// Whole turns about +y.
    rotation: f32,
    /// The columns of each row, and then the rows.
    distributions: Distributions,
}

impl EnvironmentLight {
    pub fn new(environment: &Environment) -> Self {
        let Some(picture) = &environment.picture else {
            return Self { map: None, mean: 1.0, spread: 4.0 * std::f64::consts::PI };
        };
        let (mut distributions, mut rows) = (Distributions::default(), Vec::new());
        let (mut area, mut squares) = (0.0, 0.0);
        distributions.reserve((picture.height as usize) * (picture.width as usize + 2) + 1);
        for first in (0..picture.height).step_by(ROWS_AT_ONCE as usize) {
            let some = first..picture.height.min(first + ROWS_AT_ONCE);
            let weights: Vec<_> =
                some.clone().into_par_iter().map(|y| brightness(picture, y)).collect();
            for (y, weights) in some.zip(weights) {
                let down = (f64::from(y) + 0.5) / f64::from(picture.height);
                let band = libm::sin(down * std::f64::consts::PI);
                distributions.add::<One>(&weights);
                rows.push(weights.iter().sum::<f64>() * band);
                squares += weights.iter().map(|weight| weight * weight).sum::<f64>() * band;
                area += f64::from(picture.width) * band;
            }
        }
        distributions.add::<One>(&rows);
        let mean = rows.iter().sum::<f64>() / area;
        let (size, rotation) =
            ([picture.width, picture.height], (environment.rotation / 360.0).fract() as f32);
        let spread = 4.0 * std::f64::consts::PI * mean * mean / (squares / area);
        Self {
            map: Some(Map { picture: picture.clone(), size, rotation, distributions }),
            mean,
            spread,
        }
    }

    pub fn is_plain(&self) -> bool {
        self.map.is_none()
    }

    /// The factor on the sky's radiance toward a direction, and the pdf of drawing that.
    pub fn toward<L: Lanes>(&self, direction: Vector<L>) -> (Rgb<L>, Float<L>) {
        kernel!(L, {
            let Some(map) = &self.map else { return (1.0.into(), (0.25 / PI).into()) };
            let ([across, down], [width, height]) = (direction.to_map(), map.size);
            let across = across + map.rotation;
            let across = across - across.floor().to_float();
            let cell = [
                (across * width as f32).min(width as f32 - 1.0),
                (down * height as f32).min(height as f32 - 1.0),
            ];
            let (column, row) = (cell[0].truncate(), cell[1].truncate());
            let probability = map.distributions.probability(map.rows(), row)
                * map.distributions.probability(map.columns(row), column);
            let sideways = direction.x.mul_add(direction.x, direction.z.squared()).sqrt().max(1e-9);
            let pdf = probability * (width as f32 * height as f32 / (2.0 * PI * PI)) / sideways;
            let (texture_id, edge) =
                (TextureId::broadcast(&[0, width, height]), 0.5 / height as f32);
            (texture_id.read(map.texels(), across, down.clamp(edge, 1.0 - edge)), pdf)
        })
    }

    pub fn sample<L: Lanes>(&self, square: [Float<L>; 2]) -> Vector<L> {
        kernel!(L, {
            let Some(map) = &self.map else { return warp::cone(square, 2.0.into()) };
            let row = map.distributions.pick(map.rows(), square[0]);
            let column = map.distributions.pick(map.columns(row.index), square[1]);
            let across =
                (column.index.to_float() + column.rest) / map.size[0] as f32 - map.rotation;
            Vector::from_map([across, (row.index.to_float() + row.rest) / map.size[1] as f32])
        })
    }

    pub fn words(&self) -> [&[u32]; 2] {
        let Some(map) = &self.map else { return [&[]; 2] };
        [map.texels(), bytemuck::cast_slice(std::slice::from_ref(&map.rotation))]
    }
}

impl Map {
    #[inline(always)]
    fn texels(&self) -> &[u32] {
        bytemuck::cast_slice(&self.picture.pixels)
    }

    #[inline(always)]
    fn columns<L: Lanes>(&self, row: Int<L>) -> DistributionId<L> {
        DistributionId { first: row * (self.size[0] + 1), count: self.size[0].into() }
    }

    #[inline(always)]
    fn rows<L: Lanes>(&self) -> DistributionId<L> {
        DistributionId {
            first: (self.size[1] * (self.size[0] + 1)).into(),
            count: self.size[1].into(),
        }
    }
}

/// For each texel of a row, the mean over its square of the picture as it is filtered.
fn brightness(picture: &Picture, y: u32) -> Vec<f64> {
    const SHARES: [f64; 3] = [0.125, 0.75, 0.125];
    let width = picture.width as usize;
    let (mut means, mut sums) = (vec![0.0; width], vec![0.0; width + 2]);
    for (y, a) in [y.saturating_sub(1), y, (y + 1).min(picture.height - 1)].into_iter().zip(SHARES)
    {
        for (sum, texel) in sums[1..].iter_mut().zip(&picture.pixels[y as usize * width..][..width])
        {
            *sum = texel.iter().map(|&channel| f64::from(channel)).sum();
        }
        // The map wraps around from side to side.
        (sums[0], sums[width + 1]) = (sums[width], sums[1]);
        for (shift, b) in SHARES.into_iter().enumerate() {
            means.iter_mut().zip(&sums[shift..]).for_each(|(mean, sum)| *mean += sum * a * b / 3.0);
        }
    }
    means
}

//! Heat maps: the nodes and primitives that a pixel's paths test, over all their rays.

use super::rays;
use crate::accel::{Backend, Caster, Hit, Query};
use crate::error::Result;
use crate::film::{Film, Window};
use crate::progress::{Progress, Quiet};
use crate::render::{Options, Renderer, World};
use image::{Rgb, RgbImage, imageops};
use rayon::prelude::*;

const PIXELS: usize = 400 * 300;
const SAMPLES: u32 = 8;
/// The scale is the same for every scene and run: from 4 tests a path, doubling ten times.
const LEAST: f32 = 4.0;
const DOUBLINGS: u32 = 10;
const RAMP: [[f32; 3]; 5] =
    [[0., 0., 8.], [84., 18., 112.], [188., 56., 84.], [248., 142., 12.], [252., 252., 190.]];
const KEY_HEIGHT: u32 = 20;

pub fn map(world: &World, options: Options, progress: &dyn Progress) -> Result<RgbImage> {
    let size @ [width, height] = rays::scaled(options.size, PIXELS);
    let row = |y: u32| {
        let mut film = Film::new(size, Window { x: 0, y, width, height: 1 }, 0)?;
        let mut renderer = Renderer::new(world, Options { size, ..options })?;
        let mut caster = Caster::new(&world.bvh, Backend::Scalar, options.isa)?;
        let mut tests = vec![0; width as usize];
        for event in renderer.record(&mut film, SAMPLES, &Quiet(progress))? {
            let work = caster.count(&[event.ray], &mut [Hit::MISS], Query::Closest);
            tests[event.pixel[0] as usize] += work.nodes + work.primitives;
        }
        Ok(tests)
    };
    progress.report("drawing the heat map", 0, 1);
    let rows = (0..height).into_par_iter().map(row).collect::<Result<Vec<_>>>()?;
    Ok(RgbImage::from_fn(width, height, |x, y| {
        colour((rows[y as usize][x as usize] as f32 / SAMPLES as f32 / LEAST).log2())
    }))
}

/// The maps side by side, over a key with one step for each doubling.
pub fn sheet(maps: &[RgbImage]) -> RgbImage {
    let width = maps.iter().map(RgbImage::width).sum();
    let height = maps.iter().map(RgbImage::height).max().unwrap_or(0);
    let mut sheet = RgbImage::from_fn(width, height + KEY_HEIGHT, |x, y| match y > height + 2 {
        true => colour((x * (DOUBLINGS + 1) / width) as f32),
        false => Rgb([255; 3]),
    });
    let mut left = 0;
    for map in maps {
        imageops::replace(&mut sheet, map, left, 0);
        left += i64::from(map.width());
    }
    sheet
}

fn colour(doublings: f32) -> Rgb<u8> {
    let place = (doublings / DOUBLINGS as f32).clamp(0.0, 1.0) * (RAMP.len() - 1) as f32;
    let step = (place as usize).min(RAMP.len() - 2);
    let (from, to, share) = (RAMP[step], RAMP[step + 1], place - step as f32);
    Rgb([0, 1, 2].map(|channel| (from[channel] + (to[channel] - from[channel]) * share) as u8))
}

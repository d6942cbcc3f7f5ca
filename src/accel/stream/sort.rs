//! Ray sorting by the Morton code of the origin, so that consecutive rays share a cached subtree.

use crate::accel::{Bvh, Ray};
use wide::f32x4;

/// Cells along each axis of the box around the origins.
const SIDE: usize = 32;
/// The rays that are looked at to find that box, and to see whether most already follow a
/// neighbour.
const SAMPLES: usize = 251;
/// With fewer rays, sorting costs more than it saves.
const FEWEST_RAYS: usize = 1 << 14;

/// The bits of a coordinate, spread out for a Morton code.
const SPREAD: [u16; SIDE] = {
    let (mut table, mut x) = ([0; SIDE], 0);
    while x < SIDE {
        table[x] = (x & 1 | (x & 2) << 2 | (x & 4) << 4 | (x & 8) << 6 | (x & 16) << 8) as u16;
        x += 1;
    }
    table
};

/// A counting sort, with its working memory.
#[derive(Default)]
pub struct RaySorter {
    cells: Vec<u16>,
    starts: Vec<u32>,
    sorted: Vec<u32>,
}

impl RaySorter {
    /// The `chosen` places in `rays`, in the order in which to cast them.
    pub fn order<'a>(&'a mut self, bvh: &Bvh, rays: &[Ray], chosen: &'a [u32]) -> &'a [u32] {
        if chosen.len() < FEWEST_RAYS || bvh.is_cached() {
            return chosen;
        }
        let origin = |&ray: &u32| bytemuck::cast::<_, [f32x4; 2]>(rays[ray as usize])[0];
        let sample = chosen.iter().step_by(chosen.len() / SAMPLES).map(origin);
        let least = sample.clone().fold(f32x4::splat(f32::MAX), f32x4::min);
        let scale = f32x4::splat(SIDE as f32) / (sample.fold(least, f32x4::max) - least);
        let cell = |ray| {
            let place = ((origin(ray) - least) * scale)
                .fast_max(f32x4::ZERO)
                .fast_min(f32x4::splat(SIDE as f32 - 1.0));
            let [x, y, z, _] = place.fast_trunc_int().to_array().map(|x| SPREAD[x as usize % SIDE]);
            x | y << 1 | z << 2
        };
        let pairs = chosen.chunks_exact(2).step_by(chosen.len() / (2 * SAMPLES));
        if pairs.filter(|pair| cell(&pair[0]) >> 6 == cell(&pair[1]) >> 6).count() > SAMPLES / 2 {
            return chosen;
        }
        self.cells.clear();
        self.cells.extend(chosen.iter().map(cell));
        self.starts.clear();
        self.starts.resize(SIDE.pow(3), 0);
        self.cells.iter().for_each(|&cell| self.starts[usize::from(cell)] += 1);
        self.starts.iter_mut().fold(0, |before, count| before + std::mem::replace(count, before));
        self.sorted.resize(chosen.len(), 0);
        for (&cell, &ray) in self.cells.iter().zip(chosen) {
            let next = &mut self.starts[usize::from(cell)];
            self.sorted[*next as usize] = ray;
            *next += 1;
        }
        &self.sorted
    }
}

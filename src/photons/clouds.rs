//! The light table of the bubble clouds: the radiance that leaves a bubble, by cell and direction.
//!
//! It is the power of the photons that left the cell's bubbles into a bin, over the area that
//! those bubbles show and the bin's solid angle.

use super::cells::Cells;
use super::tracer::PhotonState;
use crate::accel::PrimitiveId;
use crate::math::Rgb;
use crate::simd::{Float, Int, Lanes, Mask, inlined, kernel};
use crate::wavefront::{Path, PathHit, Wave};
use crate::world::World;
use rayon::prelude::*;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A cell is lit if it is due this many photons for each bin, on average.
const PHOTONS_A_BIN: f32 = 1.0;
/// A usual photon's power, in the whole numbers in which power is summed.
const UNIT: f32 = (1 << 12) as f32;

pub struct CloudTable {
    pub cells: Cells,
    /// For each cell, 1 if it had photons enough.
    pub lit: Vec<u32>,
    /// All the light, bin by bin.
    pub radiance: Vec<[f32; 3]>,
    /// The part of it that came from a glinting light and met no other cloud bubble on the way.
    /// It is empty if there is no such light.
    pub glints: Vec<[f32; 3]>,
}

/// A table in the making. Its sums are whole numbers, so their order does not matter.
pub struct Deposits {
    cells: Cells,
    areas: Vec<f32>,
    unit_power: f32,
    radiance: Vec<[AtomicU64; 3]>,
    glints: Vec<[AtomicU64; 3]>,
}

impl Deposits {
    /// `power` is that of a usual photon.
    pub fn new((cells, areas): (Cells, Vec<f32>), power: f32, with_glints: bool) -> Self {
        let zeros = |wanted: bool| {
            let bins = if wanted { areas.len() * cells.bins_each() } else { 0 };
            (0..bins).into_par_iter().map(|_| Default::default()).collect()
        };
        Self {
            radiance: zeros(true),
            glints: zeros(with_glints),
            unit_power: power / UNIT,
            cells,
            areas,
        }
    }

    /// Takes the power of the photons that have just left their bubbles.
    pub fn take<L: Lanes>(
        &self,
        world: &World,
        wave: &mut Wave<L, PhotonState<L>>,
        first: usize,
        visits: &mut Vec<u32>,
    ) {
        visits.resize(self.areas.len(), 0);
        kernel!(L, {
            wave.paths.filter_map(
                first,
                inlined!(|live, mut path: Path<L, PhotonState<L>>| {
                    let PhotonState { power: scale, history, .. } = path.payload;
                    let (in_use, cell) =
                        self.cells.of(world, path.ray.after.primitive(), 0.0.into());
                    let bins = self.cells.bin(cell, path.ray.direction, [0.0.into(); 2]).to_array();
                    let power = path.throughput.mul_add(scale / self.unit_power, 0.5.into());
                    let power = [
                        power.x.truncate().to_array(),
                        power.y.truncate().to_array(),
                        power.z.truncate().to_array(),
                    ];
                    let (cells, glints) = (cell.to_array(), history.is_glinted().bits());
                    for lane in (live & in_use & scale.gt(0.0)).lanes() {
                        let tables = [&self.radiance, &self.glints];
                        for table in &tables[..1 + (glints >> lane & 1) as usize] {
                            for (sum, power) in
                                table.get(bins[lane] as usize).into_iter().flatten().zip(&power)
                            {
                                sum.fetch_add((power[lane] as i32).max(0) as u64, Relaxed);
                            }
                        }
                        visits[cells[lane] as usize] += 1;
                    }
                    path.payload.history = in_use.select(history.unglinted(), history);
                    (live, path)
                }),
            );
        });
    }

    /// `visits` gives the photons that came to a cell.
    pub fn into_table(self, visits: impl Fn(usize) -> u32) -> Option<CloudTable> {
        let bins = self.cells.bins_each();
        let per_bin = self.unit_power * bins as f32 / (4.0 * std::f32::consts::PI);
        let radiance = |sums: Vec<[AtomicU64; 3]>| {
            let of_bin = |(bin, sum): (usize, [AtomicU64; 3])| {
                sum.map(|sum| sum.into_inner() as f32 * (per_bin / self.areas[bin / bins]))
            };
            sums.into_par_iter().enumerate().map(of_bin).collect()
        };
        // A cell is judged by the photons due to its area. Judging by those that came would favour
        // the cells that were lucky, and brighten the cloud.
        let cells = 0..self.areas.len();
        let due_per_area = cells.clone().map(|cell| visits(cell) as f32).sum::<f32>()
            / self.areas.iter().sum::<f32>();
        let is_lit = |cell: usize| {
            (self.areas[cell] * due_per_area).min(8.0 * visits(cell) as f32)
                >= PHOTONS_A_BIN * bins as f32
        };
        (!self.areas.is_empty()).then(|| CloudTable {
            lit: cells.map(|cell| u32::from(is_lit(cell))).collect(),
            radiance: radiance(self.radiance),
            glints: radiance(self.glints),
            cells: self.cells,
        })
    }
}

/// A bubble's place in a table.
pub struct Place<L: Lanes> {
    pub in_use: Mask<L>,
    pub is_lit: Mask<L>,
    pub cell: Int<L>,
}

impl CloudTable {
    #[inline(always)]
    pub fn place<L: Lanes>(&self, world: &World, primitive: PrimitiveId<L>) -> Place<L> {
        let (in_use, cell) = self.cells.of(world, primitive, 0.0.into());
        Place { in_use, is_lit: in_use & cell.look_up(&self.lit).eq(1), cell }
    }

    #[inline(always)]
    pub fn read<L: Lanes>(bins: &[[f32; 3]], bin: Int<L>) -> Rgb<L> {
        bin.row_of(bytemuck::cast_slice(bins))
    }

    /// Takes from the photons at lit bubbles the share that the camera's paths read from the table.
    pub fn dim_photons<L: Lanes>(&self, wave: &mut Wave<L, PhotonState<L>>, share: f32) {
        let world = wave.world;
        kernel!(L, {
            wave.hits.filter_map(
                &mut wave.bubbles,
                0,
                inlined!(|live, mut hit: PathHit<L, PhotonState<L>>| {
                    let is_lit = self.place(world, hit.crossing.primitive()).is_lit;
                    let left: Float<L> = is_lit.select((1.0 - share).into(), 1.0.into());
                    hit.path.throughput = hit.path.throughput * left;
                    (live & left.gt(0.0), hit)
                }),
            );
        });
    }
}

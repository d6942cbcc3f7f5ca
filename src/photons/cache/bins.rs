//! The bins of the cache: summing photons in them, and reading light from them.

use super::Cells;
use crate::math::{Rgb, Vector};
use crate::sampling::{DistributionId, Distributions};
use crate::simd::{Float, Int, Lanes, Mask, One, Table, record};
use rayon::prelude::*;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use ultraviolet::Vec3;

/// A usual photon's power, in the whole numbers in which power is summed.
const USUAL_POWER: f32 = (1 << 20) as f32;
/// No photon counts for more, so that no sum overflows.
const MOST_POWER: f32 = (1u64 << 48) as f32;

/// What each bin sums. *Direct* light has left no readable sphere before, and makes the glints.
#[derive(Clone, Copy)]
pub enum Layer {
    /// All the light that leaves the spheres.
    Outgoing,
    /// The direct light that arrives at them, and the directions that it comes from.
    Incident,
    Directions,
}

/// A cache in the making. Its sums are whole numbers, so their order does not matter.
pub struct Deposits<'a> {
    pub cells: &'a Cells,
    unit: f32,
    layers: [Vec<[AtomicU64; 3]>; 3],
}

record! {
    /// All the direct light at a cell, as if it came from one bin's mean direction.
    pub struct Beam<L> {
        pub toward_light: Vector<L>,
        pub irradiance: Rgb<L>,
    }
}

/// Light over the squared index of refraction, by bin.
pub struct RadianceCache {
    outgoing: Vec<[f32; 3]>,
    beams: Table,
    /// For each cell, its beams by their power.
    by_power: Distributions,
    bins_each: u32,
}

impl<'a> Deposits<'a> {
    /// The memory that each bin takes, with the finished cache.
    pub const BYTES_PER_BIN: usize = 3 * (size_of::<[u64; 3]>() + size_of::<[f32; 3]>());

    pub fn new(cells: &'a Cells, usual_power: f32) -> Self {
        let zeros =
            |_| (0..cells.etendues.len()).into_par_iter().map(|_| Default::default()).collect();
        Self { cells, unit: usual_power / USUAL_POWER, layers: std::array::from_fn(zeros) }
    }

    #[inline(always)]
    pub fn add<L: Lanes>(&self, layer: Layer, lanes: Mask<L>, bin: Int<L>, power: Vector<L>) {
        let units = (power * (1.0 / self.unit)).max((-MOST_POWER).into()).min(MOST_POWER.into());
        let (bins, channels) = (bin.to_array(), units.to_arrays());
        for lane in (lanes & power.is_finite() & units.abs().largest().ge(1.0)).lanes() {
            let sums = self.layers[layer as usize].get(bins[lane] as usize).into_iter().flatten();
            for (sum, channel) in sums.zip(&channels) {
                sum.fetch_add(channel[lane] as i64 as u64, Relaxed);
            }
        }
    }

    pub fn finish(self) -> RadianceCache {
        let radiance = |(sums, &etendue): ([AtomicU64; 3], &f32)| {
            let scale = if etendue > 0.0 { self.unit / etendue } else { 0.0 };
            sums.map(|sum| sum.into_inner() as i64 as f32 * scale)
        };
        let [outgoing, incident, directions]: [Vec<_>; 3] = self
            .layers
            .map(|sums| sums.into_par_iter().zip(&self.cells.etendues).map(radiance).collect());

        let (bins_each, mut beams, mut by_power) =
            (self.cells.bins_each(), Table::default(), Distributions::default());
        let solid_angle = 4.0 * std::f32::consts::PI / bins_each as f32;
        for (incident, directions) in incident.chunks(bins_each).zip(directions.chunks(bins_each)) {
            let powers: Vec<f64> =
                incident.iter().map(|rgb| rgb.iter().sum::<f32>().into()).collect();
            let total: f64 = powers.iter().sum();
            by_power.add::<One>(&powers);
            for ((radiance, direction), power) in incident.iter().zip(directions).zip(powers) {
                let (direction, share) =
                    (Vec3::from(*direction) / power as f32, (power / total) as f32);
                let beam = (direction.mag() > 0.0 && share > 0.0).then(|| Beam::<One> {
                    toward_light: <[f32; 3]>::from(direction.normalized()).into(),
                    irradiance: Rgb::from(*radiance) * (solid_angle / share),
                });
                beams.push(
                    beam.unwrap_or(Beam { toward_light: 0.0.into(), irradiance: 0.0.into() }),
                );
            }
        }
        RadianceCache { outgoing, beams, by_power, bins_each: bins_each as u32 }
    }
}

impl RadianceCache {
    #[inline(always)]
    pub fn outgoing<L: Lanes>(&self, bin: Int<L>) -> Rgb<L> {
        bin.row_of(bytemuck::cast_slice(&self.outgoing))
    }

    /// Samples the direct light at a cell.
    #[inline(always)]
    pub fn beam<L: Lanes>(&self, cell: Int<L>, number: Float<L>) -> Beam<L> {
        let beams =
            DistributionId { first: cell * (self.bins_each + 1), count: self.bins_each.into() };
        self.beams.get(cell * self.bins_each + self.by_power.pick(beams, number).index)
    }
}

//! The bins of the cache: summing photons in them, and reading light from them.

use super::{Cell, Cells};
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

/// A cache in the making. Its sums are whole numbers, so their order does not matter.
pub struct Deposits<'a> {
    pub cells: &'a Cells,
    unit: f32,
    /// By bin: all the light that leaves the spheres, the direct light that arrives at them, and
    /// the directions that this comes from. Direct light has left no readable sphere before.
    outgoing: PowerSums,
    incident: PowerSums,
    directions: PowerSums,
    /// By cell: the offsets of the first two, weighted by power.
    moments: [PowerSums; 2],
}

struct PowerSums(Vec<[AtomicU64; 3]>);

impl PowerSums {
    fn zeros(count: usize) -> Self {
        Self((0..count).into_par_iter().map(|_| Default::default()).collect())
    }

    #[inline(always)]
    fn add<L: Lanes>(&self, lanes: Mask<L>, at: Int<L>, units: Vector<L>) {
        let lanes = lanes & units.is_finite() & units.abs().largest().ge(1.0);
        let (at, channels) =
            (at.to_array(), units.max((-MOST_POWER).into()).min(MOST_POWER.into()).to_arrays());
        for lane in lanes.lanes() {
            for (sum, channel) in self.0.get(at[lane] as usize).into_iter().flatten().zip(&channels)
            {
                sum.fetch_add(channel[lane] as i64 as u64, Relaxed);
            }
        }
    }

    fn into_floats(self) -> Vec<[f32; 3]> {
        self.0.into_par_iter().map(|sums| sums.map(|sum| sum.into_inner() as i64 as f32)).collect()
    }
}

/// Photons at the spheres of some cells.
pub struct Arrivals<'a, L: Lanes> {
    pub lanes: Mask<L>,
    pub cell: &'a Cell<L>,
    pub centre: Vector<L>,
    /// Away from the sphere.
    pub direction: Vector<L>,
    pub power: Rgb<L>,
}

record! {
    /// All the direct light at a cell, as if it came from one bin's mean direction.
    pub struct DirectLight<L> {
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
    /// By cell, the relative gradients of the outgoing and of the incident light.
    gradients: [Vec<[f32; 3]>; 2],
}

impl<'a> Deposits<'a> {
    /// The memory that each bin takes, with the finished cache.
    pub const BYTES_PER_BIN: usize = 3 * (size_of::<[u64; 3]>() + size_of::<[f32; 3]>());

    pub fn new(cells: &'a Cells, usual_power: f32) -> Self {
        let [outgoing, incident, directions] = [cells.etendues.len(); 3].map(PowerSums::zeros);
        let moments = [cells.count(); 2].map(PowerSums::zeros);
        Self { cells, unit: usual_power / USUAL_POWER, outgoing, incident, directions, moments }
    }

    #[inline(always)]
    pub fn add_outgoing<L: Lanes>(&self, photons: Arrivals<L>) {
        self.add(&photons, &self.outgoing, &self.moments[0]);
    }

    #[inline(always)]
    pub fn add_incident<L: Lanes>(&self, photons: Arrivals<L>) {
        let (bin, units) = self.add(&photons, &self.incident, &self.moments[1]);
        self.directions.add(photons.lanes, bin, photons.direction * units);
    }

    #[inline(always)]
    fn add<L: Lanes>(
        &self,
        photons: &Arrivals<L>,
        bins: &PowerSums,
        moments: &PowerSums,
    ) -> (Int<L>, Float<L>) {
        let &Arrivals { lanes, cell, centre, direction, power } = photons;
        let (bin, units) = (self.cells.bin(cell.number, direction), power * (1.0 / self.unit));
        bins.add(lanes, bin, units);
        moments.add(lanes, cell.number, cell.offset(centre) * units.mean());
        (bin, units.mean())
    }

    pub fn finish(self) -> RadianceCache {
        let Self { cells, unit, .. } = self;
        let mut layers =
            [self.outgoing, self.incident, self.directions].map(PowerSums::into_floats);
        let [outgoing_moments, incident_moments] = self.moments.map(PowerSums::into_floats);
        let gradients = [
            gradients(cells, &layers[0], &outgoing_moments),
            gradients(cells, &layers[1], &incident_moments),
        ];
        for layer in &mut layers {
            layer.par_iter_mut().zip(&cells.etendues).for_each(|(sums, &etendue)| {
                *sums = sums.map(|sum| if etendue > 0.0 { sum * unit / etendue } else { 0.0 });
            });
        }
        let [outgoing, incident, directions] = layers;

        let (bins_each, mut beams, mut by_power) =
            (cells.bins_each(), Table::default(), Distributions::default());
        let solid_angle = 4.0 * std::f32::consts::PI / bins_each as f32;
        for (incident, directions) in incident.chunks(bins_each).zip(directions.chunks(bins_each)) {
            let powers: Vec<f64> =
                incident.iter().map(|rgb| rgb.iter().sum::<f32>().into()).collect();
            let total: f64 = powers.iter().sum();
            by_power.add::<One>(&powers);
            for ((radiance, direction), power) in incident.iter().zip(directions).zip(powers) {
                let (direction, share) =
                    (Vec3::from(*direction) / power as f32, (power / total) as f32);
                let beam = (direction.mag() > 0.0 && share > 0.0).then(|| DirectLight::<One> {
                    toward_light: <[f32; 3]>::from(direction.normalized()).into(),
                    irradiance: Rgb::from(*radiance) * (solid_angle / share),
                });
                beams.push(
                    beam.unwrap_or(DirectLight {
                        toward_light: 0.0.into(),
                        irradiance: 0.0.into(),
                    }),
                );
            }
        }
        RadianceCache { outgoing, beams, by_power, bins_each: bins_each as u32, gradients }
    }
}

/// The least-squares slope of each cell's light along each axis, over its mean.
fn gradients(cells: &Cells, bins: &[[f32; 3]], moments: &[[f32; 3]]) -> Vec<[f32; 3]> {
    let of_cell = |cell: usize| {
        let bins = &bins[cell * cells.bins_each()..][..cells.bins_each()];
        let (moment, variance) = (moments[cell], cells.variances[cell]);
        let power = bins.as_flattened().iter().sum::<f32>() / 3.0;
        let slope = |axis: usize| moment[axis] / power / (variance[axis] + 1e-3);
        [0, 1, 2].map(|axis| if slope(axis).is_finite() { slope(axis) } else { 0.0 })
    };
    (0..cells.count()).map(of_cell).collect()
}

impl RadianceCache {
    /// The radiance that leaves the sphere at `centre` in a bin of its cell.
    #[inline(always)]
    pub fn outgoing<L: Lanes>(&self, cell: &Cell<L>, centre: Vector<L>, bin: Int<L>) -> Rgb<L> {
        let radiance: Rgb<L> = bin.row_of(bytemuck::cast_slice(&self.outgoing));
        radiance * relative_light(&self.gradients[0], cell, centre)
    }

    /// Samples the direct light at the sphere at `centre`.
    #[inline(always)]
    pub fn beam<L: Lanes>(
        &self,
        cell: &Cell<L>,
        centre: Vector<L>,
        number: Float<L>,
    ) -> DirectLight<L> {
        let beams = DistributionId {
            first: cell.number * (self.bins_each + 1),
            count: self.bins_each.into(),
        };
        let beam: DirectLight<L> =
            self.beams.get(cell.number * self.bins_each + self.by_power.pick(beams, number).index);
        DirectLight {
            irradiance: beam.irradiance * relative_light(&self.gradients[1], cell, centre),
            ..beam
        }
    }
}

/// The light at a point over its mean in the cell. Both ends are cut off alike, which keeps the
/// mean.
#[inline(always)]
fn relative_light<L: Lanes>(gradients: &[[f32; 3]], cell: &Cell<L>, point: Vector<L>) -> Float<L> {
    let gradient: Vector<L> = cell.number.row_of(bytemuck::cast_slice(gradients));
    gradient.dot(cell.offset(point)).clamp(-1.0, 1.0) + 1.0
}

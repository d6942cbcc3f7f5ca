//! A signed distance field of the host, sampled at the corners of cubic cells.

use super::cell::{Cell, GridIndex, HALF_DIAGONAL};
use super::host::{HostSurface, SLACK};
use super::random::StreamKey;
use crate::error::Result;
use crate::math::Bounds;
use crate::progress::Progress;
use rayon::prelude::*;
use ultraviolet::DVec3;

/// About how many cells fill a compact host, and the most that line the surface of a thin one.
const CELLS: f64 = 16_000.0;
/// The most places, used or not, along one axis and in all.
const MOST_ALONG: f64 = 1024.0;
const MOST_PLACES: f64 = 2e6;

pub struct Grid<'a> {
    pub host: &'a HostSurface<'a>,
    pub step: f64,
    /// Those that may hold some of the host, in order of z, y and x.
    pub cells: Vec<Cell>,
    /// The depths of points spread evenly through the host.
    pub depth_samples: Vec<f64>,
    /// The depth of the deepest point: half of the host's width.
    pub deepest: f64,
    corner: DVec3,
    counts: GridIndex,
    /// For each place, 1 more than the number of its cell, or 0.
    numbers: Vec<u32>,
}

impl<'a> Grid<'a> {
    pub fn new(host: &'a HostSurface, progress: &dyn Progress) -> Result<Self> {
        let size = host.bounds.size();
        let step = (libm::cbrt(host.volume / CELLS).max((host.area / CELLS / 2.0).sqrt()))
            .max(size.component_max() / MOST_ALONG)
            .max(libm::cbrt(size.x * size.y * size.z / MOST_PLACES));
        // An even count puts a corner at the middle, where most hosts are deepest.
        let counts = [0, 1, 2].map(|axis| 2 * (size[axis] / step / 2.0).ceil() as usize);
        let mut grid = Self {
            host,
            step,
            cells: Vec::new(),
            depth_samples: Vec::new(),
            deepest: host.volume / host.area,
            corner: host.bounds.centre() - vector(counts) * (step / 2.0),
            counts,
            numbers: vec![0; counts.iter().product()],
        };
        grid.measure(grid.places_near_host(progress)?, progress)?;
        grid.sample_depths();
        Ok(grid)
    }

    /// Halves a cube around the host again and again, dropping the parts that lie outside.
    fn places_near_host(&self, progress: &dyn Progress) -> Result<Vec<GridIndex>> {
        let mut width = self.counts.into_iter().fold(1, usize::max).next_power_of_two();
        let mut places = vec![[0; 3]];
        while width > 1 {
            progress.go_on()?;
            let half = self.step * width as f64 / 2.0;
            let touches = |&&place: &&GridIndex| {
                let depth = self.host.depth(self.point(place, DVec3::zero()) + DVec3::one() * half);
                depth > -2.0 * half * HALF_DIAGONAL * SLACK
            };
            width /= 2;
            let parts = places.par_iter().filter(touches).flat_map_iter(|&at| corners(at, width));
            places = parts.filter(|at| (0..3).all(|axis| at[axis] < self.counts[axis])).collect();
        }
        let mut is_near = vec![false; self.numbers.len()];
        places.into_iter().for_each(|place| is_near[self.slot(place)] = true);
        let [columns, rows, layers] = self.counts;
        let rows = (0..layers).flat_map(|z| (0..rows).map(move |y| (y, z)));
        let all = rows.flat_map(|(y, z)| (0..columns).map(move |x| [x, y, z]));
        Ok(all.filter(|&place| is_near[self.slot(place)]).collect())
    }

    fn measure(&mut self, places: Vec<GridIndex>, progress: &dyn Progress) -> Result<()> {
        let [columns, rows, layers] = self.counts.map(|cells| cells + 1);
        let node = |[x, y, z]: GridIndex| (z * rows + y) * columns + x;
        // NaN marks the corners that no cell needs.
        let mut depths = vec![f64::NAN; columns * rows * layers];
        places.iter().flat_map(|&place| corners(place, 1)).for_each(|at| depths[node(at)] = 0.0);
        depths.par_chunks_mut(columns).enumerate().for_each(|(row, depths)| {
            if !progress.cancelled() {
                self.measure_row(row % rows, row / rows, depths);
            }
        });
        progress.go_on()?;
        self.cells.reserve(places.len());
        for place in places {
            let depths = corners(place, 1).map(|at| depths[node(at)]);
            let (cell, slot) = (Cell::new(place, depths, self.step), self.slot(place));
            if cell.upper_bound > 0.0 {
                self.cells.push(cell);
                self.numbers[slot] = self.cells.len() as u32;
            }
        }
        self.deepest = depths.into_iter().fold(self.deepest, f64::max);
        Ok(())
    }

    /// Fills in the depths that are not NaN. Two neighbours whose distances add up to more than a
    /// step have no surface between them, which spares most of them the test for being inside.
    fn measure_row(&self, y: usize, z: usize, depths: &mut [f64]) {
        let mut last = f64::NAN;
        for (x, depth) in depths.iter_mut().enumerate() {
            if !depth.is_nan() {
                let same_side = |distance: f64| last.abs() + distance > 1.01 * SLACK * self.step;
                let known = |distance| same_side(distance).then_some(last > 0.0);
                *depth = self.host.signed(self.point([x, y, z], DVec3::zero()), 0.0, known);
            }
            last = *depth;
        }
    }

    fn sample_depths(&mut self) {
        let depth_sample = |(number, cell): (usize, &Cell)| {
            let within = StreamKey(0).part(number).stream().in_unit_cube();
            let estimate = cell.estimate(within);
            let measure = || self.host.depth_near(self.point(cell.place, within), 0.0, &estimate);
            if estimate.is_good { estimate.depth } else { measure() }
        };
        let depths = self.cells.par_iter().enumerate().map(depth_sample);
        self.depth_samples = depths.filter(|&depth| depth > 0.0).collect();
        if self.depth_samples.is_empty() {
            self.depth_samples.push(self.deepest);
        }
        self.deepest = self.depth_samples.iter().copied().fold(self.deepest, f64::max);
    }

    /// The point at `within`, from 0 to 1 on each axis, of the cell at `place`.
    pub fn point(&self, place: GridIndex, within: DVec3) -> DVec3 {
        self.corner + (vector(place) + within) * self.step
    }

    pub fn bounds(&self, cell: usize) -> Bounds {
        let corner = |within| self.point(self.cells[cell].place, within);
        Bounds { min: corner(DVec3::zero()), max: corner(DVec3::one()) }
    }

    /// The number of the point's cell, and where in that cell it lies.
    pub fn locate(&self, point: DVec3) -> Option<(usize, DVec3)> {
        let place = self.nearest_place(point);
        let within = (point - self.corner) / self.step - vector(place);
        Some((self.number(place)?, within.clamped(DVec3::zero(), DVec3::one())))
    }

    /// The numbers of the cells that a box overlaps.
    pub fn cells_in(&self, region: Bounds) -> impl Iterator<Item = usize> {
        let [low, high] = [region.min, region.max].map(|point| self.nearest_place(point));
        let span = move |axis: usize| low[axis]..high[axis] + 1;
        let rows = span(2).flat_map(move |z| span(1).map(move |y| (y, z)));
        rows.flat_map(move |(y, z)| span(0).filter_map(move |x| self.number([x, y, z])))
    }

    fn nearest_place(&self, point: DVec3) -> GridIndex {
        let steps = (point - self.corner) / self.step;
        [0, 1, 2].map(|axis| (steps[axis] as usize).min(self.counts[axis] - 1))
    }

    fn number(&self, place: GridIndex) -> Option<usize> {
        (self.numbers[self.slot(place)] as usize).checked_sub(1)
    }

    fn slot(&self, [x, y, z]: GridIndex) -> usize {
        (z * self.counts[1] + y) * self.counts[0] + x
    }
}

fn corners(place: GridIndex, width: usize) -> [GridIndex; 8] {
    std::array::from_fn(|corner| [0, 1, 2].map(|axis| place[axis] + (corner >> axis & 1) * width))
}

fn vector(place: GridIndex) -> DVec3 {
    place.map(|steps| f64::from(steps as u32)).into()
}

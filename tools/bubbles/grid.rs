//! A signed distance field of the host, sampled at the corners of cubic cells.
//!
//! A *place* is any position in the grid. Only those that may hold some of the host have a cell.

use super::cell::{Cell, GridIndex, HALF_DIAGONAL};
use super::host::{HostSurface, SLACK};
use super::random::StreamKey;
use crate::error::Result;
use crate::math::Bounds;
use crate::progress::Progress;
use rayon::prelude::*;
use std::ops::Range;
use ultraviolet::DVec3;

/// About how many cells fill a compact host, and the most that line the surface of a thin one.
const CELLS: f64 = 16_000.0;
/// The most places, used or not, along one axis and in all.
const MOST_ALONG: f64 = 1024.0;
const MOST_PLACES: f64 = 2e6;
/// The places or cells in one task.
const BATCH: usize = 256;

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

enum Side {
    Inside,
    Outside,
    Both,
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

    /// The places that may hold some of the host. A cube around it is subdivided, as an octree is,
    /// wherever the surface may pass through.
    fn places_near_host(&self, progress: &dyn Progress) -> Result<Vec<GridIndex>> {
        let mut width = self.counts.into_iter().fold(1, usize::max).next_power_of_two();
        let (mut blocks, mut is_near) = (vec![[0; 3]], vec![false; self.numbers.len()]);
        while width > 1 {
            progress.go_on()?;
            let sides = blocks.par_chunks(BATCH).flat_map_iter(|blocks| self.sides(blocks, width));
            let mut parts = Vec::new();
            for (block, side) in sides.collect::<Vec<_>>() {
                match side {
                    Side::Outside => {}
                    Side::Both if width > 2 => parts.extend(corners(block, width / 2)),
                    _ => self.rows_of(block, width).for_each(|row| is_near[row].fill(true)),
                }
            }
            parts.retain(|at| (0..3).all(|axis| at[axis] < self.counts[axis]));
            (blocks, width) = (parts, width / 2);
        }
        let [columns, rows, layers] = self.counts;
        let rows = (0..layers).flat_map(|z| (0..rows).map(move |y| (y, z)));
        let mut places = Vec::with_capacity(is_near.iter().filter(|&&near| near).count());
        for ((y, z), row) in rows.zip(is_near.chunks(columns)) {
            places.extend((0..columns).filter(|&x| row[x]).map(|x| [x, y, z]));
        }
        Ok(places)
    }

    /// On which side of the surface each cube of `width` places lies.
    fn sides(&self, blocks: &[GridIndex], width: usize) -> Vec<(GridIndex, Side)> {
        let half = self.step * width as f64 / 2.0;
        let middle = |&block: &GridIndex| self.point(block, DVec3::zero()) + DVec3::one() * half;
        let side = |(block, distance): (&GridIndex, f64)| match () {
            () if distance < 2.0 * half * HALF_DIAGONAL * SLACK => (*block, Side::Both),
            () if self.host.contains(middle(block)) => (*block, Side::Inside),
            () => (*block, Side::Outside),
        };
        blocks.iter().zip(self.host.distances(blocks.iter().map(middle))).map(side).collect()
    }

    /// The slots of each row of a cube of places.
    fn rows_of(&self, block: GridIndex, width: usize) -> impl Iterator<Item = Range<usize>> {
        let [x, y, z] =
            [0, 1, 2].map(|axis| block[axis]..self.counts[axis].min(block[axis] + width));
        let starts = z.flat_map(move |z| y.clone().map(move |y| self.slot([block[0], y, z])));
        starts.map(move |start| start..start + x.len())
    }

    /// Finds the depths at the corners of the places, and makes a cell of each that may be inside.
    fn measure(&mut self, places: Vec<GridIndex>, progress: &dyn Progress) -> Result<()> {
        let [columns, rows, layers] = self.counts.map(|cells| cells + 1);
        let node = |[x, y, z]: GridIndex| (z * rows + y) * columns + x;
        // NaN marks the corners that no cell needs.
        let mut depths = vec![f64::NAN; columns * rows * layers];
        let offsets = corners([0; 3], 1).map(node);
        for &place in &places {
            offsets.iter().for_each(|offset| depths[node(place) + offset] = 0.0);
        }
        depths.par_chunks_mut(columns * rows).enumerate().for_each(|(z, layer)| {
            for (pair, depths) in layer.chunks_mut(2 * columns).enumerate() {
                if !progress.cancelled() {
                    self.measure_rows(2 * pair, z, depths);
                }
            }
        });
        progress.go_on()?;
        self.cells.reserve(places.len());
        for place in places {
            let depths = std::array::from_fn(|corner| depths[node(place) + offsets[corner]]);
            let (cell, slot) = (Cell::new(place, depths, self.step), self.slot(place));
            if cell.upper_bound > 0.0 {
                self.cells.push(cell);
                self.numbers[slot] = self.cells.len() as u32;
            }
        }
        self.deepest = depths.into_iter().fold(self.deepest, f64::max);
        Ok(())
    }

    /// Fills in the depths that are not NaN in up to two rows, which share packets of queries. Two
    /// neighbours whose distances add up to more than a step have no surface between them, which
    /// spares most of them the test for being inside.
    fn measure_rows(&self, y: usize, z: usize, depths: &mut [f64]) {
        let columns = self.counts[0] + 1;
        let rows = depths.len() / columns;
        let mut needed = Vec::with_capacity(depths.len());
        for x in 0..columns {
            let is_needed = |&row: &usize| !depths[row * columns + x].is_nan();
            needed.extend((0..rows).filter(is_needed).map(|row| (x, row)));
        }
        let point = |&(x, row): &(usize, usize)| self.point([x, y + row, z], DVec3::zero());
        for (&(x, row), distance) in
            needed.iter().zip(self.host.distances(needed.iter().map(point)))
        {
            let shows_side = |at: usize| {
                Some(depths[at]).filter(|depth| depth.abs() + distance > 1.01 * SLACK * self.step)
            };
            let neighbour = (x > 0).then(|| shows_side(row * columns + x - 1)).flatten();
            let neighbour = neighbour.or_else(|| (row > 0).then(|| shows_side(x)).flatten());
            depths[row * columns + x] =
                self.host.signed(point(&(x, row)), distance, neighbour.map(|depth| depth > 0.0));
        }
    }

    fn sample_depths(&mut self) {
        let sample = |(batch, cells): (usize, &[Cell])| {
            let (mut depths, mut doubtful) = (Vec::with_capacity(cells.len()), Vec::new());
            for (number, cell) in (batch * BATCH..).zip(cells) {
                let within = StreamKey(0).part(number).stream().in_unit_cube();
                let estimate = cell.estimate(within);
                if !estimate.is_good {
                    doubtful.push((depths.len(), within));
                }
                depths.push(estimate.depth);
            }
            let point = |&(index, within): &(usize, DVec3)| self.point(cells[index].place, within);
            let distances = self.host.distances(doubtful.iter().map(point));
            for (sample @ &(index, within), distance) in doubtful.iter().zip(distances) {
                let is_inside = cells[index].is_inside(within, distance);
                depths[index] = self.host.signed(point(sample), distance, is_inside);
            }
            depths.retain(|&depth| depth > 0.0);
            depths
        };
        let batches: Vec<_> = self.cells.par_chunks(BATCH).enumerate().map(sample).collect();
        self.depth_samples = batches.concat();
        if self.depth_samples.is_empty() {
            self.depth_samples.push(self.deepest);
        }
        self.deepest = self.depth_samples.iter().copied().fold(self.deepest, f64::max);
    }

    /// Twice the greatest depth.
    pub fn width(&self) -> f64 {
        2.0 * self.deepest
    }

    /// Groups of cells that can be filled in parallel: nothing within `reach` of one cell of a
    /// group can meet anything within `reach` of another.
    pub fn phase_groups(&self, reach: f64) -> Vec<Vec<usize>> {
        let period = (2.0 * reach / self.step) as usize + 2;
        // A period past the end of an axis changes no order.
        let periods = self.counts.map(|count| count.min(period));
        let phases = [0, 1, 2].map(|axis| -> Vec<usize> {
            let stride: usize = periods[axis + 1..].iter().product();
            (0..self.counts[axis]).map(|steps| steps % period * stride).collect()
        });
        let mut groups = vec![Vec::new(); periods.iter().product()];
        for (number, &Cell { place: [x, y, z], .. }) in self.cells.iter().enumerate() {
            groups[phases[0][x] + phases[1][y] + phases[2][z]].push(number);
        }
        groups.retain(|group| !group.is_empty());
        groups
    }

    /// The point at `within`, from 0 to 1 on each axis, of the cell at `place`.
    #[inline]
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

#[inline]
fn corners(place: GridIndex, width: usize) -> [GridIndex; 8] {
    std::array::from_fn(|corner| [0, 1, 2].map(|axis| place[axis] + (corner >> axis & 1) * width))
}

#[inline]
fn vector([x, y, z]: GridIndex) -> DVec3 {
    DVec3::new(f64::from(x as u32), f64::from(y as u32), f64::from(z as u32))
}

//! The spheres placed so far, each kept in the cell that holds its centre.

use super::grid::Grid;
use super::host::CLEARANCE;
use super::random::Random;
use super::rejection::{RejectionGrid, touch};
use crate::geometry::Sphere;
use crate::math::{Bounds, double, single};
use wide::f32x4;

pub struct Cloud<'a> {
    pub grid: &'a Grid<'a>,
    cells: Vec<Vec<Sphere>>,
    /// The greatest radius in each cell, and in all.
    largest: Vec<f32>,
    largest_of_all: f32,
}

/// How many spheres each cell held at some moment.
pub struct Checkpoint(Vec<usize>);

impl<'a> Cloud<'a> {
    pub fn new(grid: &'a Grid) -> Self {
        let count = grid.cells.len();
        Self {
            grid,
            cells: vec![Vec::new(); count],
            largest: vec![0.0; count],
            largest_of_all: 0.0,
        }
    }

    pub fn add(&mut self, cell: usize, spheres: &[Sphere]) {
        // Doubling the capacity would cost up to as much memory again as the cloud.
        self.cells[cell].reserve_exact(spheres.len());
        self.cells[cell].extend_from_slice(spheres);
        self.note_radius(cell, spheres.iter().map(|sphere| sphere.radius).fold(0.0, f32::max));
    }

    /// Adds each sphere to the cell that holds it. They must lie in the host.
    pub fn add_anywhere(&mut self, spheres: impl IntoIterator<Item = Sphere>) {
        for sphere in spheres {
            let (cell, _) = self.grid.locate(double(sphere.centre)).expect("cells cover the host");
            self.cells[cell].push(sphere);
            self.note_radius(cell, sphere.radius);
        }
    }

    fn note_radius(&mut self, cell: usize, radius: f32) {
        self.largest[cell] = self.largest[cell].max(radius);
        self.largest_of_all = self.largest_of_all.max(radius);
    }

    /// The candidates that touch neither the cloud nor an earlier one of those chosen.
    pub fn clear_among(&self, candidates: &[Sphere]) -> Vec<Sphere> {
        if candidates.is_empty() {
            return Vec::new();
        }
        let mut rejection = RejectionGrid::new(candidates, self.grid.host.gap as f32);
        rejection.reject_touching(self.near(rejection.bounds()));
        rejection.survivors()
    }

    pub fn is_clear_of(&self, sphere: &Sphere) -> bool {
        if self.largest_of_all == 0.0 {
            return true;
        }
        let gap = self.grid.host.gap;
        let region = Bounds::of([double(sphere.centre)]).grown(room(sphere.radius) + 2.0 * gap);
        self.near(region).flatten().all(|other| !touch(sphere, other, gap as f32))
    }

    /// The spheres that reach into a region, and a few beside them.
    pub fn reaching(&self, region: Bounds) -> Vec<Sphere> {
        let (mut found, reaches) = (Vec::with_capacity(256), reaches(region));
        self.near(region).for_each(|spheres| found.extend(spheres.iter().filter(&reaches)));
        found
    }

    /// The contents of the cells from which a sphere could reach into the region.
    fn near(&self, region: Bounds) -> impl Iterator<Item = &[Sphere]> {
        let reaches = move |&cell: &usize| {
            !self.cells[cell].is_empty()
                && self.grid.bounds(cell).grown(room(self.largest[cell])).overlaps(region)
        };
        let cells = self.grid.cells_in(region.grown(room(self.largest_of_all)));
        cells.filter(reaches).map(|cell| &self.cells[cell][..])
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.cells.iter().map(Vec::len).collect())
    }

    /// The spheres added since the checkpoint, cell by cell.
    pub fn since(&self, checkpoint: &Checkpoint) -> Vec<Sphere> {
        let cells = self.cells.iter().zip(&checkpoint.0);
        cells.map(|(cell, &before)| &cell[before..]).collect::<Vec<_>>().concat()
    }

    /// Removes the spheres added since the checkpoint.
    pub fn restore(&mut self, checkpoint: &Checkpoint) {
        self.cells.iter_mut().zip(&checkpoint.0).for_each(|(cell, &before)| cell.truncate(before));
    }

    /// Keeps `wanted` of the spheres added since the checkpoint, each as likely as any other.
    pub fn thin(&mut self, checkpoint: &Checkpoint, mut wanted: usize, random: &mut Random) {
        let mut left: usize =
            self.cells.iter().zip(&checkpoint.0).map(|(cell, n)| cell.len() - n).sum();
        let cells = self.cells.iter_mut().zip(&checkpoint.0);
        for (cell, &before) in cells.filter(|(cell, before)| cell.len() > **before) {
            for sphere in cell.split_off(before) {
                if random.below(left) < wanted {
                    cell.push(sphere);
                    wanted -= 1;
                }
                left -= 1;
            }
        }
    }
}

/// A test of whether the box around a sphere and its clearance overlaps a region.
pub fn reaches(region: Bounds) -> impl Fn(&&Sphere) -> bool {
    let lanes = |[x, y, z]: [f32; 3], fourth: f32| f32x4::from([x, y, z, fourth]);
    let middle = lanes(single(region.centre()), 0.0);
    let limit = lanes(single(region.size() / 2.0), f32::INFINITY);
    move |sphere| {
        let offset = (bytemuck::cast::<Sphere, f32x4>(**sphere) - middle).abs();
        offset.simd_lt(limit + sphere.radius * CLEARANCE as f32).all()
    }
}

fn room(radius: f32) -> f64 {
    f64::from(radius) * CLEARANCE
}

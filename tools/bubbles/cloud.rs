//! The spheres placed so far, each kept in the cell that holds its centre.

use super::grid::Grid;
use super::host::CLEARANCE;
use super::random::Random;
use super::rejection::{RejectionGrid, touch};
use crate::geometry::Sphere;
use crate::math::{Bounds, double};

pub struct Cloud<'a> {
    grid: &'a Grid<'a>,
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
        // Doubling would cost up to as much memory again as the cloud.
        self.cells[cell].reserve_exact(spheres.len());
        self.cells[cell].extend_from_slice(spheres);
        self.largest[cell] = spheres.iter().map(|s| s.radius).fold(self.largest[cell], f32::max);
        self.largest_of_all = self.largest_of_all.max(self.largest[cell]);
    }

    /// The candidates that touch neither the cloud nor an earlier one of those chosen.
    pub fn clear_among(&self, candidates: &[Sphere]) -> Vec<Sphere> {
        if candidates.is_empty() {
            return Vec::new();
        }
        let mut rejection = RejectionGrid::new(candidates, self.grid.host.gap as f32);
        self.near(rejection.bounds()).for_each(|spheres| rejection.reject_touching(spheres));
        rejection.survivors()
    }

    pub fn is_clear_of(&self, sphere: &Sphere) -> bool {
        let gap = self.grid.host.gap;
        let region = Bounds::of([double(sphere.centre)]).grown(room(sphere.radius) + 2.0 * gap);
        self.near(region).flatten().all(|other| !touch(sphere, other, gap as f32))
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

    /// Keeps `wanted` of the spheres added since the checkpoint, each as likely as any other.
    pub fn thin(&mut self, checkpoint: &Checkpoint, mut wanted: usize, random: &mut Random) {
        let mut left: usize =
            self.cells.iter().zip(&checkpoint.0).map(|(cell, n)| cell.len() - n).sum();
        for (cell, &before) in self.cells.iter_mut().zip(&checkpoint.0) {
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

fn room(radius: f32) -> f64 {
    f64::from(radius) * CLEARANCE
}

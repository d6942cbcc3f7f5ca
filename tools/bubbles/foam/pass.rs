//! One pass over the host, which fills the voids of one range of sizes.

use super::super::ball_volume;
use super::super::cloud::Cloud;
use super::super::grid::Grid;
use super::super::random::StreamKey;
use super::voids::{Neighbours, Walls};
use crate::error::Result;
use crate::geometry::Sphere;
use crate::math::{Bounds, single};
use crate::progress::Progress;
use rayon::prelude::*;
use ultraviolet::DVec3;

/// Seeds for each volume of the pass's smallest bubble: in most passes, and in one along the walls.
const SEEDS: f64 = 0.65;
const WALL_SEEDS: f64 = 2.5;
/// A seed with less room than this share of the smallest radius seldom comes to anything.
const FIRST_ROOM: f64 = 0.4;
/// A seed's neighbours are looked for among those of a block about this many radii wide.
const BLOCK: f64 = 4.0;
/// Cells between two checks for cancellation.
const BATCH: usize = 512;

pub struct FoamPass {
    /// The least and the greatest.
    pub radii: [f64; 2],
    /// Whether it keeps to the bubbles that lie against the host's surface.
    pub lines_walls: bool,
    pub key: StreamKey,
}

impl FoamPass {
    pub fn run(&self, cloud: &mut Cloud, progress: &dyn Progress) -> Result<()> {
        let grid = cloud.grid;
        let seeds = if self.lines_walls { WALL_SEEDS } else { SEEDS };
        let seeds = seeds * grid.step * grid.step * grid.step / ball_volume(self.radii[0]);
        let has_seeds = |&cell: &usize| {
            let is_deep = grid.cells[cell].lower_bound() > self.radii[1];
            seeds + self.key.part(cell).first_unit() >= 1.0 && !(self.lines_walls && is_deep)
        };
        for group in grid.phase_groups(self.reach(grid)) {
            for cells in group.chunks(BATCH) {
                progress.go_on()?;
                let cells: Vec<_> = cells.iter().copied().filter(has_seeds).collect();
                let fill = |&cell: &usize| self.fill(cell, seeds, cloud);
                let bubbles: Vec<_> = cells.par_iter().with_min_len(8).map(fill).collect();
                cloud.add_anywhere(bubbles.into_iter().flatten());
            }
        }
        Ok(())
    }

    /// How far a seed may move.
    fn drift(&self) -> f64 {
        self.radii[usize::from(self.lines_walls)]
    }

    /// How far from its seed a bubble may need space.
    fn reach(&self, grid: &Grid) -> f64 {
        (self.drift() + self.radii[1]) * 1.02 + 2.0 * grid.host.gap
    }

    /// The bubbles that grow from about so many seeds in one cell.
    fn fill(&self, number: usize, seeds: f64, cloud: &Cloud) -> Vec<Sphere> {
        let (grid, mut random) = (cloud.grid, self.key.part(number).stream());
        let (cell, reach) = (&grid.cells[number], self.reach(grid));
        let seeds = (seeds + random.unit()) as usize;
        let mut around = cloud.reaching(grid.bounds(number).grown(reach));
        let old = around.len();

        let along = ((grid.step / (BLOCK * self.radii[1])).round() as usize).max(1);
        let blocks = along * along * along;
        let mut neighbours = Neighbours::new(grid.host.gap as f32);
        for block in 0..blocks {
            let steps = [1, along, along * along].map(|stride| (block / stride % along) as f64);
            let within = |at: DVec3| (DVec3::from(steps) + at) / along as f64;
            let corners =
                [DVec3::zero(), DVec3::one()].map(|at| grid.point(cell.place, within(at)));
            neighbours.gather(&around, Bounds::of(corners).grown(reach));
            for _ in seeds * block / blocks..seeds * (block + 1) / blocks {
                let within = within(random.in_unit_cube());
                let most =
                    self.radii[1] + (self.radii[0] - self.radii[1]) * random.unit() * random.unit();
                let (seed, depth) = (grid.point(cell.place, within), cell.estimate(within));
                let is_too_deep = self.lines_walls && depth.depth - depth.error > most;
                if depth.depth + depth.error < 0.0
                    || is_too_deep
                    || !neighbours.has_room(seed, FIRST_ROOM * self.radii[0])
                {
                    continue;
                }
                let may_touch = depth.depth - depth.error < reach;
                let wall = may_touch.then(|| grid.host.nearest(seed, reach)).flatten();
                let distance = wall.map_or(reach, |wall| (seed - wall).mag());
                let is_inside = || cell.is_inside(within, distance);
                if may_touch && !is_inside().unwrap_or_else(|| grid.host.contains(seed)) {
                    // The ball around the seed is outside too. As an obstacle, it rejects the
                    // later seeds that fall into it without a query.
                    let radius = (0.99 * distance - 2.0 * grid.host.gap).max(0.0) as f32;
                    neighbours.push(&Sphere { centre: single(seed), radius });
                    continue;
                }
                let least = if self.lines_walls { 0.0 } else { FIRST_ROOM * self.radii[0] };
                if distance <= least + grid.host.gap || self.lines_walls && distance > most {
                    continue;
                }
                let walls = Walls::new(grid.host, seed, wall);
                let radii = [self.radii[0], most];
                if let Some((centre, radius)) = neighbours.grow(walls, radii, self.drift()) {
                    let bubble = Sphere { centre: single(centre), radius: radius as f32 };
                    neighbours.push(&bubble);
                    around.push(bubble);
                }
            }
        }
        around.split_off(old)
    }
}

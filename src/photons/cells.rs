//! The cells of each cloud, and the bins of direction in each cell.

use super::targets::Cloud;
use crate::accel::PrimitiveId;
use crate::geometry::Sphere;
use crate::math::{Bounds, Vector, double, single};
use crate::simd::{Float, Int, Lanes, Mask, One, Record, Table, kernel, record};
use crate::world::{Primitive, World, WorldObject};
use rayon::prelude::*;

record! {
    /// The grid of one object. It has no cells unless that is a cloud.
    struct Grid<L> {
        corner: Vector<L>,
        /// One over the width of a cell.
        density: Float<L>,
        counts: Vector<L>,
        first_cell: Int<L>,
    }
}

pub struct Cells {
    /// A [`Grid`] for each object.
    pub grids: Vec<u32>,
    /// Each cell's number among those that are in use, or -1.
    pub numbers: Vec<u32>,
    /// A cell has this many bands of direction from bottom to top, each of twice as many bins.
    pub bands: u32,
}

impl<L: Lanes> Grid<L> {
    /// The cell of a point that is moved by some cells, or the nearest.
    #[inline(always)]
    fn cell(&self, point: Vector<L>, moved: Vector<L>) -> Int<L> {
        let at = (point - self.corner)
            .mul_add(self.density, moved)
            .max(0.0.into())
            .min(self.counts - 1.0);
        let row = at.z.truncate() * self.counts.y.truncate() + at.y.truncate();
        self.first_cell + row * self.counts.x.truncate() + at.x.truncate()
    }
}

impl Cells {
    /// Shares about `budget` cells among the clouds. Returns also the area that the bubbles of each
    /// cell in use show.
    pub fn new(world: &World, clouds: &[Cloud], budget: f64, bands: u32) -> (Self, Vec<f32>) {
        let bubbles: usize = clouds.iter().map(|cloud| cloud.count).sum();
        let mut grids = vec![Grid::<One>::zeroed(); world.objects.len()];
        let (mut numbers, mut areas) = (vec![u32::MAX], Vec::new());
        for cloud in clouds {
            let object = &world.objects[cloud.object];
            let share =
                (budget * cloud.count as f64 / bubbles as f64).clamp(64.0, cloud.count as f64);
            let grid = grid_over(object.bounds, share, numbers.len() as u32);
            let contents = contents(world, object, &grid);
            let is_whole =
                |&(area, bounds): &(f64, Bounds)| area > 0.0 && !is_cut(world, object, bounds);
            let usable: Vec<bool> = contents.par_iter().map(is_whole).collect();
            for ((area, _), usable) in contents.into_iter().zip(usable) {
                numbers.push(if usable { areas.len() as u32 } else { u32::MAX });
                areas.extend(usable.then_some(area as f32));
            }
            grids[cloud.object] = grid;
        }
        let grids = grids.into_iter().collect::<Table>().words().to_vec();
        (Self { grids, numbers, bands }, areas)
    }

    /// The number of the cell that holds a lone sphere, were it moved by some cells, and the lanes
    /// in which that is in use.
    pub fn of<L: Lanes>(
        &self,
        world: &World,
        primitive: PrimitiveId<L>,
        moved: Vector<L>,
    ) -> (Mask<L>, Int<L>) {
        kernel!(L, {
            let grid: Grid<L> = world.primitives.tag(primitive).object().row_of(&self.grids);
            let cell = grid.cell(world.primitives.sphere(primitive).centre, moved);
            let number = grid.first_cell.gt(0).select(cell, 0.into()).look_up(&self.numbers);
            (!number.lt(0), number)
        })
    }

    pub fn bins_each(&self) -> usize {
        2 * (self.bands * self.bands) as usize
    }

    /// The bin of a direction in a cell, were it moved by some bins around and up. All bins have
    /// the same solid angle.
    pub fn bin<L: Lanes>(
        &self,
        cell: Int<L>,
        direction: Vector<L>,
        moved: [Float<L>; 2],
    ) -> Int<L> {
        kernel!(L, {
            let (bands, sectors) = (self.bands as f32, 2 * self.bands);
            let around =
                (direction.x.atan2_turns(direction.z) + 0.5).mul_add(2.0 * bands, moved[0]).floor();
            let around = around
                .lt(0)
                .select(around + sectors, around.lt(sectors).select(around, around - sectors));
            let band = (direction.y + 1.0)
                .mul_add(bands / 2.0, moved[1])
                .clamp(0.0, bands - 1.0)
                .truncate();
            (cell * self.bands + band) * sectors + around
        })
    }
}

fn grid_over(bounds: Bounds, cells: f64, first_cell: u32) -> Grid<One> {
    let size = bounds
        .size()
        .max_by_component(ultraviolet::DVec3::broadcast(bounds.size().component_max() / 16.0));
    let density = libm::cbrt(cells / (size.x * size.y * size.z));
    Grid {
        corner: single(bounds.min).into(),
        density: (density as f32).into(),
        counts: single(size * density).map(f32::ceil).into(),
        first_cell: first_cell.into(),
    }
}

/// For each cell, the area that its lone spheres show and the box around them.
fn contents(world: &World, object: &WorldObject, grid: &Grid<One>) -> Vec<(f64, Bounds)> {
    const CHUNK: usize = 1 << 17;
    let cells = grid.counts.lane(0).iter().product::<f32>() as usize;
    let of_chunk = |(chunk, spheres): (usize, &[Sphere])| {
        let mut contents = vec![(0.0, Bounds::EMPTY); cells];
        for (number, sphere) in (object.numbers.start + (chunk * CHUNK) as u32..).zip(spheres) {
            if world.primitives.tag_of(number).is_lone().any() {
                let cell = (grid.cell(sphere.centre.into(), 0.0.into()) - grid.first_cell).get();
                let ((area, bounds), radius) =
                    (&mut contents[cell as usize], f64::from(sphere.radius));
                *area += std::f64::consts::PI * radius * radius;
                *bounds = bounds.join(Bounds::of([double(sphere.centre)]));
            }
        }
        contents
    };
    let chunks: Vec<_> =
        world.spheres_of(object).par_chunks(CHUNK).enumerate().map(of_chunk).collect();
    let sum = |cell: usize| {
        chunks.iter().fold((0.0, Bounds::EMPTY), |all, chunk| {
            (all.0 + chunk[cell].0, all.1.join(chunk[cell].1))
        })
    };
    (0..cells).map(sum).collect()
}

/// Whether a surface that can hide bubbles may pass through a box. Those on its two sides would
/// then be lit quite differently, and no mean would do for both.
fn is_cut(world: &World, cloud: &WorldObject, bounds: Bounds) -> bool {
    let precedence =
        |number: u32| world.surface(world.primitives.tag_of(number).object()).precedence.get();
    let (own, mut cut) = (precedence(cloud.numbers.start), false);
    world.bvh.near([single(bounds.min), single(bounds.max)], |number| {
        if cut || cloud.numbers.contains(&number) {
            return;
        }
        let tag = world.primitives.tag_of(number);
        let is_small =
            tag.is_lone().any() || world.objects[tag.object().get() as usize].host.is_some();
        let other: Primitive = world.primitives.get(number);
        cut = !is_small
            && precedence(number) <= own
            && other.distances(bounds.centre()).0 <= bounds.size().mag() / 2.0;
    });
    cut
}

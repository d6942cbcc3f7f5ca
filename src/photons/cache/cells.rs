//! The cells of the cache, which are the leaves of a k-d tree, and the bins of direction in each.

use super::Clouds;
use super::exposure::exposed_shares;
use crate::accel::{PrimitiveId, WideSphere};
use crate::geometry::Sphere;
use crate::math::{Bounds, Vector, double, single};
use crate::photons::clusters::{Cluster, clusters};
use crate::simd::{Float, Int, Lanes, Mask, One, Record, Table, kernel, record};
use crate::world::World;
use rayon::prelude::*;
use std::f64::consts::PI;
use std::sync::Arc;
use ultraviolet::DVec3;

/// A cell of this many spheres is a fair mean of them, however large they are.
const CROWD: u32 = 8;
const MOST_CELLS: usize = 4096;
const MOST_BINS: f64 = 1.5e6;

record! {
    struct Node<L> {
        /// 0 to 2, or 3 in a leaf.
        axis: Int<L>,
        position: Float<L>,
        /// The lower of the two children. A leaf is its own.
        first: Int<L>,
        cell: Int<L>,
    }
}

record! {
    pub struct Cell<L> {
        pub number: Int<L>,
        /// The mean étendue of its bins, in empty space.
        pub bin: Float<L>,
        pub width: Float<L>,
        /// The mean of its spheres' centres, weighted by area.
        pub centre: Vector<L>,
        /// Whether its mean may stand for all the light that leaves one of its spheres. If not,
        /// paths and caustic photons go through it exactly.
        pub is_readable: Mask<L>,
    }
}

impl<L: Lanes> Cell<L> {
    /// Where a point lies, in widths from the cell's centre.
    #[inline(always)]
    pub fn offset(&self, point: Vector<L>) -> Vector<L> {
        (point - self.centre) / self.width
    }
}

pub struct Cells {
    clouds: Arc<Clouds>,
    nodes: Table,
    cells: Table,
    /// A cell has this many bands of direction from bottom to top, each of twice as many bins.
    bands: u32,
    /// The étendue of each bin.
    pub(super) etendues: Vec<f32>,
    /// For each cell, the variance of [`Cell::offset`] over its spheres.
    pub(super) variances: Vec<[f32; 3]>,
}

/// The spheres in one cell.
#[derive(Clone)]
pub(super) struct CellContents {
    count: u32,
    /// What they would show if none hid another's surface.
    pub area: f64,
    bounds: Bounds,
    /// The sums of their centres and of the squares of those, each times its area.
    moments: [DVec3; 2],
    /// The precedence of the worst ranked of their surfaces.
    precedence: u32,
    /// The area of those that touch something, and their numbers.
    pub touching_area: f64,
    pub touching: Vec<u32>,
}

impl Cells {
    /// Divides the clouds into about `bins` bins.
    pub fn new(world: &World, clouds: Arc<Clouds>, bins: f64) -> Self {
        // Coarse directions bias a cloud more than coarse cells do, so more bins go mostly to them.
        let bins = bins.min(MOST_BINS);
        let bands = libm::pow(bins / 64.0, 0.3).round().clamp(3.0, 20.0);
        let wanted = ((bins / (2.0 * bands * bands)) as usize).clamp(32, MOST_CELLS);
        let urgency = |spheres: &[Sphere], bounds: Bounds| {
            let pixel = clouds.pixel.at::<One>(single(bounds.centre()).into()).get();
            (spheres.len() as f64).sqrt() * bounds.size().mag() / f64::from(pixel).max(1e-30)
        };
        let tree =
            clusters(&mut clouds.sample.clone(), wanted, |sphere| double(sphere.centre), urgency);

        let mut count = 0;
        let node = |(own, cluster): (u32, &Cluster)| match cluster.split {
            Some(split) => Node::<One> {
                axis: (split.axis as u32).into(),
                position: (split.position as f32).into(),
                first: (split.first as u32).into(),
                cell: 0.into(),
            },
            None => {
                count += 1;
                Node {
                    axis: 3.into(),
                    position: f32::INFINITY.into(),
                    first: own.into(),
                    cell: (count - 1).into(),
                }
            }
        };
        let nodes = (0..).zip(&tree).map(node).collect();
        let mut cells = Self {
            clouds,
            nodes,
            cells: Table::default(),
            bands: bands as u32,
            etendues: Vec::new(),
            variances: Vec::new(),
        };
        cells.measure(world, count as usize);
        cells
    }

    fn measure(&mut self, world: &World, count: usize) {
        let directions: Vec<_> = (0..self.bins_each()).map(|bin| self.direction(bin)).collect();
        let solid_angle = 4.0 * PI / directions.len() as f64;
        let measure = |(number, contents): (usize, CellContents)| {
            let exposed = exposed_shares(world, &contents, &directions);
            let etendues: Vec<f32> =
                exposed.iter().map(|share| (contents.area * solid_angle) as f32 * share).collect();
            let radius = (contents.area / PI / f64::from(contents.count)).sqrt();
            let is_small = self
                .clouds
                .pixel
                .is_small::<One>(single(contents.bounds.centre()).into(), (radius as f32).into());
            let is_mean_fair = contents.count >= CROWD || is_small.any();
            let [centre, squares] = contents.moments.map(|sum| sum / contents.area);
            let width = contents.bounds.grown(radius).size().component_max();
            let cell = Cell::<One> {
                centre: single(centre).into(),
                number: (number as u32).into(),
                bin: (etendues.iter().sum::<f32>() / etendues.len() as f32).into(),
                width: (width as f32).into(),
                is_readable: Mask::splat(is_mean_fair && !self.is_cut(world, &contents, radius)),
            };
            (cell, etendues, single((squares - centre * centre) / (width * width)))
        };
        let measured: Vec<_> =
            self.contents(world, count).into_par_iter().enumerate().map(measure).collect();
        self.cells = measured.iter().map(|(cell, ..)| *cell).collect();
        self.variances = measured.iter().map(|(.., variance)| *variance).collect();
        self.etendues = measured.into_iter().flat_map(|(_, etendues, _)| etendues).collect();
    }

    fn contents(&self, world: &World, count: usize) -> Vec<CellContents> {
        const CHUNK: usize = 1 << 16;
        let empty = CellContents {
            count: 0,
            area: 0.0,
            bounds: Bounds::EMPTY,
            moments: Default::default(),
            precedence: 0,
            touching_area: 0.0,
            touching: Vec::new(),
        };
        let of_chunk = |(chunk, spheres): (usize, &[Sphere])| {
            let mut cells = vec![empty.clone(); count];
            let first = (world.primitives.triangles.len() + chunk * CHUNK) as u32;
            for (number, sphere) in (first..).zip(spheres) {
                if !self.clouds.serves_one(world, number) {
                    continue;
                }
                let cell = &mut cells[self.descend::<One>(sphere.centre.into()).get() as usize];
                let (tag, area) =
                    (world.primitives.tag_of(number), PI * f64::from(sphere.radius).powi(2));
                (cell.count, cell.area) = (cell.count + 1, cell.area + area);
                cell.bounds = cell.bounds.join(Bounds::of([double(sphere.centre)]));
                let (centre, [sum, squares]) = (double(sphere.centre), cell.moments);
                cell.moments = [sum + centre * area, squares + centre * centre * area];
                cell.precedence = cell.precedence.max(world.surface(tag.object()).precedence.get());
                if !tag.is_lone().any() {
                    cell.touching_area += area;
                    cell.touching.push(number);
                }
            }
            cells
        };
        let chunks: Vec<_> =
            world.primitives.spheres.par_chunks(CHUNK).enumerate().map(of_chunk).collect();
        let sum = |cell: usize| {
            chunks.iter().map(|chunk| &chunk[cell]).fold(empty.clone(), |mut all, more| {
                (all.count, all.area) = (all.count + more.count, all.area + more.area);
                all.bounds = all.bounds.join(more.bounds);
                all.moments = [0, 1].map(|at| all.moments[at] + more.moments[at]);
                all.precedence = all.precedence.max(more.precedence);
                all.touching_area += more.touching_area;
                all.touching.extend(&more.touching);
                all
            })
        };
        (0..count).into_par_iter().map(sum).collect()
    }

    /// Whether a surface that can hide spheres or block light may pass through a cell. The spheres
    /// on its two sides would be lit quite differently, and no mean would do for both.
    fn is_cut(&self, world: &World, contents: &CellContents, radius: f64) -> bool {
        let (bounds, mut cut) = (contents.bounds.grown(1.01 * radius), false);
        world.bvh.near([single(bounds.min), single(bounds.max)], |number| {
            let object = world.primitives.tag_of(number).object();
            cut = cut
                || world.objects[object.get() as usize].host.is_none()
                    && world.surface(object).precedence.get() <= contents.precedence
                    && !self.clouds.serves_one(world, number)
                    && world.primitives.get(number).distances(bounds.centre()).0
                        <= bounds.size().mag() / 2.0;
        });
        cut
    }

    pub fn count(&self) -> usize {
        self.etendues.len() / self.bins_each()
    }

    pub fn bins_each(&self) -> usize {
        2 * (self.bands * self.bands) as usize
    }

    /// The lanes in which a dielectric's primitive is a sphere of the cache, and its cell.
    pub fn of<L: Lanes>(
        &self,
        world: &World,
        primitive: PrimitiveId<L>,
        live: Mask<L>,
    ) -> (Mask<L>, Cell<L>) {
        kernel!(L, {
            let served = live & self.clouds.serves(world, primitive);
            if !served.any() {
                return (served, Cell::zeroed());
            }
            let cell = self.at(world.primitives.sphere(primitive).centre);
            (served & cell.bin.gt(0.0), cell)
        })
    }

    /// The radius of a sphere in pixels.
    #[inline(always)]
    pub fn in_pixels<L: Lanes>(&self, sphere: &WideSphere<L>) -> Float<L> {
        sphere.radius / self.clouds.pixel.at(sphere.centre)
    }

    pub fn at<L: Lanes>(&self, point: Vector<L>) -> Cell<L> {
        kernel!(L, self.cells.get(self.descend(point)))
    }

    #[inline(always)]
    fn descend<L: Lanes>(&self, point: Vector<L>) -> Int<L> {
        let mut node: Node<L> = self.nodes.row(0);
        while node.axis.lt(3).any() {
            let along = node.axis.eq(0).select(point.x, node.axis.eq(1).select(point.y, point.z));
            let is_upper = node.axis.lt(3) & along.ge(node.position);
            node = is_upper.select(node.first + 1, node.first).row_of(self.nodes.words());
        }
        node.cell
    }

    /// The bin of a direction in a cell. All bins have the same solid angle.
    pub fn bin<L: Lanes>(&self, cell: Int<L>, direction: Vector<L>) -> Int<L> {
        kernel!(L, {
            let (bands, sectors) = (self.bands as f32, 2.0 * self.bands as f32);
            let around =
                ((direction.x.atan2_turns(direction.z) + 0.5) * sectors).clamp(0.0, sectors - 1.0);
            let band = ((direction.y + 1.0) * (bands / 2.0)).clamp(0.0, bands - 1.0);
            (cell * self.bands + band.truncate()) * (2 * self.bands) + around.truncate()
        })
    }

    /// The direction in the middle of one of a cell's bins.
    fn direction(&self, bin: usize) -> Vector<One> {
        let (bands, bin) = (self.bands as f32, bin as u32);
        let y = ((bin / (2 * self.bands)) as f32 + 0.5) * 2.0 / bands - 1.0;
        let turns = ((bin % (2 * self.bands)) as f32 + 0.5) / (2.0 * bands) - 0.5;
        let ((sin, cos), sideways) = (Float::splat(turns).sin_cos_turns(), (1.0 - y * y).sqrt());
        Vector::new(sin * sideways, y, cos * sideways)
    }
}

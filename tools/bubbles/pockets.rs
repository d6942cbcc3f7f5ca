//! The air channels that a freezing front leaves: thin cones with their tips in the core.
//!
//! So that bubbles avoid a pocket, it is entered in the cloud as a row of spheres ("beads").

use super::Recipe;
use super::amount::{Amount, advice};
use super::cloud::Cloud;
use super::grid::Grid;
use super::random::{Random, StreamKey};
use crate::error::{Error, Result};
use crate::geometry::shapes::turned;
use crate::geometry::{Mesh, Solid, Sphere, repair_watched};
use crate::math::{Affine, double, single};
use crate::progress::Progress;
use ultraviolet::{DMat3, DVec3};

/// Lengths and radii, in halves of the host's width.
const LENGTH: [f64; 2] = [0.15, 0.45];
const RADIUS: [f64; 2] = [0.005, 0.012];
/// Beyond this many, pockets get thinner.
const FULL_SIZE_COUNT: f64 = 300.0;
/// How far a pocket strays from the way out, in radians.
const STRAY: f64 = 0.1;
const SEGMENTS: usize = 8;
/// Beads a radius apart cover a cylinder if they are sqrt(5) / 2 times as thick.
const BEAD: f64 = 1.12;
/// Failures in a row at which the host counts as full.
const MAX_FAILURES: usize = 20_000;

struct Pocket {
    tip: DVec3,
    direction: DVec3,
    length: f64,
    radius: f64,
}

pub fn grow(
    recipe: &Recipe,
    key: StreamKey,
    cloud: &mut Cloud,
    progress: &dyn Progress,
) -> Result<Option<Solid>> {
    let (grid, count) = (cloud.grid, recipe.pockets);
    if count == 0 {
        return Ok(None);
    }
    let tip_depth = (1.0 - recipe.core_share()).clamp(0.3, 0.7) * grid.deepest;
    let band = 0.8 * tip_depth..1.4 * tip_depth;
    let cells: Vec<_> = grid.cells.iter().filter(|cell| cell.upper_bound >= band.start).collect();
    let mut random = key.part(1).stream();
    let mut mesh = Mesh::default();
    for placed in 0..count {
        let mut attempt = || {
            let tip =
                grid.point(cells.get(random.below(cells.len()))?.place, random.in_unit_cube());
            band.contains(&grid.host.depth(tip)).then_some(())?;
            let pocket = Pocket::new(tip, count, grid, &mut random);
            pocket.fits(cloud).then_some(pocket)
        };
        let pocket =
            (0..MAX_FAILURES).take_while(|_| !progress.cancelled()).find_map(|_| attempt());
        progress.go_on()?;
        let Some(pocket) = pocket else {
            let advice = advice(Amount::Count(placed).safe_share(1.0), "Ask for fewer");
            return Err(Error::Invalid(format!(
                "{count} pockets do not fit in the host: {advice}"
            )));
        };
        cloud.add_anywhere(pocket.beads());
        mesh.append(Mesh { uvs: None, ..pocket.mesh(grid.host.origin) });
        progress.report("growing pockets", placed as u64 + 1, count as u64);
    }
    repair_watched(mesh, progress).map(Some)
}

impl Pocket {
    fn new(tip: DVec3, count: usize, grid: &Grid, random: &mut Random) -> Self {
        let (host, deepest) = (grid.host, grid.deepest);
        // Over so wide a span the slope of the depth points away from the core even in a box,
        // where the nearest face would give only six directions.
        let fall = |axis: DVec3| {
            host.depth(tip - axis * (0.6 * deepest)) - host.depth(tip + axis * (0.6 * deepest))
        };
        let outward = DVec3::from(DMat3::identity().cols.map(fall));
        let stray = random.direction() * (STRAY * outward.mag()).max(host.gap);
        let scale = deepest * libm::cbrt(FULL_SIZE_COUNT / count as f64).min(1.0);
        Self {
            tip,
            direction: (outward + stray).normalized(),
            length: random.between(LENGTH) * scale,
            radius: random.between(RADIUS) * scale,
        }
    }

    fn beads(&self) -> impl Iterator<Item = Sphere> {
        (0..=(self.length / self.radius).ceil() as usize).map(|bead| Sphere {
            centre: single(self.tip + self.direction * (bead as f64 * self.radius)),
            radius: (self.radius * BEAD) as f32,
        })
    }

    fn fits(&self, cloud: &Cloud) -> bool {
        let host = cloud.grid.host;
        let needed = host.depth_needed(self.radius * BEAD);
        self.beads().all(|bead| cloud.is_clear_of(&bead))
            && self.beads().all(|bead| host.depth(double(bead.centre)) >= needed)
    }

    /// A cone that ends in a dome.
    fn mesh(&self, origin: DVec3) -> Mesh {
        let dome = [[1.0, 1.0], [0.87, 0.5], [0.5, 0.13], [0.0, 0.0]]
            .map(|[out, back]| [out * self.radius, self.length - back * self.radius]);
        let along = self.direction;
        let aside = if along.x.abs() < 0.5 { DVec3::unit_x() } else { DVec3::unit_y() };
        let across = along.cross(aside).normalized();
        let linear = DMat3::new(across, along, across.cross(along));
        turned(&[&[[0.0; 2]], &dome[..]].concat(), 0.0, SEGMENTS)
            .transformed(&Affine { linear, translation: origin + self.tip })
    }
}

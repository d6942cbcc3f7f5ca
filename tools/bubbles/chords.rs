//! Points on chords between two random points of the host's surface.

use super::host::{HostShape, HostSurface};
use super::random::Random;
use crate::accel::{Bvh, PrimitiveSet, Ray, Splits, Triangle};
use crate::error::Result;
use crate::geometry::{Mesh, area_normal};
use crate::math::single;
use crate::progress::Progress;
use ultraviolet::DVec3;

pub enum Chords<'a> {
    /// `areas` is the running sum over the triangles.
    Mesh {
        mesh: &'a Mesh,
        origin: DVec3,
        areas: Vec<f64>,
        bvh: Bvh,
    },
    Ball {
        centre: DVec3,
        radius: f64,
    },
}

impl<'a> Chords<'a> {
    pub fn new(host: &HostSurface<'a>, progress: &dyn Progress) -> Result<Self> {
        let (mesh, origin) = match host.shape {
            HostShape::Mesh(mesh, _) => (mesh, host.origin),
            HostShape::Ball { radius } => {
                return Ok(Self::Ball { centre: host.bounds.centre(), radius });
            }
        };
        let faces = (0..mesh.triangles.len()).map(|triangle| mesh.corners(triangle));
        let areas = faces.clone().scan(0.0, |sum, corners| {
            *sum += area_normal(corners).mag();
            Some(*sum)
        });
        let triangles: Vec<Triangle> =
            faces.map(|corners| corners.map(|corner| single(corner - origin))).collect();
        // Chords often lie in a face, where spatial splits would change the distance of a hit, and
        // so the bubbles.
        let bvh = Bvh::build_with(PrimitiveSet::new(&triangles, &[]), Splits::None, progress)?;
        Ok(Self::Mesh { mesh, origin, areas: areas.collect(), bvh })
    }

    /// A point of a new chord, unless that chord misses the solid. The middle `core` of a chord
    /// has a uniform density, which falls toward each end as the fourth power of the distance left.
    pub fn point(&self, core: f64, random: &mut Random) -> Option<DVec3> {
        let [from, to] = [(); 2].map(|()| self.on_surface(random));
        let [start, end] = self.stretch_inside(from, to, random)?;
        let ramp = (1.0 - core) / 2.0;
        let along = if random.unit() * (core + 2.0 * ramp / 5.0) < core {
            ramp + core * random.unit()
        } else {
            // The greatest of five uniform numbers has the density 5 x^4.
            let up = ramp * (0..5).map(|_| random.unit()).fold(0.0, f64::max);
            if random.unit() < 0.5 { up } else { 1.0 - up }
        };
        Some(from + (to - from) * (start + (end - start) * along))
    }

    fn on_surface(&self, random: &mut Random) -> DVec3 {
        match self {
            Self::Mesh { mesh, origin, areas, .. } => {
                let area = random.unit() * areas[areas.len() - 1];
                random.in_triangle(mesh.corners(areas.partition_point(|&sum| sum < area)), *origin)
            }
            Self::Ball { centre, radius } => *centre + random.direction() * *radius,
        }
    }

    /// One of the stretches of solid between the two points, in shares of the way from `from`.
    fn stretch_inside(&self, from: DVec3, to: DVec3, random: &mut Random) -> Option<[f64; 2]> {
        let Self::Mesh { bvh, .. } = self else { return Some([0.0, 1.0]) };
        let line = Ray { near: f32::NEG_INFINITY, ..Ray::new(single(from), single(to - from)) };
        let (mut winding, mut start, mut seen, mut chosen) = (0, 0.0, 0, None);
        for hit in bvh.crossings(line) {
            let distance = f64::from(hit.distance);
            if winding == 0 {
                start = distance;
            }
            winding += if hit.entering() { 1 } else { -1 };
            if winding == 0 && (0.0..1.0).contains(&start.midpoint(distance)) {
                seen += 1;
                chosen = if random.below(seen) == 0 { Some([start, distance]) } else { chosen };
            }
        }
        chosen
    }
}

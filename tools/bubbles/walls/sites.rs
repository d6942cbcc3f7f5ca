//! Random points of some surfaces, evenly by area.

use super::super::Host;
use super::super::random::{Random, StreamKey};
use crate::geometry::area_normal;
use crate::math::Bounds;
use std::f64::consts::PI;
use ultraviolet::DVec3;

pub struct Sites<'a> {
    surfaces: Vec<Host<'a>>,
    origin: DVec3,
    /// The number of a surface, and of its triangle.
    patches: Vec<[u32; 2]>,
    /// The running sum over the patches.
    areas: Vec<f64>,
}

#[derive(Clone, Copy)]
pub struct Site {
    pub point: DVec3,
    /// A unit vector out of the surface's front.
    pub normal: DVec3,
    /// The number of the surface.
    pub surface: usize,
}

impl<'a> Sites<'a> {
    /// Leaves out the triangles and balls that miss `region`. It and the sites are relative to
    /// `origin`.
    pub fn new(surfaces: Vec<Host<'a>>, origin: DVec3, region: Bounds) -> Self {
        let region = Bounds { min: region.min + origin, max: region.max + origin };
        let (mut patches, mut areas, mut sum) = (Vec::new(), Vec::new(), 0.0);
        let mut add = |patch: [usize; 2], bounds: Bounds, area: f64| {
            if area > 0.0 && bounds.overlaps(region) {
                sum += area;
                patches.push(patch.map(|number| number as u32));
                areas.push(sum);
            }
        };
        for (number, surface) in surfaces.iter().enumerate() {
            match *surface {
                Host::Ball { radius, .. } => {
                    add([number, 0], surface.bounds(), 4.0 * PI * radius * radius);
                }
                Host::Mesh(mesh) => {
                    for triangle in 0..mesh.triangles.len() {
                        let corners = mesh.corners(triangle);
                        let area = area_normal(corners).mag() / 2.0;
                        add([number, triangle], Bounds::of(corners), area);
                    }
                }
            }
        }
        Self { surfaces, origin, patches, areas }
    }

    pub fn area(&self) -> f64 {
        self.areas.last().copied().unwrap_or(0.0)
    }

    /// A uniform point. There must be some area.
    pub fn sample(&self, random: &mut Random) -> Site {
        let area = random.unit() * self.area();
        let patch = self.patches[self.areas.partition_point(|&sum| sum < area)];
        let [surface, triangle] = patch.map(|number| number as usize);
        let (point, normal) = match self.surfaces[surface] {
            Host::Mesh(mesh) => {
                let corners = mesh.corners(triangle);
                (random.in_triangle(corners, self.origin), area_normal(corners).normalized())
            }
            Host::Ball { centre, radius } => {
                let normal = random.direction();
                (centre - self.origin + normal * radius, normal)
            }
        };
        Site { point, normal, surface }
    }

    /// About how much of the area passes a test.
    pub fn area_where(&self, passes: impl Fn(Site) -> bool) -> f64 {
        const SAMPLES: usize = 400;
        let mut random = StreamKey(0).stream();
        let passed = (0..SAMPLES).filter(|_| passes(self.sample(&mut random))).count();
        self.area() * passed.max(1) as f64 / SAMPLES as f64
    }
}

//! Cutting a world with the plane in which a walk lies.

use super::Walk;
use crate::accel::Triangle;
use crate::math::double;
use crate::world::{World, WorldObject};
use std::collections::BTreeMap;
use ultraviolet::{DVec2, DVec3};

/// A plane in the world's frame, with axes that run rightward and downward on the page.
pub struct Plane {
    origin: DVec3,
    right: DVec3,
    down: DVec3,
    normal: DVec3,
}

/// Where a plane cuts an object.
#[derive(Default)]
pub struct Outline {
    /// Polylines. Those of a solid are closed, and wind the other way round a cavity.
    pub lines: Vec<Vec<DVec2>>,
    /// Centres and radii.
    pub circles: Vec<(DVec2, f64)>,
}

impl Plane {
    /// The plane of the first ray and the point that strays farthest from it. If none strays, the
    /// most upright one.
    pub fn of(walk: &Walk, world: &World) -> Self {
        let (from, along) = (DVec3::from(walk.from), DVec3::from(walk.direction));
        let offsets = walk.steps.iter().map(|step| DVec3::from(step.point) - from);
        let strays = offsets.filter(|offset| along.cross(*offset).mag() > 1e-4 * offset.mag());
        let widest =
            strays.map(|offset| along.cross(offset)).max_by(|a, b| a.mag().total_cmp(&b.mag()));
        let upright_beside =
            |axis: DVec3| if axis.y.abs() < 0.99 { DVec3::unit_y() } else { DVec3::unit_z() };
        let normal = widest.unwrap_or(along.cross(upright_beside(along))).normalized();
        let level = upright_beside(normal).cross(normal).normalized();
        let right = if level.dot(along) < 0.0 { -level } else { level };
        Self { origin: from - world.origin, right, down: level.cross(normal), normal }
    }

    /// Where a point falls on the page.
    pub fn project(&self, point: DVec3) -> DVec2 {
        DVec2::new(self.right.dot(point - self.origin), self.down.dot(point - self.origin))
    }

    /// How far a point is from the plane, with a sign.
    pub fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point - self.origin)
    }

    pub fn cut(&self, object: &WorldObject, world: &World) -> Outline {
        let (mut outline, mut segments) = (Outline::default(), BTreeMap::<_, Vec<_>>::new());
        let primitives = &world.primitives;
        for number in object.numbers.clone().map(|number| number as usize) {
            if let Some(triangle) = primitives.triangles.get(number) {
                if let Some([start, end]) = self.segment(triangle) {
                    segments.entry(bits(start)).or_default().push([start, end]);
                }
                continue;
            }
            let sphere = primitives.spheres[number - primitives.triangles.len()];
            let centre = double(sphere.centre);
            let squared = f64::from(sphere.radius).powi(2) - self.height(centre).powi(2);
            outline.circles.extend((squared > 0.0).then(|| (self.project(centre), squared.sqrt())));
        }
        for start in segments.keys().copied().collect::<Vec<_>>() {
            while let Some(first) = segments.get_mut(&start).and_then(Vec::pop) {
                let mut line = first.to_vec();
                while let Some([_, end]) =
                    segments.get_mut(&bits(line[line.len() - 1])).and_then(Vec::pop)
                {
                    line.push(end);
                }
                outline.lines.push(line);
            }
        }
        outline
    }

    /// A triangle's cut, from the edge that rises through the plane to the one that falls. Each
    /// edge is interpolated from its low end, so that neighbouring triangles find the same bits.
    fn segment(&self, triangle: &Triangle) -> Option<[DVec2; 2]> {
        let [a, b, c] = triangle.map(double);
        let cut = |edges: [[DVec3; 2]; 3]| {
            edges.into_iter().find_map(|[low, high]| {
                let (below, above) = (self.height(low), self.height(high));
                (below < 0.0 && above >= 0.0)
                    .then(|| self.project(low + (high - low) * (below / (below - above))))
            })
        };
        Some([cut([[a, b], [b, c], [c, a]])?, cut([[b, a], [c, b], [a, c]])?])
    }
}

fn bits(point: DVec2) -> [u64; 2] {
    [point.x.to_bits(), point.y.to_bits()]
}

//! Giving each `plane` its triangles: a floor so large that no edge of it is in sight.
//!
//! Its size depends on the other objects alone, so that one world suits every camera.

use super::placement::Placement;
use crate::geometry::{Corners, MAX_COORDINATE, Mesh, shapes};
use crate::math::{Affine, Bounds};
use crate::scene::{Camera, Object, Projection, Scene, Shape};
use ultraviolet::{DMat3, DVec3, Vec2};

/// The edge is at least this many spans (diagonals of the scene's box) away. From 50 spans above
/// the floor, that is within a pixel of the horizon in an ordinary view.
const REACH: f64 = 1e5;
/// The same for a scene so large that `REACH` would pass the limit on coordinates.
const LEAST_REACH: f64 = 2000.0;
/// The span that is assumed of a scene with nothing but planes, whatever its unit of length.
const LONE_SPAN: f64 = 1e4;
/// How many times wider each ring is than the one within; the last factor repeats. Rings near the
/// objects are narrow, for precision, and far ones wide, since every ray is tested against each.
const RING_GROWTH: [f64; 5] = [8.0, 8.0, 16.0, 32.0, 64.0];

/// The planes of a scene, and what they are fitted to.
#[derive(Clone, Debug)]
pub struct Planes {
    /// Each plane's index among the objects, and its place.
    pub placements: Vec<(usize, Placement)>,
    /// The box under which they are centred.
    pub subject: Bounds,
    /// The box around all the other objects.
    pub bounds: Bounds,
}

impl Scene {
    /// A copy whose planes are sized from the camera, bit for bit as in version 0.1.0, or None if
    /// it has no plane. The EXRs and photon maps of that version hold a hash of such a scene.
    pub(crate) fn with_version_1_planes(&self) -> Option<Scene> {
        (!self.planes.placements.is_empty()).then(|| {
            let mut scene = self.clone();
            let floor = |centre| self.planes.version_1_floor(centre, &self.settings.camera);
            for (index, placement) in &self.planes.placements {
                let mesh = placed(placement, self.planes.subject.centre(), floor);
                let object = &mut scene.objects[*index];
                (object.shape, object.is_plane) = (Shape::Mesh { mesh, shells: Vec::new() }, false);
            }
            scene
        })
    }
}

impl Planes {
    pub fn tessellate(&self, objects: &mut [Object]) {
        for (index, placement) in &self.placements {
            let mesh = if self.bounds.is_empty() {
                let own = placement.transform.translation;
                placed(placement, own, |_| floor(placement.stretch().component_max(), LONE_SPAN))
            } else {
                placed(placement, self.subject.centre(), |centre| self.floor_under_subject(centre))
            };
            objects[*index].shape = Shape::Mesh { mesh, shells: Vec::new() };
        }
    }

    fn floor_under_subject(&self, centre: DVec3) -> Mesh {
        let span = self.bounds.join(self.subject).join(Bounds::of([centre])).size().mag();
        floor(self.subject.size().mag(), span)
    }

    /// Its edge is 2,000 times as far away as the camera and the objects are.
    fn version_1_floor(&self, centre: DVec3, camera: &Camera) -> Mesh {
        let view = match camera.projection {
            Projection::Orthographic { height } => height,
            Projection::Perspective { .. } => 0.0,
        };
        let around = self.bounds.join(self.subject).join(Bounds::of([centre, camera.position]));
        let reach = 2000.0 * (around.size().mag() + view);
        let inner = self.subject.size().mag().min(reach);
        let rings = (libm::log(reach / inner) / libm::log(8.0)).ceil() as usize;
        let half_width = |ring| inner * libm::pow(reach / inner, ring as f64 / rings as f64);
        shapes::plane(&(0..rings).map(half_width).chain([reach]).collect::<Vec<_>>())
    }
}

/// A floor whose middle square suits a subject of this `size`, in a scene that is `span` across.
fn floor(size: f64, span: f64) -> Mesh {
    let wanted = (REACH * span).min(MAX_COORDINATE.max(LEAST_REACH * span));
    let mut half_widths = vec![size];
    for ring in 0.. {
        let outer = half_widths[ring];
        if outer >= wanted {
            break;
        }
        let next = outer * RING_GROWTH[ring.min(RING_GROWTH.len() - 1)];
        half_widths.push(next.min(wanted.max(MAX_COORDINATE)));
    }
    shapes::plane(&half_widths)
}

/// A floor centred under `point`. A texture repeats once in each unit of the plane's own space.
fn placed(placement: &Placement, point: DVec3, floor: impl Fn(DVec3) -> Mesh) -> Mesh {
    let [x, y, z] = placement.transform.linear.cols;
    let normal = z.cross(x).normalized();
    let normal = normal * normal.dot(y).signum();
    let centre = point - normal * normal.dot(point - placement.transform.translation);
    let along = x.normalized();
    let linear = DMat3::new(along, normal, along.cross(normal));
    let mut mesh = floor(centre).transformed(&Affine { linear, translation: centre });

    let to_own_space = placement.transform.inverse();
    // Counting from a whole number of repeats near the centre keeps f32 precise there.
    let start = to_own_space.point(centre).map(f64::floor);
    let uv = |&position: &DVec3| {
        let own = to_own_space.point(position) - start;
        Vec2::new(own.x as f32, -own.z as f32)
    };
    mesh.uvs = Some(Corners {
        values: mesh.positions.iter().map(uv).collect(),
        indices: mesh.triangles.clone(),
    });
    mesh
}

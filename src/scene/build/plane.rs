//! Giving each `plane` its triangles: a floor so large that no edge of it is in sight.

use super::placement::Placement;
use crate::geometry::{Corners, Mesh, shapes};
use crate::math::{Affine, Bounds};
use crate::scene::{Camera, Object, Projection, Scene, Shape};
use ultraviolet::{DMat3, DVec3, Vec2};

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
    #[allow(dead_code)]
    pub(crate) fn with_version_1_planes(&self) -> Option<Scene> {
        (!self.planes.placements.is_empty()).then(|| {
            let mut scene = self.clone();
            let floor = |centre| self.planes.version_1_floor(centre, &self.settings.camera);
            self.planes.tessellate_with(&mut scene.objects, floor);
            scene
        })
    }
}

impl Planes {
    pub fn tessellate(&self, objects: &mut [Object], camera: &Camera) {
        self.tessellate_with(objects, |centre| self.version_1_floor(centre, camera));
    }

    /// `floor` gives the triangles, about the origin, of a plane that is to lie around a point.
    fn tessellate_with(&self, objects: &mut [Object], floor: impl Fn(DVec3) -> Mesh) {
        for (index, placement) in &self.placements {
            let mesh = placed(placement, self.subject, &floor);
            objects[*index].shape = Shape::Mesh { mesh, shells: Vec::new() };
        }
    }

    /// Its edge is 2,000 times as far away as the camera and the objects are.
    fn version_1_floor(&self, centre: DVec3, camera: &Camera) -> Mesh {
        let view = match camera.projection {
            Projection::Orthographic { height } => height,
            Projection::Perspective { .. } => 0.0,
        };
        let around = self.bounds.join(self.subject).join(Bounds::of([centre, camera.position]));
        shapes::plane(self.subject.size().mag(), 2000.0 * (around.size().mag() + view))
    }
}

/// A floor centred under `subject`. A texture repeats once in each unit of the plane's own space.
fn placed(placement: &Placement, subject: Bounds, floor: impl Fn(DVec3) -> Mesh) -> Mesh {
    let [x, y, z] = placement.transform.linear.cols;
    let normal = z.cross(x).normalized();
    let normal = normal * normal.dot(y).signum();
    let centre =
        subject.centre() - normal * normal.dot(subject.centre() - placement.transform.translation);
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

//! Sizing a floor so that no edge of it is in sight.

use super::model::{Camera, Projection};
use super::placement::Placement;
use crate::geometry::{Corners, Mesh, shapes};
use crate::math::{Affine, Bounds};
use ultraviolet::{DMat3, DVec3, Vec2};

/// The edge lies this many times as far away as the camera and the objects do, which puts it
/// within a pixel of the horizon in an ordinary view.
const REACH: f64 = 2000.0;

/// A plane centred under `subject`, for a scene whose other objects lie in `bounds`.
/// A texture repeats once in each unit of the plane's own space.
pub fn mesh(placement: &Placement, subject: Bounds, bounds: Bounds, camera: &Camera) -> Mesh {
    let [x, y, z] = placement.transform.linear.cols;
    let normal = z.cross(x).normalized();
    let normal = normal * normal.dot(y).signum();
    let centre =
        subject.centre() - normal * normal.dot(subject.centre() - placement.transform.translation);

    let view = match camera.projection {
        Projection::Orthographic { height } => height,
        Projection::Perspective { .. } => 0.0,
    };
    let span = bounds.join(subject).join(Bounds::of([centre, camera.position])).size().mag() + view;
    let along = x.normalized();
    let linear = DMat3::new(along, normal, along.cross(normal));
    let mut mesh = shapes::plane(subject.size().mag(), REACH * span)
        .transformed(&Affine { linear, translation: centre });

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

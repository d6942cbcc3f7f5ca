use super::*;
use crate::geometry::{Mesh, Repairs, area_normal, repair};
use crate::math::Affine;
use crate::math::double;
use std::collections::BTreeMap;
use std::f64::consts::PI;
use ultraviolet::{DMat3, DVec3};

const WAVES: Waves = Waves { height: 0.02, size: 0.5, seed: 1 };

/// The edges that no triangle runs the other way.
fn open_edges(mesh: &Mesh) -> usize {
    let mut runs = BTreeMap::new();
    for &[a, b, c] in &mesh.triangles {
        for edge in [(a, b), (b, c), (c, a)] {
            assert_eq!(runs.insert(edge, ()), None, "an edge is run twice one way");
        }
    }
    runs.keys().filter(|&&(a, b)| !runs.contains_key(&(b, a))).count()
}

/// The greatest angle between a shading normal and its triangle's, in degrees.
fn worst_normal(mesh: &Mesh) -> f64 {
    let normals = mesh.normals.as_ref().unwrap();
    let cosines = (0..mesh.triangles.len()).flat_map(|t| {
        normals
            .of(t)
            .map(|normal| double(normal.into()).dot(area_normal(mesh.corners(t)).normalized()))
    });
    cosines.fold(1.0, f64::min).acos().to_degrees()
}

#[track_caller]
fn assert_solid(mesh: Mesh, volume: f64, tolerance: f64) {
    assert_eq!(open_edges(&mesh), 0);
    let solid = repair(mesh.clone());
    assert_eq!((solid.repairs, &solid.mesh), (Repairs::default(), &mesh));
    assert!((solid.volume / volume - 1.0).abs() < tolerance, "{} for {volume}", solid.volume);
}

#[test]
fn a_sharp_box_is_twelve_flat_triangles() {
    let mesh = cuboid([1.0, 2.0, 3.0].into(), 0.0, None);
    assert_eq!((mesh.triangles.len(), mesh.normals.is_some()), (12, false));
    assert_solid(mesh, 6.0, 1e-12);
}

#[test]
fn rounded_boxes_have_steiners_volume_up_to_half_the_least_edge() {
    for ([x, y, z], r) in [([1.0, 2.0, 3.0], 0.1), ([1.0, 2.0, 3.0], 0.5), ([2.0; 3], 1.0)] {
        let [a, b, c] = [x, y, z].map(|edge| edge - 2.0 * r);
        let volume = a * b * c
            + 2.0 * r * (a * b + b * c + c * a)
            + PI * r * r * (a + b + c + 4.0 / 3.0 * r);
        let mesh = cuboid([x, y, z].into(), r, None);
        assert!(worst_normal(&mesh) < 7.5, "{}", worst_normal(&mesh));
        assert_solid(mesh, volume, 0.01);
    }
}

#[test]
fn waves_move_the_surface_and_its_normals_with_it() {
    let mesh = cuboid(DVec3::broadcast(2.0), 0.0, Some(WAVES));
    let rise = mesh.bounds().max.y - 1.0;
    assert!(0.5 * WAVES.height < rise && rise < 2.0 * WAVES.height, "{rise}");
    let calm = cuboid(DVec3::broadcast(2.0), 0.0, Some(Waves { height: 1e-12, ..WAVES }));
    let flat = Mesh { normals: calm.normals, ..mesh.clone() };
    assert!(worst_normal(&mesh) < worst_normal(&flat) * 0.6);
    assert_solid(mesh, 8.0, 0.02);
    assert_eq!(open_edges(&cuboid(DVec3::broadcast(2.0), 0.2, Some(WAVES))), 0);
}

#[test]
fn turned_shapes_have_their_textbook_volumes() {
    let shapes = [
        (ball(2.0), 32.0 / 3.0 * PI),
        (cylinder(1.0, 3.0, 0.0), 3.0 * PI),
        (cylinder(1.0, 3.0, 1.0), PI + 4.0 / 3.0 * PI),
        (cylinder(0.3, 0.6, 0.3), 0.036 * PI),
        (cylinder(2.0, 2.0, 1.0), 2.0 * PI + PI * PI + 4.0 / 3.0 * PI),
        (lathe(&[[1.0, 0.0], [0.0, 3.0]], 0.0), PI),
        (lathe(&[[0.0, 3.0], [1.0, 0.0], [0.0, 0.0]], 0.0), PI),
        (lathe(&[[2.0, 0.0], [4.0, 0.0], [4.0, 2.0], [2.0, 2.0], [2.0, 0.0]], 1.0), 6.0 * PI * PI),
        (lathe(&[[2.0, 0.0], [2.0, 3.0], [1.0, 3.0], [1.0, 1.0]], 0.05), 10.0 * PI),
    ];
    for (mesh, volume) in shapes {
        assert!(worst_normal(&mesh) < 5.0, "{} at {volume}", worst_normal(&mesh));
        assert_solid(mesh, volume, 0.006);
    }
}

#[test]
fn a_gentle_bend_has_one_normal_and_a_corner_two() {
    let mesh = lathe(&[[1.0, 0.0], [1.2, 1.0], [1.0, 2.0]], 0.0);
    let slopes_at = |y: f64| {
        let corners = (0..mesh.triangles.len())
            .flat_map(|t| mesh.corners(t).into_iter().zip(mesh.normals.as_ref().unwrap().of(t)));
        let there = corners.filter(|(point, _)| point.y == y);
        there.map(|(_, n)| ((n.y * 100.0).round() as i32, ())).collect::<BTreeMap<_, _>>().len()
    };
    assert_eq!((slopes_at(0.0), slopes_at(1.0)), (2, 1));
}

#[test]
fn a_profile_that_encloses_nothing_gives_no_triangles() {
    for profile in [&[][..], &[[1.0, 0.0]], &[[1.0, 0.0], [2.0, 0.0]], &[[0.0, 0.0], [0.0, 1.0]]] {
        assert!(lathe(profile, 0.1).triangles.is_empty());
    }
}

#[test]
fn sheets_face_up_and_are_open_only_at_their_rim() {
    for (mesh, area) in
        [(rectangle([2.0, 3.0]), 6.0), (plane(&[2.0, 50.0, 1e4]), 4e8), (plane(&[1.0]), 4.0)]
    {
        assert!((0..mesh.triangles.len()).all(|t| area_normal(mesh.corners(t)).y > 0.0));
        assert_eq!(open_edges(&mesh), 4);
        assert!((mesh.area() / area - 1.0).abs() < 1e-12);
    }
}

#[test]
fn a_mirrored_and_stretched_shape_still_faces_outward() {
    let linear = DMat3::from_nonuniform_scale([-1.0, 2.0, 1.5].into());
    let mesh = ball(1.0).transformed(&Affine { linear, translation: DVec3::unit_x() });
    assert!(worst_normal(&mesh) < 6.0);
    assert_solid(mesh, 4.0 * PI, 0.005);
}

#[test]
fn smoothing_rounds_a_cylinders_side_and_keeps_its_rims() {
    let exact = cylinder(1.0, 1.0, 0.0);
    let smoothed = Mesh { normals: None, ..exact.clone() }.smoothed(30.0);
    for t in 0..exact.triangles.len() {
        let [found, wanted] = [&smoothed, &exact].map(|mesh| mesh.normals.as_ref().unwrap().of(t));
        assert!((0..3).all(|corner| (found[corner] - wanted[corner]).mag() < 0.012));
    }
}

#[test]
fn a_subset_keeps_its_corners_and_nothing_else() {
    let whole = cuboid(DVec3::one(), 0.0, None);
    let part = whole.subset(|t| t == 4 || t == 5);
    assert_eq!((part.positions.len(), part.corners(1)), (4, whole.corners(5)));
    assert_eq!(part.uvs.unwrap().of(1), whole.uvs.unwrap().of(5));
}

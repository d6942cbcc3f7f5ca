use super::*;
use crate::scene::{Light, RawGeometry};

fn front(mesh: &Mesh) -> DVec3 {
    let [a, b, c] = mesh.corners(0);
    (b - a).cross(c - a).normalized()
}

fn signed_volume(mesh: &Mesh) -> f64 {
    let cone = |[a, b, c]: [DVec3; 3]| a.dot(b.cross(c)) / 6.0;
    (0..mesh.triangles.len()).map(|triangle| cone(mesh.corners(triangle))).sum()
}

#[test]
fn placement_scales_then_turns_about_x_y_z_then_moves() {
    let scene =
        load(&format!("{CUBE}scale = [1, 2, 3]\nrotate = [90, 90, 0]\nposition = [10, 0, 0]"));
    let bounds = scene.objects[0].shape.bounds();
    assert_eq!((bounds.min, bounds.max), (DVec3::new(8.0, -3.0, -1.0), DVec3::new(12.0, 3.0, 1.0)));
    assert_near(scene.objects[0].frame.point(DVec3::unit_y()), [11.0, 0.0, 0.0]);
}

#[test]
fn look_at_turns_the_front_toward_the_point() {
    for (target, normal) in [("[4, 5, 0]", [0.6, 0.8, 0.0]), ("[1, -7, 0]", [0.0, -1.0, 0.0])] {
        let sheet =
            "[[objects]]\nshape = 'rectangle'\nsize = 1\nmaterial = 'matt'\nposition = [1, 1, 0]";
        assert_near(
            front(mesh(&load(&format!("{MATT}{sheet}\nlook_at = {target}")).objects[0])),
            normal,
        );
    }
}

#[test]
fn a_mirrored_solid_still_faces_out() {
    let scene = load(&format!("{CUBE}scale = [-1, 1, 2]"));
    assert!((signed_volume(mesh(&scene.objects[0])) - 16.0).abs() < 1e-9);
}

#[test]
fn only_an_uneven_scale_makes_a_sphere_a_mesh() {
    let scene = load(&format!(
        "{BALL}copies = [{{ scale = [-2, 2, 2], rotate = [10, 20, 30] }}, {{ scale = [1, 2, 3] }}]"
    ));
    assert_eq!(spheres(&scene.objects[0]).spheres[0].radius, 2.0);
    let Shape::Mesh { mesh, shells } = &scene.objects[1].shape else { panic!() };
    assert_eq!(shells.len(), mesh.triangles.len());
    assert!((signed_volume(mesh) / (8.0 * std::f64::consts::PI) - 1.0).abs() < 0.01);
}

#[test]
fn each_copy_has_its_own_bubbles_with_radii_in_scene_units() {
    let keys = "name = 'c'\nscale = 10\ncopies = [{}, { position = [50, 0, 0] }]";
    let scene = load(&format!("{CUBE}{keys}\nbubbles = {{ count = 200, radius = 0.1 }}"));
    let listed: Vec<_> = scene.objects.iter().map(|object| (&*object.name, object.host)).collect();
    assert_eq!(
        listed,
        [("c[1]", None), ("c[1]/bubbles", Some(0)), ("c[2]", None), ("c[2]/bubbles", Some(2))]
    );
    let [first, second] = [1, 3].map(|index| spheres(&scene.objects[index]));
    assert_eq!(second.spheres.len(), 200);
    assert!(second.spheres.iter().all(|bubble| (0.05..0.2).contains(&bubble.radius)));
    assert!(second.bounds().min.x > 40.0);
    assert!((first.centre(&first.spheres[0]).y - second.centre(&second.spheres[0]).y).abs() > 1e-3);
}

#[test]
fn a_declared_material_shadows_a_built_in_one_but_not_the_air_in_bubbles() {
    let materials =
        "[materials.ice]\ntype = 'dielectric'\nior = 2\n[materials.air]\ntype = 'metal'\n";
    let scene = load(&format!("{materials}{BALL}bubbles = {{ count = 10 }}"));
    let ior = |object: &Object| scene.materials[object.material].dielectric().unwrap().ior;
    assert_eq!(scene.objects.iter().map(ior).collect::<Vec<_>>(), [2.0, 1.0]);
}

#[test]
fn a_dielectric_shows_its_colour_through_the_stated_distance() {
    let scene = load(&format!(
        "[materials.ice]\ntype = 'dielectric'\ncolor = [1, 0.5, 0]\ncolor_distance = 4\n{BALL}"
    ));
    let absorption = scene.materials[0].dielectric().unwrap().absorption;
    assert!(absorption[2].is_finite());
    assert_near(absorption.map(|rate| f64::from(-4.0 * rate).exp()).into(), [1.0, 0.5, 1e-6]);
}

#[test]
fn names_do_not_follow_the_order_of_the_file() {
    let [left, right] = [-3, 3].map(|x| format!("{BALL}position = [{x}, 0, 0]\n"));
    let (one, other) = (load(&format!("{left}{right}")), load(&format!("{right}{left}")));
    assert_ne!(one.objects[0].name, one.objects[1].name);
    assert_eq!(one.objects[0].name, other.objects[1].name);
}

#[test]
fn the_default_camera_fills_an_image_of_any_aspect_and_ignores_the_floor() {
    for [width, height] in [[800.0, 200.0], [200.0, 800.0]] {
        let floor = "[[objects]]\nshape = 'plane'\nmaterial = 'matt'\n";
        let scene = load(&format!(
            "[render]\nsize = [{width}, {height}]\n{MATT}{floor}{CUBE}position = [1e4, 1, 0]"
        ));
        let camera = scene.settings.camera;
        let forward = (camera.look_at - camera.position).normalized();
        let right = forward.cross(camera.up).normalized();
        let offset = |&corner: &DVec3| {
            let ray = corner - camera.position;
            let across =
                (ray.dot(right).abs() * height / width).max(ray.dot(right.cross(forward)).abs());
            across / ray.dot(forward) / 15_f64.to_radians().tan()
        };
        let farthest = mesh(&scene.objects[1]).positions.iter().map(offset).fold(0.0, f64::max);
        assert!((0.8..1.0).contains(&farthest), "{farthest}");
        assert_eq!(camera.focus_distance, (camera.look_at - camera.position).mag());
    }
}

#[test]
fn a_plane_reaches_the_horizon_around_a_distant_subject() {
    let floor = "[[objects]]\nshape = 'plane'\nmaterial = 'matt'\nposition = [0, -1, 0]\n";
    let scene = load(&format!("{MATT}{floor}{CUBE}position = [5e7, 0, 0]"));
    let (floor, eye) = (mesh(&scene.objects[0]), scene.settings.camera.position);
    assert_near(front(floor), [0.0, 1.0, 0.0]);
    assert_near(floor.bounds().centre(), [5e7, -1.0, 0.0]);
    assert!(scene.objects[0].extent().size().x < 10.0);
    assert!((eye.y + 1.0) / (floor.bounds().max.x - eye.x) < 5e-4);
}

#[test]
fn a_plane_is_the_same_for_any_camera_and_image() {
    let floor = format!("{MATT}[[objects]]\nshape = 'plane'\nmaterial = 'matt'\n");
    for (others, most_triangles) in [(CUBE, 42), ("", 58)] {
        let [near, far] = ["[render]\nsize = [9, 90]", "[camera]\nposition = [0, 100, 300]"]
            .map(|view| load(&format!("{view}\n{floor}{others}")));
        let floor = mesh(&near.objects[0]);
        assert!(floor == mesh(&far.objects[0]) && floor.triangles.len() <= most_triangles);
        assert!(100.0 / floor.bounds().max.z < 1e-4);
    }
}

#[test]
fn a_plane_under_a_vanishingly_small_mesh_has_few_triangles() {
    let folder = folder_with(&[("m.obj", "v 0 0 0\nv 1e-200 0 0\nv 0 1e-200 0\nf 1 2 3\n")]);
    let floor = "[[objects]]\nshape = 'plane'\nmaterial = 'matt'\nposition = [0, -1, 0]\n";
    let scene = load_in(folder.path(), &format!("{MATT}{floor}{MESH}material = 'matt'"));
    assert!(mesh(&scene.objects[0]).triangles.len() < 100);
}

#[test]
fn the_planes_of_version_1_reach_2000_times_as_far_as_the_camera() {
    let floor = "[[objects]]\nshape = 'plane'\nmaterial = 'matt'\n";
    let scene = load(&format!("[camera]\nposition = [2, 3, 11]\n{MATT}{floor}{CUBE}"));
    let old = scene.with_version_1_planes().unwrap();
    // The box around the cube and the camera is 3 by 4 by 12.
    assert_near(old.objects[0].shape.bounds().max, [26_000.0, 0.0, 26_000.0]);
    assert!(load(CUBE).with_version_1_planes().is_none());
}

#[test]
fn the_sun_keeps_the_direction_of_travel() {
    let scene =
        load(&format!("{BALL}[[lights]]\ntype = 'sun'\ndirection = [0, -2, 0]\nirradiance = 3"));
    let Light::Sun { direction, irradiance, .. } = scene.lights[0] else { panic!() };
    assert_eq!((direction, irradiance), (-DVec3::unit_y(), [3.0; 3]));
    assert!(scene.warnings.is_empty());
    assert!(load(BALL).warnings[0].contains("black"));
}

#[test]
fn raw_geometry_has_the_bubbles_of_the_render() {
    let (raw, scene) =
        (RawGeometry::load("stress-10k", &()).unwrap(), Scene::load("stress-10k", &()).unwrap());
    assert_eq!(raw.shapes.len(), 4);
    assert!(matches!(&raw.shapes[1], Shape::Spheres(list) if list == spheres(&scene.objects[1])));
}

#[test]
fn types_and_shapes_may_be_written_in_any_case() {
    let scene = load(
        "materials.Red.type = 'Diffuse'\nobjects = [{ shape = 'BOX', size = 1, material = 'Red' }]",
    );
    assert_eq!(scene.materials[scene.objects[0].material].name, "Red");
}

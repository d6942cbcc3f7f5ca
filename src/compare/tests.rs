//! Each fault is a slightly different world, slipped to some of the variants.

use super::agreement::RayId;
use super::*;
use crate::accel::Backend;
use crate::render::{Options, Photons, World};
use crate::scene::Scene;
use crate::simd::Isa;
use std::path::Path;

/// A unit ball of glass over a floor, seen from above through a view four units wide.
const SCENE: &str = r#"
    render = { size = [32, 32] }
    camera = { position = [0, 5, 0], look_at = [0, 0, 0], up = [0, 0, -1], orthographic = 4 }
    environment = { radiance = 1 }
    materials.ball = { type = "dielectric", ior = 1.5 }
    materials.floor = { type = "diffuse", color = 0.5 }
    objects = [
        { shape = "sphere", radius = 1.0, material = "ball" },
        { shape = "rectangle", size = [9, 9], position = [0, -2, 0], material = "floor" },
    ]
"#;

/// Compares the scene with itself, but for `fault` in the variants that are `afflicted`.
fn with_fault(fault: [&str; 2], afflicted: impl Fn(Variant) -> bool) -> Comparison {
    let load = |text: &str| Scene::from_toml(text, Path::new(""), &()).unwrap();
    let options = Options { photons: Photons::Off, ..load(SCENE).settings.into() };
    let [sound, faulty] = [SCENE, &SCENE.replace(fault[0], fault[1])]
        .map(|text| World::build(load(text), &()).unwrap());
    let settings = CompareOptions { options, spp: 2, sampled_rays: 5000 };
    settings
        .run(&sound, |contender| if afflicted(contender) { &faulty } else { &sound }, &())
        .unwrap()
}

#[test]
fn a_sound_renderer_passes_every_test() {
    let found = with_fault(["1.5", "1.5"], |_| false);
    assert!(found.identical, "{found:?}");
    assert!(found.backends.len() >= 3 && found.backends.iter().all(|backend| backend.rays > 2048));
    assert!(found.tracers.iter().all(|tracer| tracer.agreeing > 20 * tracer.grazing.max(100)));
}

#[test]
fn a_last_bit_in_one_backend_is_traced_to_its_first_refraction() {
    let stream = Variant { backend: Backend::Stream, isa: Isa::Portable };
    let found = with_fault(["ior = 1.5", "ior = 1.5000001"], |contender| contender == stream);
    let failed: Vec<_> = found.backends.iter().filter(|backend| !backend.holds()).collect();
    assert!(!found.identical && failed.len() == 1 && failed[0].contender == stream);
    // The ball starts in row 8, and a path that reaches it from the floor does so later than that.
    let RayId { pixel: [_, row], bounce, .. } = failed[0].parting.as_ref().unwrap().place;
    assert!((row == 8 && bounce == 1) || (row <= 8 && bounce >= 2), "row {row}, bounce {bounce}");
}

#[test]
fn a_fault_that_moves_no_ray_shows_in_the_pixels() {
    let found = with_fault(["radiance = 1", "radiance = 2"], |contender| {
        contender.backend == Backend::Packet
    });
    assert!(!found.identical && found.difference.radiance.iter().any(|error| error[0] > 0.1));
    for backend in found.backends {
        assert_eq!(backend.first_pixel.is_some(), backend.contender.backend == Backend::Packet);
    }
}

#[test]
fn a_fault_that_all_backends_share_is_caught_by_both_independent_tracers() {
    let found = with_fault(["radius = 1.0", "radius = 1.0001"], |_| true);
    assert!(!found.identical && found.backends.iter().all(Agreement::holds));
    assert!(found.tracers.iter().all(|tracer| tracer.differing > 100 && tracer.parting.is_some()));
}

#[test]
fn a_bias_of_one_percent_in_the_portable_set_is_caught_by_statistics() {
    let found =
        with_fault(["color = 0.5", "color = 0.505"], |contender| contender.isa == Isa::Portable);
    assert!(found.backends.iter().all(Agreement::holds));
    assert_eq!(found.identical, Isa::available() == [Isa::Portable]);
}

#[test]
fn the_error_between_images_is_as_worked_by_hand() {
    let folder = tempfile::tempdir().unwrap();
    let [a, b] = [("a.exr", -1.0f32), ("b.exr", 2.0)].map(|(name, odd)| {
        let path = folder.path().join(name);
        let pixel = |x, y| (if (x, y) == (2, 1) { odd } else { 0.5 }, 0.5f32, 0.5f32);
        exr::prelude::write_rgb_file(&path, 4, 3, pixel).unwrap();
        path
    });
    let error = compare_images(&a, &b).unwrap();
    assert_eq!((error.differing_pixels, error.worst_pixel), (1, Some([2, 1])));
    assert_eq!((error.identical, error.max_error, error.rmse), (false, 3.0, 0.5));
    assert!(compare_images(&a, &a).unwrap().identical);
}

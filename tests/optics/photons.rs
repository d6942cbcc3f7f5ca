//! Photons against closed forms, and against the path tracing that they must converge to.

use crate::scenes::*;
use frazil::{Backend, Film, Options, Photons, Renderer, Window};
use std::f64::consts::PI;

fn with_photons(shot: &Shot, size: [u32; 2], spp: u32) -> Vec<[f32; 3]> {
    pixels_with(shot, Options { photons: Photons::Auto, ..shot.options(size) }, spp)
}

/// An almost black floor under one unit of water, seen from above.
fn pool(light: &str) -> String {
    let water = block("w", [0.0; 3], [4.0, 2.0, 4.0], "");
    [
        &looking_down(3.0, 0.6),
        &bar(),
        &diffuse("silt", 0.01),
        &water,
        &floor("silt", 0.0, 5.0),
        light,
    ]
    .concat()
}

/// The radiance above the pool for an irradiance on its floor, less what the surface reflects.
fn seen_in_pool(irradiance: f64) -> f64 {
    let passing = 1.0 - reflectance(1.0, WATER, 0.0);
    0.01 / PI * irradiance * passing * passing / (WATER * WATER)
}

#[test]
fn a_point_light_reaches_the_floor_of_a_pool() {
    let shot = shot(&pool("[[lights]]\ntype = 'point'\nposition = [0, 5, 0]\nintensity = 100\n"));
    // Water brings the floor nearer to the light by its index.
    let expected = seen_in_pool(100.0 / (4.0 + 1.0 / WATER).powi(2));
    assert_near(mean(&with_photons(&shot, [16, 16], 512)), expected, 0.03);
    assert_eq!(mean(&pixels(&shot, [16, 16], 4)), 0.0);
}

#[test]
fn a_sun_lights_a_small_view_of_a_huge_pool() {
    let sun = "[[lights]]\ntype = 'sun'\ndirection = [0, -1, 0]\nirradiance = 3\nangle = 0\n";
    let huge =
        pool(sun).replace("[4.0, 2.0, 4.0]", "[2000, 2, 2000]").replace("[5, 5]", "[2001, 2001]");
    assert_near(mean(&with_photons(&shot(&huge), [16, 16], 256)), seen_in_pool(3.0), 0.03);
}

fn cloud_on_a_floor(more: &str, lights: &str) -> String {
    let cube = block("i", [0.0; 3], [2.0; 3], &format!("{CLOUD}\n{more}"));
    [
        THREE_QUARTER_VIEW,
        LAMP,
        &bar(),
        &diffuse("grey", 0.5),
        &cube,
        &floor("grey", -1.0, 20.0),
        lights,
    ]
    .concat()
}

#[test]
fn no_light_is_lost_or_counted_twice_in_a_cloud_or_under_it() {
    let lights = lamp([-1.0, 4.0, 0.5], 3.0) + "[environment]\nradiance = 0.02\n";
    let shot = shot(&cloud_on_a_floor("", &lights));
    let (traced, helped) = (pixels(&shot, [16, 16], 8192), with_photons(&shot, [16, 16], 512));
    for (traced, helped) in traced.chunks(64).zip(helped.chunks(64)) {
        assert_near(mean(helped), mean(traced), 0.04);
    }
}

#[test]
fn a_cache_that_is_trusted_in_part_still_counts_each_light_once() {
    let shot = shot(&cloud_on_a_floor("", &lamp([-1.0, 4.0, 0.5], 3.0)));
    // The cache's share falls from all at sample 128 to under a half.
    let (traced, helped) = (pixels(&shot, [8, 8], 16_384), with_photons(&shot, [8, 8], 4096));
    for (traced, helped) in traced.chunks(32).zip(helped.chunks(32)) {
        assert_near(mean(helped), mean(traced), 0.03);
    }
}

#[test]
fn a_point_light_makes_a_cloud_glow_as_a_small_lamp_does() {
    let cloud = |light: &str| {
        [THREE_QUARTER_VIEW, LAMP, &bar(), &block("i", [0.0; 3], [2.0; 3], CLOUD), light].concat()
    };
    let bulb = shot(&cloud(&ball("lamp", [-3.0, 6.0, 0.0], 1.0)));
    let point = shot(&cloud(&format!(
        "[[lights]]\ntype = 'point'\nposition = [-3, 6, 0]\nintensity = {PI}\n"
    )));
    let expected = mean(&pixels(&bulb, [16, 16], 2048));
    assert_near(mean(&with_photons(&point, [16, 16], 64)), expected, 0.15);
}

#[test]
fn photons_give_the_same_bits_on_any_backend_and_threads_and_in_any_steps() {
    let light = "[[lights]]\ntype = 'point'\nposition = [1, 4, 0]\nintensity = 10\n";
    let shot = shot(&cloud_on_a_floor("rounding = 0.2", light));
    let render = |backend, threads, ends: &[u32]| {
        let options = Options { backend, photons: Photons::Count(3000), ..shot.options([13, 9]) };
        let mut film = Film::new(options.size, Window::whole(options.size), 0).unwrap();
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            for &end in ends {
                Renderer::new(&shot.world, options)
                    .unwrap()
                    .add_samples(&mut film, end, &())
                    .unwrap();
            }
        });
        film
    };
    let whole = render(Backend::Auto, 1, &[12]);
    assert!(mean(&whole.picture().pixels) > 0.0);
    assert!(
        whole == render(Backend::Scalar, 3, &[12]) && whole == render(Backend::Stream, 2, &[5, 12])
    );
}

const SUN: &str = "[[lights]]\ntype = 'sun'\ndirection = [0, -1, 0]\nirradiance = 3\nangle = 0\n";

#[test]
fn a_filament_in_a_glass_bulb_lights_the_floor() {
    let bright = LAMP.replace("radiance = 1", "radiance = 1e6");
    let stage = [
        looking_down(1.0, 1.0),
        bar(),
        diffuse("dark", 0.1),
        floor("dark", 0.0, 20.0),
        bright,
        ball("lamp", [0.0, 3.0, 0.0], 0.01),
    ]
    .concat();
    let bulb = stage.clone() + &ball("g", [0.0, 3.0, 0.0], 0.3) + &ball("a", [0.0, 3.0, 0.0], 0.29);
    let through_two_faces = 0.96 / 1.04;
    let bare = mean(&pixels(&shot(&stage), [16, 16], 64));
    assert_near(mean(&with_photons(&shot(&bulb), [16, 16], 128)), bare * through_two_faces, 0.05);
}

#[test]
fn rough_metal_shows_the_highlight_of_a_sun_behind_a_pane() {
    let metal = "[materials.m]\ntype = 'metal'\ncolor = 0.1\nroughness = 0.3\n";
    let stage = [&looking_down(0.9, 1.0), &bar(), metal, &floor("m", 0.0, 6.0), SUN].concat();
    let glazed = stage.clone() + &block("g", [0.0, 1.0, 0.0], [4.0, 0.02, 4.0], "");
    let bare = mean(&pixels(&shot(&stage), [16, 16], 16));
    assert_near(mean(&with_photons(&shot(&glazed), [16, 16], 64)), bare * 0.96 / 1.04, 0.03);
}

#[test]
fn no_photon_leaks_through_a_wall_of_no_thickness() {
    let camera = "[camera]\nposition = [-1.5, 0.8, 0]\nlook_at = [-0.3, 0, 0]\nfov = 60\n";
    let sealed = block("grey", [-1.0, 0.45, 0.0], [2.0, 1.0, 2.0], "");
    let pane = block("g", [1.0, 1.0, 0.0], [2.0, 0.02, 2.0], "");
    let scene =
        [camera, &bar(), &diffuse("grey", 0.5), &floor("grey", 0.0, 9.0), &sealed, &pane, SUN]
            .concat();
    let shot = shot(&scene);
    let options = Options { photons: Photons::Count(20_000), ..shot.options([16, 16]) };
    assert_eq!(mean(&pixels_with(&shot, options, 16)), 0.0);
}

#[test]
fn a_caustic_that_fills_the_view_has_no_grainy_patch() {
    let shot = shot(
        "camera = { position = [0, 2, 8], look_at = [0, 2, 0], orthographic = 4 }
         materials.wall = { type = 'diffuse', color = 0.5 }
         materials.mirror = { type = 'metal', color = 1 }
         lights = [{ type = 'point', position = [0, 0.7, 1], intensity = 10 }]
         objects = [
             { shape = 'plane', material = 'mirror' },
             { shape = 'rectangle', size = [40, 40], look_at = [0, 0, 1], material = 'wall' },
         ]",
    );
    // The wall is lit by the light and by its image in the floor.
    let radiance = |column: usize, row: usize| {
        let [x, y] = [(column as f64 + 0.5) / 24.0 - 2.0, 4.0 - (row as f64 + 0.5) / 24.0];
        let of = |height: f64| 10.0 / (x * x + (y - height).powi(2) + 1.0).powf(1.5);
        0.5 / PI * (of(0.7) + of(-0.7))
    };
    for seed in 0..3 {
        let options = Options { photons: Photons::Auto, seed, ..shot.options([96, 96]) };
        let (image, mut blocks) = (pixels_with(&shot, options, 8), [0.0; 144]);
        for (at, pixel) in image.into_iter().enumerate() {
            let error = mean(&[pixel]) / radiance(at % 96, at / 96) - 1.0;
            blocks[at / 96 / 8 * 12 + at % 96 / 8] += error * error / 64.0;
        }
        let worst = blocks.into_iter().fold(0.0, f64::max).sqrt();
        assert!(worst < 0.15, "{worst} with seed {seed}");
    }
}

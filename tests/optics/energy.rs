//! Clear things vanish under a white sky, whatever their surface, and yet they scatter.

use crate::scenes::*;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use std::f64::consts::PI;

fn furnace(surface: &str, solid: &str) -> f64 {
    let scene = [THREE_QUARTER_VIEW, WHITE_SKY, &dielectric("i", ICE, 0, surface), solid].concat();
    mean(&pixels(&shot(&scene), [16, 16], 64))
}

/// A square lamp overhead, mirrored in black glass.
fn glint(height: f64, width: f64, surface: &str) -> f64 {
    let glass = dielectric("g", GLASS, 0, &format!("absorption = 50\n{surface}"));
    let slab = block("g", [0.0, -1.0, 0.0], [4.0, 2.0, 4.0], "");
    brightness(&(looking_down(1.0, 0.1) + LAMP + &glass + &slab + &lamp([0.0, height, 0.0], width)))
}

#[test]
fn a_cloud_of_bubbles_stays_white() {
    for shape in ["", "rounding = 0.3\nscale = [-1, 1, 1]"] {
        assert_near(
            furnace("", &block("i", [0.0; 3], [2.0; 3], &format!("{CLOUD}\n{shape}"))),
            1.0,
            0.003,
        );
    }
}

#[test]
fn bumped_and_rough_ice_stay_white() {
    let bump = "bump = { type = 'fbm', height = 0.03, size = 0.4 }";
    assert_near(furnace(bump, &block("i", [0.0; 3], [2.0; 3], CLOUD)), 1.0, 0.01);
    assert_near(furnace("roughness = 0.3", &ball("i", [0.0; 3], 1.0)), 1.0, 0.02);
}

#[test]
fn a_rough_reflection_spreads_as_the_ggx_distribution() {
    // Seen from straight above, the lamp is mirrored by the facets that lean half way toward it.
    let (alpha, height, width, cells) = (0.1f64, 2.0, 0.5, 50);
    let along = |k: u32| ((f64::from(k) + 0.5) / f64::from(cells) - 0.5) * width;
    let from_cell = |k: u32| {
        let squared = along(k % cells).powi(2) + along(k / cells).powi(2) + height * height;
        let cosine = height / squared.sqrt();
        let facets =
            alpha.powi(2) / (PI * ((1.0 + cosine) / 2.0 * (alpha.powi(2) - 1.0) + 1.0).powi(2));
        facets / 4.0 * (width / f64::from(cells)).powi(2) * cosine / squared
    };
    let expected = reflectance(1.0, GLASS, 0.0) * (0..cells * cells).map(from_cell).sum::<f64>();
    assert_near(glint(height, width, "roughness = 0.1"), expected, 0.03);
}

#[test]
fn bumps_break_up_a_reflection() {
    let (smooth, bumped) = (
        glint(10.0, 0.5, ""),
        glint(10.0, 0.5, "bump = { type = 'fbm', height = 0.005, size = 0.03 }"),
    );
    assert_near(smooth, reflectance(1.0, GLASS, 0.0), 0.03);
    assert!(bumped < 0.8 * smooth, "{bumped}");
}

#[test]
fn bubbles_hide_a_small_lamp() {
    let stage = looking_down(5.0, 1.0) + LAMP + &bar() + &lamp([0.0, -40.0, 0.0], 1.0);
    let [clear, cloudy] = ["", CLOUD]
        .map(|bubbles| brightness(&(stage.clone() + &block("i", [0.0; 3], [2.0; 3], bubbles))));
    assert!(clear > 0.95 && cloudy < 0.8 * clear, "{clear} and {cloudy}");
}

#[test]
fn lists_of_spheres_may_overlap_each_other_and_poke_through_their_host() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Xoshiro256PlusPlus::seed_from_u64(3));
    let mut between =
        |low: f64, high: f64| low + (high - low) * f64::from(random.next_u32()) / 2f64.powi(32);
    let mut scene =
        [THREE_QUARTER_VIEW, WHITE_SKY, &bar(), &block("i", [0.0; 3], [2.0; 3], "")].concat();
    for material in ["a", "g", "w"] {
        let row = |_| {
            let [x, y, z] = [(); 3].map(|()| between(-1.1, 1.1));
            format!("{x},{y},{z},{}\n", between(0.05, 0.25))
        };
        let file = format!("{material}.csv");
        std::fs::write(folder.path().join(&file), (0..100).map(row).collect::<String>()).unwrap();
        scene += &object("spheres", material, [0.0; 3], &format!("file = '{file}'"));
    }
    let found = pixels(&build(&scene, folder.path()).unwrap(), [32, 32], 200);
    assert_near(mean(&found), 1.0, 0.002);
}

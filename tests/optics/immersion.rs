//! Cameras, lights and floors inside media. Radiance goes with the square of the index.

use crate::scenes::*;
use std::f64::consts::PI;

const AT_THE_CENTRE: &str = "[camera]\nposition = [0, 0, 0]\nlook_at = [0, 0, 1]\nfov = 60\n";

/// A floor under one unit of water, from above.
fn pool(bottom: &str) -> String {
    looking_down(3.0, 0.4)
        + &bar()
        + &block("w", [0.0; 3], [2000.0, 2.0, 2000.0], "")
        + &floor(bottom, 0.0, 2001.0)
}

/// The share of the radiance below the surface that is seen from straight above.
fn out_of_water() -> f64 {
    (1.0 - reflectance(1.0, WATER, 0.0)) / WATER.powi(2)
}

#[test]
fn a_camera_finds_the_medium_that_it_starts_in() {
    let under_water = [AT_THE_CENTRE, WHITE_SKY, &bar(), &ball("w", [0.0; 3], 1.0)].concat();
    assert_near(brightness(&under_water), WATER.powi(2), 0.001);
    assert_near(brightness(&(under_water + &ball("a", [0.0; 3], 0.1))), 1.0, 0.001);
}

#[test]
fn each_ray_of_a_camera_half_under_water_finds_its_own_medium() {
    let camera = "[camera]\nposition = [0, 0, 0]\nlook_at = [0, 0, 1]\northographic = 1\n";
    let scene = [camera, WHITE_SKY, &bar(), &block("w", [0.0, -2.0, 0.0], [4.0; 3], "")].concat();
    let found = pixels(&shot(&scene), [16, 16], 16);
    let (above, below) = found.split_at(found.len() / 2);
    assert_near(mean(above), 1.0, 0.001);
    assert_near(mean(below), WATER.powi(2), 0.001);
}

#[test]
fn a_lamp_under_water_is_dimmed_by_the_square_of_the_index() {
    assert_near(brightness(&(pool("lamp") + LAMP)), out_of_water(), 0.003);
}

#[test]
fn a_floor_under_water_is_lit_again_by_what_the_surface_reflects() {
    // The share of the sky that gets in, weighted by the cosine, and by reciprocity that which gets
    // out.
    let sines = (0..1000).map(|k| ((f64::from(k) + 0.5) / 1000.0).sqrt());
    let inward = sines.map(|sine| 1.0 - reflectance(1.0, WATER, sine)).sum::<f64>() / 1000.0;
    let radiance = 0.5 * inward / (1.0 - 0.5 * (1.0 - inward / WATER.powi(2)));
    let expected = reflectance(1.0, WATER, 0.0) + radiance * out_of_water();
    assert_near(brightness(&(pool("sand") + &diffuse("sand", 0.5) + WHITE_SKY)), expected, 0.015);
}

#[test]
fn a_shadow_ray_passes_false_hits_and_is_absorbed_by_the_winner() {
    let scene = [
        &looking_down(0.25, 0.02),
        "[[lights]]\ntype = 'point'\nposition = [0, 1, 0]\nintensity = 1\n",
        &(dielectric("fog", 1.0, 1, "absorption = 1") + &block("fog", [0.0; 3], [10.0; 3], "")),
        &(bar() + &block("g", [0.0, 0.6, 0.0], [2.0, 0.2, 2.0], "")),
        &(diffuse("sand", 0.5) + &floor("sand", 0.0, 4.0)),
    ];
    assert_near(brightness(&scene.concat()), 0.5 / PI * (-1.25f64).exp(), 0.005);
}

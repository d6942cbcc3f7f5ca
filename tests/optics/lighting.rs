//! Each kind of light on a matt floor, where the answer is known, and the lens.

use crate::scenes::*;
use std::f64::consts::PI;

/// The irradiance in the middle of a floor of reflectance 1/2.
fn irradiance(lights: &str) -> f64 {
    let scene =
        [&looking_down(0.1, 0.01), LAMP, &diffuse("grey", 0.5), &floor("grey", 0.0, 4.0), lights]
            .concat();
    brightness(&scene) * PI / 0.5
}

#[test]
fn a_glowing_ball_lights_as_its_solid_angle_says() {
    assert_near(irradiance(&ball("lamp", [0.0, 2.0, 0.0], 1.0)), PI / 4.0, 0.005);
}

#[test]
fn a_square_lamp_lights_as_its_form_factor_says() {
    let slant = 0.5f64.sqrt();
    assert_near(irradiance(&lamp([0.0, 1.0, 0.0], 2.0)), 4.0 * slant * slant.atan(), 0.005);
}

#[test]
fn suns_of_any_width_and_a_sky_add_up() {
    let sun = |angle| {
        format!(
            "[[lights]]\ntype = 'sun'\ndirection = [3, -4, 0]\nirradiance = 2\nangle = {angle}\n"
        )
    };
    let lights = [sun(0.0), sun(0.53), sun(40.0), WHITE_SKY.into()].concat();
    assert_near(irradiance(&lights), 3.0 * 2.0 * 0.8 + PI, 0.005);
}

#[test]
fn an_environment_map_lights_from_where_it_is_bright() {
    let folder = tempfile::tempdir().unwrap();
    // Bright where x and y are both above zero.
    let texel = |x, y| if x >= 64 && y < 32 { (4.0f32, 4.0f32, 4.0f32) } else { (0.0, 0.0, 0.0) };
    exr::prelude::write_rgb_file(folder.path().join("sky.exr"), 128, 64, texel).unwrap();
    let lit = |rotate: f64, floor_tilt: f64| {
        let card = object(
            "rectangle",
            "white",
            [0.0; 3],
            &format!("size = [4, 4]\nrotate = [0, 0, {floor_tilt}]"),
        );
        let sky = format!("[environment]\nimage = 'sky.exr'\nrotate = {rotate}\n");
        let shot = build(
            &[looking_down(1.0, 0.1), sky, diffuse("white", 1.0), card].concat(),
            folder.path(),
        );
        mean(&pixels(&shot.unwrap(), [16, 16], 256))
    };
    // A wedge of sky between the angles a and b from a normal gives (sin b - sin a) / 2 of its
    // radiance.
    assert_near(lit(0.0, 0.0), 2.0, 0.01);
    assert_near(lit(0.0, -45.0), 4.0 * 0.5f64.sqrt(), 0.01);
    assert_near(lit(180.0, -45.0), 2.0 * (1.0 - 0.5f64.sqrt()), 0.02);
}

#[test]
fn a_lens_spreads_what_is_out_of_focus_over_its_circle_of_confusion() {
    let seen = |focus: f64| {
        let camera = format!(
            "[camera]\nposition = [0, 0, -2]\nlook_at = [0, 0, 0]\nfov = 0.1\naperture = 0.5\nfocus_distance = {focus}\n"
        );
        let card = object("rectangle", "lamp", [0.0; 3], "size = [0.2, 0.2]\nlook_at = [0, 0, -2]");
        brightness(&[&camera, LAMP, &card].concat())
    };
    assert_near(seen(2.0), 1.0, 1e-6);
    assert_near(seen(4.0), 0.2 * 0.2 / (PI * 0.25 * 0.25), 0.01);
}

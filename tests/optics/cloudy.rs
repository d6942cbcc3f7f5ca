//! Cloudy media, against published tables and closed forms.

use crate::scenes::*;
use frazil::{Options, Photons};

/// A wide layer from above, between a sky and a floor of these radiances.
fn layer(material: &str, thickness: f64, [sky, below]: [f64; 2]) -> String {
    [
        looking_down(3.0, 0.5),
        format!("[environment]\nradiance = {sky}\n[materials.lamp]\ntype = 'emissive'\nradiance = {below}\n"),
        material.into(),
        block("m", [0.0, -thickness / 2.0, 0.0], [2000.0, thickness, 2000.0], ""),
        floor("lamp", -thickness - 0.01, 2400.0),
    ]
    .concat()
}

fn haze() -> String {
    dielectric("m", 1.0, 4, "scattering = 0.9\nabsorption = 0.1\nanisotropy = 0.75")
}

fn with_photons(text: &str, spp: u32) -> Vec<[f32; 3]> {
    let shot = shot(text);
    pixels_with(&shot, Options { photons: Photons::Auto, ..shot.options([16, 16]) }, spp)
}

#[test]
fn a_haze_has_van_de_hulsts_reflectance_and_transmittance() {
    assert_near(brightness(&layer(&haze(), 2.0, [1.0, 0.0])), 0.09739, 0.03);
    assert_near(brightness(&layer(&haze(), 2.0, [0.0, 1.0])), 0.66096, 0.01);
}

#[test]
fn a_deep_layer_under_a_polished_surface_has_giovanellis_reflectance() {
    let milk = dielectric("m", GLASS, 4, "scattering = 9\nabsorption = 1");
    assert_near(brightness(&layer(&milk, 20.0, [1.0, 0.0])), 0.26, 0.015);
}

#[test]
fn only_the_winner_scatters() {
    let with = |priority| {
        let clear = dielectric("c", 1.0, priority, "")
            + &block("c", [0.0, -1.0, 0.0], [2100.0, 1.0, 2100.0], "");
        brightness(&(layer(&haze(), 2.0, [0.0, 1.0]) + &clear))
    };
    assert_near(with(9), 0.66096, 0.01);
    assert_near(with(1), brightness(&layer(&haze(), 1.0, [0.0, 1.0])), 0.01);
}

#[test]
fn each_colour_is_as_if_its_coefficients_were_those_of_all() {
    let with = |scattering: &str| {
        let milk =
            dielectric("m", WATER, 4, &format!("scattering = {scattering}\nabsorption = 0.3"));
        pixels(&shot(&layer(&milk, 1.0, [0.0, 1.0])), [16, 16], 256)
    };
    let mixed = with("[0, 2, 5]");
    for (channel, grey) in ["0", "2", "5"].into_iter().enumerate() {
        let alone: Vec<_> = mixed.iter().map(|pixel| [pixel[channel]; 3]).collect();
        assert_near(mean(&alone), mean(&with(grey)), 0.025);
    }
}

#[test]
fn thick_milk_stays_white_in_a_furnace_though_its_walks_outlast_the_limit_on_bounces() {
    let milk = dielectric("m", WATER, 4, "scattering = [200, 260, 300]\nanisotropy = 0.5");
    let cube = block("m", [0.0; 3], [2.0; 3], "rounding = 0.3\nbubbles = { count = 100 }");
    let shot = shot(&[THREE_QUARTER_VIEW, WHITE_SKY, &milk, &cube].concat());
    let (pixels, counters) = render(&shot, shot.options([8, 8]), frazil::Window::whole([8, 8]), 64);
    assert_near(mean(&pixels), 1.0, 0.005);
    assert!(counters.collisions > 500 * counters.paths, "{counters:?}");
    assert!(counters.rays * 10 < counters.collisions, "{counters:?}");
}

/// Single scattering in a half-space, for a sun and a view that are both straight above it.
#[test]
fn a_sun_lights_a_medium_through_its_surface() {
    for (ior, extinction) in [(1.0, 4.0), (WATER, 4.0), (WATER, 4000.0)] {
        let keys =
            format!("scattering = {}\nabsorption = {}", 0.01 * extinction, 0.99 * extinction);
        let sun = "[[lights]]\ntype = 'sun'\ndirection = [0, -1, 0]\nirradiance = 1\nangle = 0\n";
        let text = looking_down(3.0, 1.0) + sun + &dielectric("m", ior, 4, &keys);
        let text = text + &block("m", [0.0, -1.0, 0.0], [3.0, 2.0, 3.0], "");
        let crossing = (1.0 - reflectance(1.0, ior, 0.0)) / ior;
        let once = crossing.powi(2) * 0.01 / (8.0 * std::f64::consts::PI);
        assert_near(mean(&with_photons(&text, 256)), once, 0.04);
    }
}

#[test]
fn a_point_light_and_a_sun_light_milk_in_a_glass_as_a_lamp_of_their_power_does() {
    let milk = dielectric("m", WATER, 4, "scattering = 8\nabsorption = 0.1\nanisotropy = 0.3");
    let glass = block("cup", [0.0, -0.2, 0.0], [2.2, 2.0, 2.2], "");
    let stage = [
        THREE_QUARTER_VIEW,
        &milk,
        &dielectric("cup", GLASS, 5, ""),
        &glass,
        &block("m", [0.0; 3], [2.0; 3], ""),
    ]
    .concat();
    let broad = "[[lights]]\ntype = 'sun'\ndirection = [-1, -1, 0]\nirradiance = 1\nangle = 25\n";
    let expected = mean(&pixels(&shot(&(stage.clone() + broad)), [16, 16], 2048));
    let point = "[[lights]]\ntype = 'point'\nposition = [100, 100, 0]\nintensity = 20000\n";
    for light in [broad, &broad.replace("25", "0"), point] {
        assert_near(mean(&with_photons(&(stage.clone() + light), 128)), expected, 0.06);
    }
}

#[test]
fn a_hidden_medium_neither_tints_nor_clouds_the_view() {
    let fog = dielectric("m", 1.0, 4, "scattering = 2\nabsorption = 1");
    let text = looking_down(3.0, 0.5) + LAMP + &fog + &floor("lamp", 0.0, 1.0);
    assert_near(
        brightness(&(text + &block("m", [0.0; 3], [2.0; 3], "visible = false"))),
        1.0,
        1e-5,
    );
}

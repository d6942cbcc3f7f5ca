//! Pictures in place of a material's numbers. Each must give what the number itself would.

use crate::scenes::*;
use image::{Rgba, RgbaImage};

/// The mean brightness of a scene beside `t.png`, whose two halves have these pixels.
fn beside_picture(halves: [[u8; 4]; 2], text: &str) -> f64 {
    let folder = tempfile::tempdir().unwrap();
    let picture = RgbaImage::from_fn(64, 1, |x, _| Rgba(halves[x as usize / 32]));
    picture.save(folder.path().join("t.png")).unwrap();
    mean(&pixels(&build(text, folder.path()).unwrap(), [16, 16], 256))
}

fn sun(direction: [f64; 3]) -> String {
    let pi = std::f64::consts::PI;
    format!("[[lights]]\ntype = 'sun'\ndirection = {direction:?}\nirradiance = {pi}\nangle = 0\n")
}

#[test]
fn alpha_and_opacity_let_their_share_of_the_view_and_of_the_light_through() {
    for keys in ["image = 't.png'", "opacity.image = 't.png'", "opacity = 0.2"] {
        let veil = diffuse("veil", 0.0) + keys + "\n" + &floor("veil", 1.0, 9.0);
        let lit = looking_down(3.0, 1.0) + &sun([0.0, -1.0, 0.0]) + &diffuse("white", 1.0);
        let text = lit + &veil + &floor("white", 0.0, 9.0);
        assert_near(beside_picture([[0, 0, 0, 51]; 2], &text), 0.8 * 0.8, 0.01);
    }
}

#[test]
fn a_normal_map_tilts_toward_u_for_red_and_toward_v_for_green() {
    // Both pixels lean 37 degrees, and on a rectangle u runs along +x and v along -z.
    for (pixel, toward) in [([204, 128, 230, 255], [0.6, 0.0]), ([128, 204, 230, 255], [0.0, -0.6])]
    {
        let stage = looking_down(3.0, 1.0) + &sun([-toward[0], -0.8, -toward[1]]);
        let text = stage + &diffuse("m", 0.5) + "normal_map = 't.png'\n" + &floor("m", 0.0, 9.0);
        assert_near(beside_picture([pixel; 2], &text), 0.5, 0.02);
    }
}

#[test]
fn a_map_of_roughness_or_frost_gives_each_half_its_own() {
    for (kind, key) in [("metal", "roughness"), ("dielectric", "frost")] {
        let with = |value: &str| {
            let material = format!("[materials.m]\ntype = '{kind}'\n{key} = {value}\n");
            let stage = looking_down(3.0, 4.0) + &sun([0.1, -1.0, 0.0]) + &material;
            let text = stage + &block("m", [0.0; 3], [4.0, 0.01, 4.0], "");
            beside_picture([[51, 51, 51, 255], [204, 204, 204, 255]], &text)
        };
        assert_near(with("{ image = 't.png' }"), (with("0.2") + with("0.8")) / 2.0, 0.04);
    }
}

#[test]
fn a_picture_on_a_lamp_scales_what_is_seen_of_it_and_what_it_lights() {
    for view in [looking_down(3.0, 4.0), looking_down(0.5, 4.0)] {
        let with = |radiance: &str| {
            let material = format!("[materials.lamp]\ntype = 'emissive'\nradiance = {radiance}\n");
            // Two lamps back to back, so that the upper view sees one and the lower its light.
            let lamps = floor("lamp", 1.1, 4.0) + &lamp([0.0, 1.0, 0.0], 4.0);
            let text =
                view.clone() + &material + &diffuse("m", 0.5) + &lamps + &floor("m", 0.0, 9.0);
            beside_picture([[0, 0, 0, 255], [255; 4]], &text)
        };
        assert_near(with("{ image = 't.png', scale = 6 }"), with("3"), 0.03);
    }
}

#[test]
fn a_glow_adds_to_what_a_surface_reflects_and_lights_as_a_lamp_does() {
    let glowing = |colour| diffuse("lamp", colour) + "radiance = { image = 't.png', scale = 2 }\n";
    let halves = [[0, 0, 0, 255], [255; 4]];
    let seen = looking_down(3.0, 4.0) + WHITE_SKY + &glowing(0.25) + &floor("lamp", 0.0, 4.0);
    assert_near(beside_picture(halves, &seen), 1.25, 0.02);

    let stage = looking_down(0.5, 4.0)
        + &diffuse("m", 0.5)
        + &floor("m", 0.0, 9.0)
        + &lamp([0.0, 1.0, 0.0], 4.0);
    assert_near(
        beside_picture(halves, &(stage.clone() + &glowing(0.0))),
        brightness(&(stage + LAMP)),
        0.03,
    );
}

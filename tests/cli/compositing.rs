//! Backgrounds, alpha, hidden objects, catchers, depth, masks and spot lights, against closed
//! forms.

use crate::desk::Desk;
use exr::prelude::{ReadChannels, ReadLayers};
use std::collections::BTreeMap;
use std::f32::consts::PI;

const MATERIALS: &str = r#"
render = { size = [32, 32], spp = 64 }
materials.grey = { type = "diffuse", color = 0.5 }
materials.soot = { type = "diffuse", color = 0 }
materials.lamp = { type = "emissive", radiance = 5 }
materials.pane = { type = "dielectric", ior = 1.5 }
materials.frosted = { type = "dielectric", ior = 1.5, roughness = 0.2 }
materials.tea = { type = "dielectric", ior = 1.33, absorption = 1 }
materials.amber = { type = "dielectric", ior = 1, absorption = [0, 0.5, 1] }
"#;
/// Both views are 4 units square.
const FROM_THE_FRONT: &str =
    "camera = { position = [0, 0, 5], look_at = [0, 0, 0], orthographic = 4 }";
const FROM_ABOVE: &str =
    "camera = { position = [0, 9, 0], look_at = [0, 0, 0], up = [0, 0, -1], orthographic = 4 }";
const CLEAR: &str = r#"environment = { radiance = 1, background = "transparent" }"#;
const BALL: &str = r#"{ name = "ball", shape = "sphere", radius = 1, material = "grey" }"#;
const FLOOR: &str = r#"{ shape = "plane", material = "grey" }"#;
const CATCHER: &str = r#"{ shape = "plane", material = "grey", catcher = true }"#;
const MIDDLE: usize = 16 * 32 + 16;

type Channels = BTreeMap<String, Vec<f32>>;

fn channels(desk: &Desk, name: &str) -> Channels {
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
    let image = reader.first_valid_layer().all_attributes().from_file(desk.path(name)).unwrap();
    let list = image.layer_data.channel_data.list.into_iter();
    let name = |name: &exr::prelude::Text| String::from_utf8(name.as_slice().into()).unwrap();
    list.map(|channel| (name(&channel.name), channel.sample_data.values_as_f32().collect()))
        .collect()
}

fn staged(lines: &[&str], objects: &[&str]) -> Desk {
    let desk = Desk::new();
    desk.write(
        "shot.toml",
        format!("{MATERIALS}{}\nobjects = [{}]", lines.join("\n"), objects.join(", ")),
    );
    desk
}

fn render(lines: &[&str], objects: &[&str]) -> Channels {
    let desk = staged(lines, objects);
    desk.run("render shot.toml -o a.exr");
    channels(&desk, "a.exr")
}

fn slab(material: &str) -> String {
    format!(r#"{{ shape = "box", size = [90, 90, 1], material = "{material}" }}"#)
}

fn mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len() as f32
}

#[track_caller]
fn assert_near<const N: usize>(found: [f32; N], right: [f32; N], tolerance: f32) {
    assert!(
        found.iter().zip(right).all(|(a, b)| (a - b).abs() <= tolerance),
        "{found:?} for {right:?}"
    );
}

#[test]
fn alpha_depth_and_a_mask_follow_a_ball_to_its_edge() {
    let desk = staged(&[FROM_THE_FRONT, CLEAR], &[&BALL.replace("ball", "氷")]);
    desk.run("render shot.toml --depth --mask 氷 -o a.exr -o a.png");
    let image = channels(&desk, "a.exr");
    assert_near([mean(&image["A"]), mean(&image["G"]) * 2.0], [PI / 16.0; 2], 0.003);
    assert_eq!(image["A"], image["mask.氷"]);
    assert_near([image["Z"][MIDDLE]], [4.0], 0.01);
    let is_right = |(&z, &alpha): (&f32, &f32)| {
        if alpha > 0.0 { (4.0..5.001).contains(&z) } else { z == 1e10 }
    };
    assert!(image["Z"].iter().zip(&image["A"]).all(is_right));

    let png = image::open(desk.path("a.png")).unwrap().into_rgba8();
    let edge = png.pixels().find(|pixel| (100..200).contains(&pixel[3])).unwrap();
    assert!(png[(0, 0)][3] == 0 && edge[1].abs_diff(png[(16, 16)][1]) < 25, "{edge:?}");
    desk.refuses("render shot.toml --mask ice -o b.exr", &["`ice`", "氷"]);
    desk.refuses("render shot.toml --depth", &["EXR"]);
}

#[test]
fn glass_is_transparent_by_what_it_lets_straight_through() {
    let opaque = 1.0 - 0.96 * 0.96;
    let image = render(&[FROM_THE_FRONT, CLEAR], &[&slab("pane")]);
    assert_near([mean(&image["A"]), mean(&image["G"])], [opaque; 2], 0.003);
    let tinted = render(&[FROM_THE_FRONT, CLEAR], &[&slab("amber")]);
    let clear = (-1f32).exp();
    assert_near(
        ["A", "R", "B"].map(|name| mean(&tinted[name])),
        [1.0 - clear, 1.0 - clear, 0.0],
        0.003,
    );
}

#[test]
fn a_background_as_bright_as_the_sky_keeps_frosted_glass_and_bubbles_white() {
    let cloud = r#"{ shape = "box", size = 3, material = "frosted", bubbles.count = 300 }"#;
    let image =
        render(&[FROM_THE_FRONT, "environment = { radiance = 1, background = 1 }"], &[cloud]);
    assert_near([mean(&image["G"])], [1.0], 0.015);
    let image = render(&[FROM_THE_FRONT, CLEAR], &[&slab("frosted")]);
    assert_near([mean(&image["G"])], [mean(&image["A"])], 0.015);
    assert!(mean(&image["A"]) < 0.3);
}

#[test]
fn a_backplate_fills_the_view_and_gives_no_light() {
    let desk = staged(
        &[FROM_THE_FRONT, "environment = { radiance = 1, background = 'plate.png' }"],
        &[BALL],
    );
    let quadrants =
        |x, y| image::Rgb([if x < 4 { 255 } else { 0 }, if y < 4 { 255 } else { 0 }, 0u8]);
    image::RgbImage::from_fn(8, 8, quadrants).save(desk.path("plate.png")).unwrap();
    desk.run("render shot.toml -o a.exr");
    let image = channels(&desk, "a.exr");
    let corners = |name: &str| [0, 31, 31 * 32].map(|at| image[name][at]);
    assert_near(corners("R"), [1.0, 0.0, 1.0], 1e-4);
    assert_near(corners("G"), [1.0, 1.0, 0.0], 1e-4);
    assert_near([image["B"][MIDDLE]], [0.5], 0.03);
}

#[test]
fn hidden_objects_light_and_shadow_what_is_seen_through_them() {
    let lamp = |keys| {
        format!(
            r#"{{ shape = "rectangle", size = 2, position = [0, 2, 0], rotate = [180, 0, 0], material = "lamp"{keys} }}"#
        )
    };
    let from_below_it =
        render(&[&FROM_ABOVE.replace("[0, 9, 0]", "[0, 1, 0]")], &[FLOOR, &lamp("")]);
    let through_it = render(&[FROM_ABOVE], &[FLOOR, &lamp(", visible = false")]);
    assert_near([mean(&through_it["G"]) / mean(&from_below_it["G"])], [1.0], 0.01);

    let hidden = [
        r#"{ shape = "sphere", radius = 0.5, position = [1, 1, 2], material = "pane", visible = false }"#,
        r#"{ shape = "box", size = 2, material = "tea", visible = false }"#,
        r#"{ shape = "box", size = 1, position = [-1, 0, 3], material = "ice", bubbles.count = 50, visible = false }"#,
    ];
    let image = render(&[FROM_THE_FRONT, "environment.radiance = 1"], &hidden);
    assert!(image["B"].iter().all(|blue| (blue - 1.0).abs() < 1e-4));
}

#[test]
fn a_catcher_has_alpha_by_the_share_of_light_that_a_shadow_takes() {
    // The floor has 3 parts of sun to 1 of sky, and the small, high ball hides little of the sky.
    let sun = format!(
        "lights = [{{ type = 'sun', direction = [1, -1, 0], irradiance = {} }}]",
        3.0 * PI * 2f32.sqrt()
    );
    let ball = r#"{ shape = "sphere", radius = 1, position = [-20, 20, 0], material = "soot" }"#;
    let image = render(&[FROM_ABOVE, CLEAR, &sun], &[CATCHER, ball]);
    assert_near(
        [image["A"][MIDDLE], mean(&image["A"][..32]), mean(&image["G"])],
        [0.75, 0.0, 0.0],
        0.02,
    );
    let on_white =
        render(&[FROM_ABOVE, &CLEAR.replace("\"transparent\"", "2"), &sun], &[CATCHER, ball]);
    assert_near([on_white["G"][MIDDLE], mean(&on_white["G"][..32])], [0.5, 2.0], 0.04);
}

#[test]
fn a_caught_caustic_over_the_empty_floor_is_the_render_on_that_floor_in_parts_too() {
    let sun = "lights = [{ type = 'sun', direction = [1, -2, 0], irradiance = 2, angle = 20 }]";
    let lens = r#"{ name = "lens", shape = "sphere", radius = 0.7, position = [-0.7, 1, 0], material = "pane" }"#;
    let desk = staged(&[FROM_ABOVE, CLEAR, sun], &[CATCHER, lens]);
    let line = "render shot.toml --depth --mask lens";
    desk.run(&format!("{line} -o whole.exr"));
    let (caught, ordinary) =
        (channels(&desk, "whole.exr"), render(&[FROM_ABOVE, CLEAR, sun], &[FLOOR, lens]));
    let empty = mean(&render(&[FROM_ABOVE, CLEAR, sun], &[FLOOR])["G"]);
    let over: Vec<f32> = caught["G"]
        .iter()
        .zip(&caught["A"])
        .map(|(light, alpha)| light + (1.0 - alpha) * empty)
        .collect();
    for (over, ordinary) in over.chunks(64).zip(ordinary["G"].chunks(64)) {
        assert_near([mean(over) / mean(ordinary)], [1.0], 0.02);
    }
    assert!(caught["G"].iter().any(|&light| light > empty) && mean(&caught["A"]) < 0.2);

    desk.run(&format!("{line} --samples 0..9 -o a.exr"));
    desk.run(&format!("{line} --samples 9..20 -o b.exr"));
    desk.run("merge a.exr b.exr -o parts.exr");
    desk.refuses("render shot.toml --mask grey-plane --resume -o parts.exr", &["mask.grey-plane"]);
    desk.run(&format!("{line} --resume -o parts.exr"));
    let parts = channels(&desk, "parts.exr");
    for name in ["R", "A", "Z", "mask.lens"] {
        assert!(
            parts[name].iter().zip(&caught[name]).all(|(a, b)| (a - b).abs() < 1e-4 * b.max(1.0)),
            "{name}"
        );
    }
    desk.run(&format!("{line} --backend scalar --threads 1 -o scalar.exr"));
    assert!(desk.read("scalar.exr") == desk.read("whole.exr"));
}

#[test]
fn a_picture_on_a_lamp_colours_its_light_directly_and_through_glass() {
    let lamp = r#"{ shape = "rectangle", size = 2, position = [0, 2, 0], rotate = [180, 0, 0], material = "screen" }"#;
    let pane =
        r#"{ shape = "box", size = [3, 0.05, 3], position = [0, 1.5, 0], material = "pane" }"#;
    let low = FROM_ABOVE.replace("[0, 9, 0]", "[0, 1, 0]");
    let screen = "materials.screen = { type = 'emissive', radiance = { image = 'halves.png' } }";
    for objects in [&[FLOOR, lamp][..], &[FLOOR, lamp, pane]] {
        let desk = staged(&[&low, screen], objects);
        let halves = |x, _| image::Rgb([255, if x < 32 { 255 } else { 0 }, 0u8]);
        image::RgbImage::from_fn(64, 2, halves).save(desk.path("halves.png")).unwrap();
        desk.run("render shot.toml -o a.exr");
        let image = channels(&desk, "a.exr");
        assert_near([mean(&image["G"]) / mean(&image["R"]), mean(&image["B"])], [0.5, 0.0], 0.02);
    }
}

#[test]
fn a_spot_lights_its_cone_alone_and_its_photons_do_the_same_through_glass() {
    let spot = |keys| {
        format!(
            "lights = [{{ type = 'spot', position = [0, 2, 0], direction = [0, -3, 0], intensity = {}, angle = 60, blend = 0{keys} }}]",
            8.0 * PI
        )
    };
    // The floor's radiance integrates to the albedo times the cone's flux, over pi.
    let lit = 0.5 * 8.0 * 2.0 * PI * (1.0 - 30f32.to_radians().cos()) / 16.0;
    let low = FROM_ABOVE.replace("[0, 9, 0]", "[0, 1, 0]");
    let image = render(&[&low, &spot("")], &[FLOOR]);
    assert_near(
        [image["G"][MIDDLE], image["G"][16 * 32 + 5], mean(&image["G"]) / lit],
        [1.0, 0.0, 1.0],
        0.01,
    );
    let soft = render(&[&low, &spot(", radius = 0.3")], &[FLOOR]);
    assert!(soft["G"][16 * 32 + 5] > 0.05);
    assert_near([mean(&soft["G"]) / lit], [1.0], 0.01);

    // The pane is small enough to send little back to the floor.
    let pane =
        r#"{ shape = "box", size = [0.4, 0.05, 0.4], position = [0, 1.85, 0], material = "pane" }"#;
    let through = render(&[&low, &spot("")], &[FLOOR, pane]);
    assert_near([mean(&through["G"]) / lit, through["G"][0]], [0.923, 0.0], 0.03);
}

//! Thin sheets, meshes that cross themselves, and coarse meshes with smooth normals.

use crate::scenes::*;
use frazil::why_black;
use std::f64::consts::{PI, TAU};

fn sun(direction: [f64; 3]) -> String {
    format!("[[lights]]\ntype = 'sun'\ndirection = {direction:?}\nirradiance = {PI}\nangle = 0\n")
}

fn with_mesh(scene: &str, obj: &str) -> Shot {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("mesh.obj"), obj).unwrap();
    build(scene, folder.path()).unwrap()
}

#[test]
fn shadow_rays_pass_two_thin_panes() {
    let panes = floor("pane", 1.0, 4.0) + &floor("pane", 1.5, 4.0);
    let pane = dielectric("pane", GLASS, 0, "thin = true\ncolor = 0.8");
    let scene = [
        looking_down(0.9, 1.0),
        pane,
        diffuse("dark", 0.01),
        floor("dark", 0.0, 9.0),
        panes,
        sun([0.0, -1.0, 0.0]),
    ];
    assert_near(
        mean(&pixels(&shot(&scene.concat()), [8, 8], 16)),
        0.01 * (0.8 * 0.96 / 1.04f64).powi(2),
        0.005,
    );
}

#[test]
fn thin_sheets_are_white_in_a_furnace() {
    for surface in ["", "roughness = 0.3", "frost = 0.7"] {
        let film = dielectric("film", WATER, 0, &format!("thin = true\n{surface}"));
        assert_near(
            brightness(
                &[THREE_QUARTER_VIEW, WHITE_SKY, &film, &ball("film", [0.0; 3], 1.0)].concat(),
            ),
            1.0,
            0.01,
        );
    }
}

#[test]
fn both_lobes_of_a_figure_of_eight_hold_their_medium() {
    // The larger lobe winds one way, and the smaller the other.
    let outline = [[-2.0, -1.0], [1.0, 0.5], [1.0, -0.5], [-2.0, 1.0]];
    let mut obj = String::new();
    for y in [0.0, 1.0] {
        obj.extend(outline.map(|[x, z]| format!("v {x} {y} {z}\n")));
    }
    obj += "f 1 2 3\nf 1 3 4\nf 5 7 6\nf 5 8 7\nf 1 5 6 2\nf 2 6 7 3\nf 3 7 8 4\nf 4 8 5 1\n";
    for x in [-1.5, 0.8] {
        let camera = format!(
            "[camera]\nposition = [{x}, 0.5, 3]\nlook_at = [{x}, 0.5, 0]\northographic = 0.01\n"
        );
        let ink = dielectric("ink", 1.0, 1, "absorption = 1");
        let scene =
            [camera, ink, WHITE_SKY.into(), object("mesh", "ink", [0.0; 3], "file = 'mesh.obj'")];
        assert_near(
            mean(&pixels(&with_mesh(&scene.concat(), &obj), [4, 4], 256)),
            (-f64::abs(x)).exp(),
            0.01,
        );
    }
}

#[test]
fn a_coarse_ball_is_lit_up_to_its_smooth_terminator() {
    let mut obj = String::new();
    for (ring, step) in (0..9).flat_map(|ring| (0..16).map(move |step| (ring, step))) {
        let (down, around) =
            (0.001 + f64::from(ring) * (PI - 0.002) / 8.0, f64::from(step) * TAU / 16.0);
        let point =
            format!("{} {} {}", down.sin() * around.cos(), down.cos(), down.sin() * around.sin());
        obj += &format!("v {point}\nvn {point}\n");
        if ring < 8 {
            let corners = [(0, 0), (0, 1), (1, 1), (1, 0)]
                .map(|(r, s)| (ring + r) * 16 + (step + s) % 16 + 1);
            obj += &format!("f{}\n", corners.map(|at| format!(" {at}//{at}")).concat());
        }
    }
    let camera = "[camera]\nposition = [0, 0, 5]\nlook_at = [0, 0, 0]\northographic = 2\n";
    let scene = [
        camera,
        &diffuse("white", 1.0),
        &object("mesh", "white", [0.0; 3], "file = 'mesh.obj'"),
        &sun([-0.8, -0.48, -0.36]),
    ];
    for (at, pixel) in
        pixels(&with_mesh(&scene.concat(), &obj), [48, 48], 4).into_iter().enumerate()
    {
        let [x, y] = [at % 48, 47 - at / 48].map(|place| (place as f64 + 0.5) / 24.0 - 1.0);
        let cos = 0.8 * x + 0.48 * y + 0.36 * (1.0 - x * x - y * y).sqrt();
        assert!(
            !(x * x + y * y < 0.8 && cos > 0.1) || f64::from(pixel[0]) > 0.4 * cos,
            "{pixel:?} at {x}, {y}"
        );
    }
}

#[test]
fn a_black_image_is_blamed_on_its_cause() {
    let why = |more: &str| {
        let shot = shot(
            &[THREE_QUARTER_VIEW, LAMP, &diffuse("grey", 0.5), &ball("grey", [0.0; 3], 1.0), more]
                .concat(),
        );
        why_black(&shot.world, &shot.options([8, 8])).unwrap_or_default()
    };
    assert!(why("").contains("nothing gives light"));
    assert!(
        why(&(block("grey", [0.0; 3], [20.0; 3], "name = 'crate'") + WHITE_SKY))
            .contains("inside `crate`")
    );
    assert!(why(&floor("lamp", 5.0, 2.0)).contains("faces away"));
    assert_eq!(why(&lamp([0.0, 5.0, 0.0], 2.0)), "");
}

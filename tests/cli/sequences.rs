//! `--set`, and sequences of frames.

use crate::desk::{Desk, ends_with};
use std::f32::consts::PI;

/// A black ball before a white sky, in a view 4 units square.
const SILHOUETTE: &str = r#"
render = { size = [32, 32], spp = 16 }
camera = { position = [0, 0, 5], look_at = [0, 0, 0], orthographic = 4 }
environment.radiance = 1
materials.soot = { type = "diffuse", color = 0 }

[[objects]]
name = "ball"
material = "soot"
"#;

fn with_ball(keys: &str) -> Desk {
    let desk = Desk::new();
    desk.write("shot.toml", format!("{SILHOUETTE}{keys}"));
    desk
}

/// The area of the black in an image, and how far to the right its centre is.
fn silhouette(desk: &Desk, name: &str) -> (f32, f32) {
    let cover: Vec<f32> = desk.pixels(name).iter().step_by(3).map(|red| 1.0 - red).collect();
    let moment = cover.iter().enumerate().map(|(at, cover)| cover * ((at % 32) as f32 - 15.5));
    let total: f32 = cover.iter().sum();
    (total / 64.0, moment.sum::<f32>() / total / 8.0)
}

#[test]
fn set_changes_any_key_and_a_misspelt_one_is_corrected() {
    let desk = with_ball("shape = \"sphere\"\nradius = 0.5");
    desk.run("render shot.toml --set objects.ball.radius=1 --set objects.ball.position=[0.5,0,0] -o a.exr");
    let (area, right) = silhouette(&desk, "a.exr");
    assert!((area - PI).abs() < 0.03 && (right - 0.5).abs() < 0.01, "{area} at {right}");
    desk.refuses("check shot.toml --set camera.postion=[0,0,1]", &["--set", "position"]);
}

#[test]
fn a_ball_in_front_goes_to_the_left_as_the_camera_orbits_anticlockwise() {
    let desk = with_ball("shape = \"sphere\"\nradius = 0.5\nposition = [0, 0, 1]");
    let report = desk.run("render shot.toml --frames 8..12 --orbit 360 -o turn-##.exr");
    assert_eq!([&report["frames"]["rendered"], &report["paths"]], [4, 4 * 32 * 32 * 16]);
    for (frame, right) in [("08", 0.0), ("09", -1.0), ("10", 0.0), ("11", 1.0)] {
        assert!(
            (silhouette(&desk, &format!("turn-{frame}.exr")).1 - right).abs() < 0.01,
            "{frame}"
        );
    }
}

#[test]
fn each_frame_reads_its_own_numbered_file_and_a_missing_one_stops_there() {
    let desk = with_ball("shape = \"spheres\"\nfile = \"drop-###.csv\"");
    desk.write("drop-007.csv", "0,0,0,0.5\n");
    desk.write("drop-008.csv", "0,0,0,1\n");
    desk.refuses("render shot.toml --frames 7..10 -o #.exr", &["drop-009.csv"]);
    for (name, area) in [("7.exr", PI / 4.0), ("8.exr", PI)] {
        assert!((silhouette(&desk, name).0 - area).abs() < 0.03, "{name}");
    }
}

#[test]
fn resuming_a_sequence_renders_only_the_frames_that_are_not_finished() {
    let desk = with_ball("shape = \"box\"\nsize = 2");
    let line = "render shot.toml --frames 0..4 --orbit 90";
    desk.run(line);
    let frames = || (0..4).map(|frame| desk.read(&format!("shot-000{frame}.png"))).collect();
    let whole: Vec<_> = frames();
    desk.run(&format!("{line} --only-frames 2..3 --spp 1"));
    std::fs::remove_file(desk.path("shot-0003.png")).unwrap();

    let report = desk.run(&format!("{line} --resume"));
    assert_eq!([&report["frames"]["skipped"], &report["frames"]["rendered"]], [2, 2]);
    assert!(frames() == whole && desk.list("").len() == 7, "{:?}", desk.list(""));
    assert!(report["frames"]["ffmpeg"].as_str().unwrap().contains("shot-%04d.png"));
    assert_eq!(desk.run(&format!("{line} --resume --exposure 1"))["frames"]["rendered"], 4);
}

#[test]
fn frames_that_would_replace_one_another_are_refused() {
    let desk = Desk::new();
    desk.refuses("render ball.toml --frames 0..2 -o a-#.exr -o a.png", &["a.png", "####"]);
    desk.refuses("render ball.toml --orbit 360", &["--frames"]);
    assert_eq!(desk.list(""), ["ball.toml", "tmp"]);
}

#[cfg(unix)]
#[test]
fn a_farm_of_frames_gives_the_files_of_one_run() {
    let desk = with_ball("shape = \"box\"\nsize = 2");
    let options = "shot.toml --frames 1..6 --orbit -90 --set objects.ball.rotate=[10,0,0]";
    desk.run(&format!("farm {options} --parts 2 -o job"));
    for part in ["1", "0"] {
        ends_with(0, desk.program(desk.path("job/part.sh")).arg(part));
    }
    desk.run(&format!("render {options} -o #.exr"));
    for frame in 1..6 {
        assert!(
            desk.read(&format!("{frame}.exr")) == desk.read(&format!("job/frames/000{frame}.exr"))
        );
    }
}

#[test]
fn a_turntable_renders_one_pilot_and_any_share_of_it_has_the_same_bits() {
    let desk = Desk::new();
    let turn = "render ball.toml --spp 1 --frames 0..8 --orbit 360";
    let rays = |line: &str| desk.run(line)["rays"].as_u64().unwrap();
    let (all, one) =
        (rays(&format!("{turn} -o a#.exr")), rays(&format!("{turn} --only-frames 5..6 -o b#.exr")));
    assert!(desk.read("a5.exr") == desk.read("b5.exr"));
    assert!(all < 6 * one, "{all} {one}");
}

#[test]
fn a_frame_is_the_same_whichever_were_loaded_before_it() {
    let desk = Desk::new();
    let fizz = r#"bubbles = [{ count = 20 }, { count = 30, profile = "rising" }]
        droplets = { count = 10 }"#;
    desk.write("fizz.toml", crate::desk::SCENE.replace("bubbles = { count = 20 }", fizz));
    desk.run("render fizz.toml --spp 2 --frames 1..4 -o a#.exr");
    desk.run("render fizz.toml --spp 2 --frames 3..4 -o b#.exr");
    assert!(
        desk.read("a3.exr") == desk.read("b3.exr")
            && desk.pixels("a2.exr") != desk.pixels("a3.exr")
    );
}

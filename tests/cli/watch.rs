//! `render --watch`, from end to end. The test waits for lines of the log, never for a time.

use crate::desk::{Desk, SCENE};
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStderr, Stdio};

struct Watching(Child, BufReader<ChildStderr>);

impl Watching {
    fn start(desk: &Desk, line: &str) -> Self {
        let mut child = desk.command(line).stderr(Stdio::piped()).spawn().unwrap();
        let log = BufReader::new(child.stderr.take().unwrap());
        Self(child, log)
    }

    /// The log up to the next line that holds `words`.
    fn until(&mut self, words: &str) -> String {
        let mut log = String::new();
        while !log.contains(words) {
            assert!(self.1.read_line(&mut log).unwrap() > 0, "it ended: {log}");
        }
        log
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

const IDLE: &str = "waiting for a change";

fn sky(radiance: &str, spp: u32) -> String {
    format!("render = {{ size = [128, 128], spp = {spp} }}\nenvironment.radiance = {radiance}\n")
}

/// Saves as vim and many other editors do.
fn save_by_renaming(desk: &Desk, name: &str, text: &str) {
    desk.write("draft", text);
    fs::rename(desk.path("draft"), desk.path(name)).unwrap();
}

#[test]
fn each_save_restarts_the_render_and_a_broken_scene_keeps_the_last_picture() {
    let desk = Desk::new();
    desk.write("sky.toml", sky("1", 16_000_000));
    let mut watching = Watching::start(&desk, "render sky.toml --watch -o a.exr");
    watching.until("rendering");
    assert_eq!(desk.pixels("a.exr")[0], 1.0);

    save_by_renaming(&desk, "sky.toml", &sky("2", 2));
    watching.until(IDLE);
    assert_eq!(desk.pixels("a.exr")[0], 2.0);

    save_by_renaming(&desk, "sky.toml", &sky("oops", 2));
    assert!(watching.until(IDLE).contains("sky.toml:2"));
    assert_eq!(desk.pixels("a.exr")[0], 2.0);

    desk.write("sky.toml", sky("0.25", 2));
    watching.until(IDLE);
    assert_eq!(desk.pixels("a.exr")[0], 0.25);
}

#[test]
fn a_file_that_the_scene_names_is_watched_even_before_it_exists() {
    let desk = Desk::new();
    let objects = r#"objects = [{ shape = "spheres", file = "drops.csv", material = "lamp" }]
        materials.lamp = { type = "emissive", radiance = 5 }
        camera = { position = [0, 0, 9], look_at = [0, 0, 0], orthographic = 1 }"#;
    desk.write("sky.toml", sky("1", 2) + objects);
    let mut watching = Watching::start(&desk, "render sky.toml --watch -o a.exr");
    assert!(watching.until(IDLE).contains("drops.csv"));
    for (row, seen) in [("0,0,0,2\n", 5.0), ("30,0,0,2\n", 1.0)] {
        save_by_renaming(&desk, "drops.csv", row);
        watching.until(IDLE);
        assert_eq!(desk.pixels("a.exr")[0], seen);
    }
}

#[test]
fn after_each_kind_of_edit_the_picture_is_that_of_a_fresh_run() {
    let (desk, mut scene) =
        (Desk::new(), SCENE.replace("shape = \"sphere\"\nradius = 1", "shape = \"box\"\nsize = 2"));
    desk.write("ball.toml", &scene);
    let mut watching = Watching::start(&desk, "render ball.toml --photons off --watch -o a.exr");
    watching.until(IDLE);
    for (old, new) in [
        ("0.6", "0.25"),
        ("count = 20", "count = 300"),
        ("size = 2\n", "size = 1.5\n"),
        ("\"ice\"", "\"glass\""),
    ] {
        scene = scene.replace(old, new);
        save_by_renaming(&desk, "ball.toml", &scene);
        watching.until(IDLE);
        desk.run("render ball.toml --photons off -o fresh.exr");
        assert!(desk.read("a.exr") == desk.read("fresh.exr"), "{new}");
    }
}

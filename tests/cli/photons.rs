use crate::desk::{Desk, SCENE};

const RENDER: &str = "render ball.toml --photons 2000";

#[test]
fn a_saved_map_gives_the_same_image_for_fewer_rays() {
    let desk = Desk::new();
    let rays = |name| desk.run(&format!("{RENDER} --photon-map map -o {name}"))["rays"].as_u64();
    assert!(rays("made.exr") > rays("reused.exr"));
    assert!(desk.read("made.exr") == desk.read("reused.exr"));
}

#[test]
fn parts_with_and_without_a_map_merge_to_the_whole_render() {
    let desk = Desk::new();
    desk.run(&format!("{RENDER} --samples 0..2 --photon-map map -o a.exr"));
    desk.run(&format!("{RENDER} --samples 2..4 -o b.exr"));
    desk.run("merge a.exr b.exr -o merged.exr");
    desk.run(&format!("{RENDER} --spp 4 -o whole.exr"));
    desk.assert_close("merged.exr", "whole.exr");
}

#[test]
fn a_stale_map_and_a_file_that_is_no_map_are_refused_and_left_alone() {
    let desk = Desk::new();
    desk.run("photons ball.toml --photons 2000 -o old.map");
    desk.write("ball.toml", SCENE.replace("0.6", "0.7"));
    for name in ["old.map", "ball.toml"] {
        let before = desk.read(name);
        desk.refuses(&format!("{RENDER} --photon-map {name}"), &[name]);
        assert!(desk.read(name) == before);
    }
}

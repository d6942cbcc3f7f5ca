use crate::desk::{Desk, SCENE, ends_with, stderr};

#[test]
fn crops_merge_to_the_very_files_of_a_whole_render() {
    let desk = Desk::new();
    desk.run("render ball.toml -o whole.exr -o whole.png");
    for (name, crop) in [("a", "0,0,7,12"), ("b", "7,0,9,5"), ("c", "7,5,9,7")] {
        desk.run(&format!("render ball.toml --crop {crop} -o {name}.exr"));
    }
    desk.run("merge c.exr a.exr b.exr -o merged.exr -o merged.png");
    assert!(desk.read("merged.exr") == desk.read("whole.exr"));
    assert!(desk.read("merged.png") == desk.read("whole.png"));
}

#[test]
fn merged_sample_ranges_resume_to_the_whole_render() {
    let desk = Desk::new();
    desk.run("render ball.toml --spp 12 -o whole.exr");
    desk.run("render ball.toml --samples 0..3 -o a.exr");
    desk.run("render ball.toml --samples 3..8 -o b.exr");
    desk.run("merge a.exr b.exr -o grown.exr");
    assert_eq!(desk.run("render ball.toml --spp 12 --resume -o grown.exr")["paths"], 16 * 12 * 4);
    desk.assert_close("grown.exr", "whole.exr");
}

#[test]
fn resuming_to_fewer_samples_drops_none() {
    let desk = Desk::new();
    desk.run("render ball.toml -o a.exr");
    let before = desk.read("a.exr");
    assert_eq!(desk.run("render ball.toml --spp 2 --resume -o a.exr")["paths"], 0);
    assert!(desk.read("a.exr") == before);
}

#[test]
fn resuming_to_several_files_goes_on_from_the_fullest() {
    let desk = Desk::new();
    desk.run("render ball.toml --spp 2 -o a.exr");
    desk.run("render ball.toml --spp 9 -o b.exr");
    assert_eq!(desk.run("render ball.toml --spp 4 --resume -o a.exr -o b.exr")["spp"], 9);
}

#[test]
fn different_crops_are_not_compared() {
    let desk = Desk::new();
    desk.run("render ball.toml --crop 0,0,4,4 -o a.exr");
    desk.run("render ball.toml --crop 0,4,4,4 -o b.exr");
    desk.refuses("compare a.exr b.exr", &["b.exr", "crop"]);
}

#[test]
fn resuming_ignores_a_new_comment_and_refuses_a_real_change() {
    let desk = Desk::new();
    desk.run("render ball.toml -o a.exr");
    desk.write("ball.toml", format!("# A ball of ice.\n{SCENE}"));
    desk.run("render ball.toml --spp 9 --resume -o a.exr");
    let before = desk.read("a.exr");
    desk.refuses("render ball.toml --resume --seed 77 -o a.exr", &["a.exr", "--seed", "77"]);
    desk.write("ball.toml", SCENE.replace("0.6", "0.7"));
    desk.refuses("render ball.toml --resume -o a.exr", &["a.exr", "the scene ("]);
    assert!(desk.read("a.exr") == before);
}

#[test]
fn gaps_are_refused_unless_they_are_allowed() {
    let desk = Desk::new();
    desk.run("render ball.toml --samples 0..2 -o a.exr");
    desk.run("render ball.toml --samples 5..8 -o b.exr");
    desk.refuses("merge a.exr b.exr -o out.exr", &["2..5", "a.exr", "b.exr"]);
    assert!(!desk.path("out.exr").exists());
    desk.run("merge a.exr b.exr --allow-gaps -o out.exr");
    desk.refuses("render ball.toml --resume -o out.exr", &["gaps"]);
}

#[test]
fn a_cut_off_part_is_named_and_nothing_is_written() {
    let desk = Desk::new();
    desk.run("render ball.toml --samples 0..4 -o a.exr");
    desk.run("render ball.toml --samples 4..8 -o b.exr");
    let whole = desk.read("b.exr");
    desk.write("b.exr", &whole[..whole.len() - 100]);
    desk.refuses("merge a.exr b.exr -o out.png", &["b.exr", "cut off"]);
    desk.refuses("render ball.toml --samples 4..9 --resume -o b.exr", &["b.exr", "cut off"]);
    assert!(!desk.path("out.png").exists());
}

#[test]
fn a_shorter_run_of_the_same_render_keeps_the_longer_one_and_names_it() {
    let desk = Desk::new();
    let render = |options| {
        let line = format!("render ball.toml --photons off -o a.exr {options}");
        stderr(&ends_with(0, &mut desk.command(&line)))
    };
    render("--spp 8");
    render("--spp 9");
    render("--spp 2 --seed 1");
    assert_eq!(desk.list(""), ["a.exr", "ball.toml", "tmp"], "nothing of worth was replaced");
    for (options, kept) in [("--spp 2", "a.9spp.exr"), ("--crop 0,0,4,4 --spp 99", "a.9spp-2.exr")]
    {
        render("--spp 9");
        let long = desk.read("a.exr");
        assert!(render(options).contains(kept));
        assert!(desk.read(kept) == long && desk.read("a.exr") != long);
    }
}

#[test]
fn a_merge_never_replaces_one_of_its_parts() {
    let desk = Desk::new();
    desk.run("render ball.toml -o a.exr");
    desk.refuses("merge a.exr -o ./a.exr", &["input"]);
}

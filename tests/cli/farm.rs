//! The scripts of a job, run by hand. `tests/slurm` runs them under a real scheduler.

use crate::desk::{Desk, SCENE, ends_with, stderr};

const AWKWARD: &str = "it's \"$HOME\" `and` 100%j\n#SBATCH";

/// Runs a job of three parts with awkward paths, and returns the name of its image.
fn farm_out(desk: &Desk, options: &str) -> String {
    let scene = format!("{AWKWARD}.toml");
    desk.write(&scene, SCENE);
    ends_with(0, desk.command(&format!("farm --parts 3 {options}")).args([&scene, "-o", AWKWARD]));
    let script = |name| desk.program(desk.path(AWKWARD).join(name));
    for part in ["2", "0", "1"] {
        ends_with(0, script("part.sh").arg(part));
    }
    ends_with(2, script("part.sh").arg("3"));
    ends_with(0, &mut script("merge.sh"));
    format!("{AWKWARD}/image.exr")
}

#[test]
fn a_job_cut_by_rows_gives_the_bits_of_one_render() {
    let desk = Desk::new();
    let image = farm_out(&desk, "--photons off --size 9x11 --seed 5");
    desk.run("render ball.toml --photons off --size 9x11 --seed 5 -o whole.exr");
    assert!(desk.read(&image) == desk.read("whole.exr"));
}

#[test]
fn a_job_cut_by_samples_gives_the_image_of_one_render() {
    let desk = Desk::new();
    let image = farm_out(&desk, "--photons 2000 --split samples");
    desk.run("render ball.toml --photons 2000 -o whole.exr");
    desk.assert_close(&image, "whole.exr");
}

#[test]
fn a_job_whose_last_part_is_unfinished_does_not_merge() {
    let desk = Desk::new();
    desk.run("farm ball.toml --photons off --parts 2 --split samples -o job");
    ends_with(0, desk.program(desk.path("job/part.sh")).arg("0"));
    desk.run("render ball.toml --photons off --samples 4..5 -o job/parts/1.exr");
    let said = stderr(&ends_with(2, &mut desk.program(desk.path("job/merge.sh"))));
    assert!(said.contains("5..8") && said.contains("parts/1.exr"), "{said}");
    assert!(!desk.path("job/image.exr").exists());
}

#[test]
fn parts_beyond_slurms_default_array_size_are_taken_in_turn() {
    let desk = Desk::new();
    desk.run("farm ball.toml --photons off --spp 2500 --parts 2500 -o job");
    let script = String::from_utf8(desk.read("job/part.sh")).unwrap();
    assert!(script.contains("#SBATCH --array=0-833\n"), "{script}");
    for task in ["831", "833"] {
        ends_with(0, desk.program(desk.path("job/part.sh")).env("SLURM_ARRAY_TASK_ID", task));
    }
    assert_eq!(desk.list("job/parts"), ["1665.exr", "1667.exr", "2499.exr", "831.exr", "833.exr"]);
}

#[test]
fn each_job_asks_for_the_memory_of_its_own_film() {
    let desk = Desk::new();
    desk.run("farm ball.toml --photons off --size 8000x8000 --parts 100 --split rows -o job");
    let megabytes = |name| -> u64 {
        let script = String::from_utf8(desk.read(name)).unwrap();
        let asked = script.lines().find_map(|line| line.strip_prefix("#SBATCH --mem="));
        asked.unwrap().trim_end_matches('M').parse().unwrap()
    };
    // At 96 bytes a pixel.
    assert!(megabytes("job/merge.sh") > 5860 && (59..1000).contains(&megabytes("job/part.sh")));
}

#[test]
fn more_parts_than_can_be_cut_are_refused() {
    let desk = Desk::new();
    desk.refuses("farm ball.toml --parts 13 -o job", &["13 parts"]);
    assert!(!desk.path("job").exists());
}

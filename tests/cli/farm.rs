//! The scripts of a job, run by hand. `tests/slurm` runs them under a real scheduler.

use crate::desk::{Desk, SCENE, ends_with};

const AWKWARD: &str = "it's \"$HOME\" `and` 100%j\n#SBATCH";

/// Runs a job of three parts with awkward paths, and returns the name of its image.
fn farm_out(desk: &Desk, options: &str) -> String {
    let scene = format!("{AWKWARD}.toml");
    desk.write(&scene, SCENE);
    ends_with(0, desk.command(&format!("farm --parts 3 {options}")).args([&scene, "-o", AWKWARD]));
    let script = |name| desk.program(desk.path(AWKWARD).join(name));
    if desk.path(AWKWARD).join("photons.sh").exists() {
        ends_with(0, &mut script("photons.sh"));
    }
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
fn a_job_cut_by_samples_gives_the_image_of_one_render_with_its_photon_map() {
    let desk = Desk::new();
    let image = farm_out(&desk, "--photons 2000 --split samples");
    let mut whole = desk.command("render ball.toml --photons 2000 -o whole.exr --photon-map");
    ends_with(0, whole.arg(format!("{AWKWARD}/photons.map")));
    desk.assert_close(&image, "whole.exr");
}

#[test]
fn more_parts_than_can_be_cut_are_refused() {
    let desk = Desk::new();
    desk.refuses("farm ball.toml --parts 13 -o job", &["13 parts"]);
    assert!(!desk.path("job").exists());
}

//! The files in `cases/released`, which version 0.1.0 wrote.

use crate::desk::Desk;
use std::path::Path;

const RENDER: &str = "render drink.toml --size 48x48";

fn furnished() -> Desk {
    let desk = Desk::new();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/released");
    for name in ["drink.toml", "drink.map", "mapped.exr", "part-0.exr", "part-1.exr"] {
        desk.write(name, std::fs::read(folder.join(name)).unwrap());
    }
    desk
}

#[test]
fn old_parts_merge_and_the_result_resumes() {
    let desk = furnished();
    assert_eq!(desk.run("merge part-0.exr part-1.exr -o whole.exr")["spp"], 128);
    let resumed = desk.run(&format!("{RENDER} --spp 130 --resume -o whole.exr"));
    assert_eq!([&resumed["spp"], &resumed["paths"]], [130, 2 * 48 * 48]);
}

#[test]
fn an_old_part_merges_with_a_new_one_once_it_has_been_resumed() {
    let desk = furnished();
    let pixels = desk.pixels("part-0.exr");
    assert_eq!(desk.run(&format!("{RENDER} --samples 0..64 --resume -o part-0.exr"))["paths"], 0);
    assert_eq!(desk.pixels("part-0.exr"), pixels);
    desk.run(&format!("{RENDER} --samples 64..66 -o new.exr"));
    assert_eq!(desk.run("merge part-0.exr new.exr -o whole.exr")["spp"], 66);
}

#[test]
fn an_old_photon_map_is_used_as_it_is_and_its_render_resumes() {
    let desk = furnished();
    let map = desk.read("drink.map");
    let line = format!("{RENDER} --photon-map drink.map --spp 129 --resume -o mapped.exr");
    assert_eq!(desk.run(&line)["paths"], 48 * 48);
    assert!(desk.read("drink.map") == map);
}

#[test]
fn old_files_of_another_scene_are_still_refused() {
    let desk = furnished();
    let scene = String::from_utf8(desk.read("drink.toml")).unwrap();
    desk.write("drink.toml", scene.replace("radius = 1.3", "radius = 1.4"));
    desk.refuses(&format!("{RENDER} --resume -o part-0.exr"), &["the scene ("]);
    desk.refuses(&format!("{RENDER} --photon-map drink.map"), &["drink.map"]);
}

use crate::desk::{Desk, ends_with};
use npyz::WriterBuilder;
use serde_json::json;

const TETRAHEDRON: &str =
    "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

/// Casts a ray along +z from each point, and returns the distances and primitives.
fn trace(desk: &Desk, geometry: &str, origins: &[[f64; 3]]) -> Vec<(f32, u32)> {
    let mut file = Vec::new();
    let options = npyz::WriteOptions::new().default_dtype().shape(&[origins.len() as u64, 8]);
    let mut writer = options.writer(&mut file).begin_nd().unwrap();
    writer
        .extend(origins.iter().flat_map(|&[x, y, z]| [x, y, z, 0.0, 0.0, 0.0, 1.0, 99.0]))
        .unwrap();
    writer.finish().unwrap();
    desk.write("rays.npy", file);
    desk.run(&format!("trace {geometry} rays.npy -o hits.npy"));
    let hits = desk.read("hits.npy");
    let words = hits[hits.len() - 8 * origins.len()..].as_chunks().0;
    words.chunks(2).map(|hit| (f32::from_le_bytes(hit[0]), u32::from_le_bytes(hit[1]))).collect()
}

#[test]
fn trace_numbers_the_rows_of_a_list_far_from_the_origin() {
    let desk = Desk::new();
    desk.write("list.csv", "50000000,0,4,1\n50000003,0,6,0.5\n");
    let hits =
        trace(&desk, "list.csv", &[[5e7 + 3.0, 0.0, 0.0], [5e7, 0.0, 0.0], [5e7 + 1.5, 0.0, 0.0]]);
    assert_eq!(hits, [(5.5, 1), (3.0, 0), (f32::INFINITY, u32::MAX)]);
    desk.refuses("trace list.csv rays.npy -o rays.npy", &["input"]);
}

#[test]
fn trace_numbers_a_scenes_primitives_in_the_order_of_its_objects() {
    let desk = Desk::new();
    desk.write("solid.obj", TETRAHEDRON);
    let ball =
        |x| format!("{{ shape = 'sphere', radius = 1, position = [{x}, 0, 0], material = 'ice' }}");
    let mesh = "{ shape = 'mesh', file = 'solid.obj', material = 'ice' }";
    desk.write("mixed.toml", format!("objects = [{}, {mesh}, {}]", ball(-4), ball(4)));
    let hits =
        trace(&desk, "mixed.toml", &[[-4.0, 0.0, -2.0], [0.25, 0.25, -2.0], [4.0, 0.0, -2.0]]);
    assert_eq!(hits, [(1.0, 0), (2.0, 1), (1.0, 5)]);
}

#[test]
fn import_reports_a_mesh_and_writes_a_scene_that_renders() {
    let desk = Desk::new();
    desk.write("solid.obj", TETRAHEDRON);
    let report = desk.run("import solid.obj -o tmp/solid.toml");
    assert_eq!([&report["triangles"], &report["closed"]], [&json!(4), &json!(true)]);
    desk.run("render tmp/solid.toml --size 8x8 --spp 1 --photons off");
    desk.refuses("import solid.obj -o solid.obj", &["input"]);
}

#[test]
fn bubbles_fill_a_host_or_write_nothing() {
    let desk = Desk::new();
    desk.write("solid.obj", TETRAHEDRON);
    assert_eq!(desk.run("bubbles solid.obj --count 50 -o cloud.csv")["placed"], 50);
    assert_eq!(String::from_utf8(desk.read("cloud.csv")).unwrap().lines().count(), 51);
    ends_with(2, &mut desk.command("bubbles --count 100000 --radius 0.2 -o none.csv"));
    assert!(!desk.path("none.csv").exists());
}

#[test]
fn a_new_scene_passes_the_check_and_a_misspelt_one_does_not() {
    let desk = Desk::new();
    let text = ends_with(0, &mut desk.command("new stress-10k")).stdout;
    desk.write("mine.toml", &text);
    assert_eq!(desk.run("check mine.toml")["spheres"], 10_000);
    desk.write("mine.toml", String::from_utf8(text).unwrap().replace("shape", "shpae"));
    desk.refuses("check mine.toml", &["mine.toml", "shape"]);
}

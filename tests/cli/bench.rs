use crate::desk::{Desk, ends_with, stderr};
use serde_json::json;

const BENCH: &str = "bench ball.toml --backend stream --isa portable --rays 1024 --paths 256";

#[test]
fn bench_fails_against_a_faster_baseline_and_passes_against_a_slower_one() {
    let desk = Desk::new();
    let mut baseline = desk.run(BENCH);
    for (turn, status) in [(1e-15, 1), (1e6, 0)] {
        for row in baseline["cases"][0]["measurements"].as_array_mut().unwrap() {
            row["seconds"] = json!([turn, 1.01 * turn, 0.99 * turn]);
        }
        desk.write("old.json", baseline.to_string());
        let line = format!("{BENCH} --baseline old.json --fail-on-regression");
        let log = stderr(&ends_with(status, &mut desk.command(&line)));
        assert_eq!(log.contains("slower than the baseline"), status == 1, "{log}");
    }
}

#[test]
fn bench_times_an_open_mesh_as_it_is_from_the_camera_that_it_is_given() {
    let desk = Desk::new();
    desk.write("cup.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\n");
    let line = BENCH.replace("ball.toml", "cup.obj") + " --camera 2,2,2 --look-at 0,0,0 --rounds 2";
    let case = &desk.run(&line)["cases"][0];
    assert_eq!(case["triangles"], 3);
    assert_eq!(case["setup"], json!(["bare", "from 2,2,2", "toward 0,0,0"]));
}

#[test]
fn trace_writes_surfaces_and_bench_times_the_same_file_of_rays() {
    let desk = Desk::new();
    desk.write("face.obj", "v 0 0 0\nv 4 0 0\nv 0 2 0\nf 1 2 3\n");
    let header = format!("{:<117}\n", "{'descr': '<f4', 'fortran_order': False, 'shape': (1, 8)}");
    let ray = [1.0f32, 1.0, 3.0, 0.0, 0.0, 0.0, -1.0, 9.0].map(f32::to_le_bytes);
    desk.write(
        "rays.npy",
        [b"\x93NUMPY\x01\0\x76\0", header.as_bytes(), ray.as_flattened()].concat(),
    );

    desk.run("trace face.obj rays.npy --surface -o hits.npy");
    let record = [3.0f32, 0.0, 0.25, 0.5, 0.0, 0.0, 1.0].map(f32::to_le_bytes);
    assert!(desk.read("hits.npy").ends_with(record.as_flattened()));

    let results = desk.run("bench face.obj --ray-file rays.npy --isa portable --rounds 2");
    let rows = results["cases"][0]["measurements"].as_array().unwrap();
    let scalar = rows.iter().filter(|row| row["contestant"] == "scalar");
    assert!(scalar.map(|row| &row["task"]).eq(["closest", "any"]));
}

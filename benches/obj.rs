//! Reading an OBJ file of a million triangles, against `tobj`.

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

const COLUMNS: usize = 1000;
const ROWS: usize = 500;
const TRIANGLES: usize = 2 * COLUMNS * ROWS;

/// A rippled sheet: positions alone as a scanner writes them, or with texture coordinates and
/// normals as a modeller does.
fn write_sheet(path: &Path, attributes: bool) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    let grid = |rows, columns| (0..rows).flat_map(move |y| (0..columns).map(move |x| (x, y)));
    for (x, y) in grid(ROWS + 1, COLUMNS + 1) {
        let (u, v) = (x as f64 / COLUMNS as f64, y as f64 / ROWS as f64);
        let (sine, cosine) = (40.0 * u * v).sin_cos();
        writeln!(out, "v {:.6} {:.6} {sine:.6}", 20.0 * u - 10.0, 10.0 * v - 5.0)?;
        if attributes {
            writeln!(out, "vt {u:.6} {v:.6}\nvn {sine:.4} 0.0000 {cosine:.4}")?;
        }
    }
    let corner = |i: usize| if attributes { format!("{i}/{i}/{i}") } else { i.to_string() };
    for (x, y) in grid(ROWS, COLUMNS) {
        let first = y * (COLUMNS + 1) + x + 1;
        let [a, b, c, d] = [0, 1, COLUMNS + 2, COLUMNS + 1].map(|step| corner(first + step));
        writeln!(out, "f {a} {b} {c}\nf {a} {c} {d}")?;
    }
    out.flush()
}

fn reading(criterion: &mut Criterion) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path();
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let ours = || {
        let obj = frazil::obj::read(path, &()).unwrap();
        assert_eq!(obj.mesh.triangles.len(), TRIANGLES);
    };
    let theirs = || {
        let options = tobj::LoadOptions { triangulate: true, ..Default::default() };
        let (models, _) = tobj::load_obj(path, &options).unwrap();
        assert_eq!(models[0].mesh.indices.len(), 3 * TRIANGLES);
    };
    for (name, attributes) in [("positions", false), ("positions, uvs and normals", true)] {
        write_sheet(path, attributes).unwrap();
        let mut group = criterion.benchmark_group(name);
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
        group.throughput(Throughput::Elements(TRIANGLES as u64));
        group.bench_function("frazil, one thread", |bench| bench.iter(|| one_thread.install(ours)));
        group.bench_function("frazil, all threads", |bench| bench.iter(ours));
        group.bench_function("tobj", |bench| bench.iter(theirs));
    }
}

criterion_group!(benches, reading);
criterion_main!(benches);

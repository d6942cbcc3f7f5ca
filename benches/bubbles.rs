//! The bubble generator: how it scales with the count, and what each profile and host costs.

use criterion::{
    BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main,
};
use frazil::bubbles::{Host, Profile, Recipe, fill};
use frazil::mesh::{cuboid, lathe};

fn generate(criterion: &mut Criterion) {
    let cube = cuboid([2.0; 3].into(), 0.2, None);
    let glass = lathe(&[[0.9, 0.0], [1.0, 3.0], [0.94, 3.0], [0.85, 0.3]], 0.02);
    let mut group = criterion.benchmark_group("bubbles");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    let mut time = |name: &str, host, recipe: Recipe| {
        group.throughput(Throughput::Elements(recipe.count as u64));
        group.bench_function(BenchmarkId::new(name, recipe.count), |bencher| {
            bencher.iter(|| fill(Host::Mesh(host), &[recipe], &()).expect("the default radii fit"));
        });
    };
    for count in [1000, 10_000, 100_000, 1_000_000, 10_000_000] {
        time("cube", &cube, Recipe::new(count));
    }
    for (name, profile) in [("chords", Profile::Chords), ("uniform", Profile::Uniform)] {
        time(name, &cube, Recipe { profile, ..Recipe::new(100_000) });
    }
    for (name, profile) in
        [("foam", Profile::Foam), ("rising", Profile::Rising), ("clinging", Profile::Clinging)]
    {
        time(name, &cube, Recipe { profile, ..Recipe::new(1_000_000) });
    }
    time("glass", &glass, Recipe::new(100_000));
    group.finish();
}

criterion_group!(benches, generate);
criterion_main!(benches);

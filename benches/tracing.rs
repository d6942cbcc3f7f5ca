//! The builder, each traversal, shading, and a whole render, on one thread.

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use frazil::Isa;
use frazil::Scene;
use frazil::Sphere;
use frazil::{Backend, Bvh, Caster, Hit, Query, Ray, RayPacket, Triangle};
use frazil::{Film, Window};
use frazil::{Options, Photons, Renderer, World};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use std::f32::consts::{PI, TAU};
use std::path::Path;

const BACKENDS: [Backend; 4] = [Backend::Scalar, Backend::Packet, Backend::Stream, Backend::Auto];
const SPHERES: usize = 100_000;
/// The mesh has four times the square of this many triangles.
const RINGS: usize = 160;
/// There are the square of this many rays of each kind.
const SIDE: usize = 512;
const IMAGE: [u32; 2] = [96, 72];
const SAMPLES: u32 = 8;

/// An endless supply of points in the box from -1 to 1.
fn points(seed: u64) -> impl Iterator<Item = [f32; 3]> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    std::iter::repeat_with(move || {
        [(); 3].map(|()| random.next_u32() as i32 as f32 / i32::MAX as f32)
    })
}

/// A foam and a lumpy ball, each filling the box from -1 to 1.
fn geometries() -> [(&'static str, Vec<Triangle>, Vec<Sphere>); 2] {
    let foam = points(1).take(SPHERES).map(|centre| Sphere { centre, radius: 0.005 });
    let corner = |(ring, step): (usize, usize)| {
        let (down, around) =
            (PI * ring as f32 / RINGS as f32, TAU * step as f32 / (2 * RINGS) as f32);
        let radius = 0.85 + 0.15 * (7.0 * down).sin() * (5.0 * around).sin();
        [down.sin() * around.cos(), down.cos(), down.sin() * around.sin()].map(|x| x * radius)
    };
    let quads = (0..RINGS).flat_map(|ring| (0..2 * RINGS).map(move |step| (ring, step)));
    let ball = quads.flat_map(|(i, j)| {
        let [a, b, c, d] = [(i, j), (i, j + 1), (i + 1, j + 1), (i + 1, j)].map(corner);
        [[a, b, c], [a, c, d]]
    });
    [("spheres", vec![], foam.collect()), ("triangles", ball.collect(), vec![])]
}

/// In tiles of 4 by 4.
fn camera_rays() -> Vec<Ray> {
    let slope = |pixel: usize| 0.5 * (pixel as f32 + 0.5) / SIDE as f32 - 0.25;
    let ray = |n: usize| {
        let (x, y) = (n / 16 % (SIDE / 4) * 4 + n % 4, n / (4 * SIDE) * 4 + n / 4 % 4);
        Ray::new([0.0, 0.0, 4.0], [slope(x), slope(y), -1.0])
    };
    (0..SIDE * SIDE).map(ray).collect()
}

fn building(criterion: &mut Criterion) {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let mut group = criterion.benchmark_group("build");
    for (name, triangles, spheres) in geometries() {
        group.throughput(Throughput::Elements((triangles.len() + spheres.len()) as u64));
        group
            .bench_function(name, |bench| bench.iter(|| Bvh::build(&triangles, &spheres).unwrap()));
    }
}

fn traversal(criterion: &mut Criterion) {
    let camera = camera_rays();
    let scattered = points(2).zip(points(3)).map(|(from, along)| Ray::new(from, along));
    let scattered: Vec<_> = scattered.take(camera.len()).collect();
    let mut hits = vec![Hit::MISS; camera.len()];
    for (name, triangles, spheres) in geometries() {
        let bvh = Bvh::build(&triangles, &spheres).unwrap();
        for (kind, rays, query) in [
            ("camera", &camera, Query::Closest),
            ("bounce", &scattered, Query::Closest),
            ("shadow", &scattered, Query::Any),
        ] {
            let mut group = criterion.benchmark_group(format!("cast/{name}/{kind}"));
            group
                .sampling_mode(SamplingMode::Flat)
                .throughput(Throughput::Elements(rays.len() as u64));
            for backend in BACKENDS {
                let mut caster = Caster::new(&bvh, backend, Isa::Auto).unwrap();
                group.bench_function(backend.to_string(), |bench| {
                    bench.iter(|| caster.cast(rays, &mut hits, query))
                });
            }
            let packets: Vec<RayPacket> =
                rays.as_chunks().0.iter().map(|&rays| rays.into()).collect();
            let mut caster = Caster::new(&bvh, Backend::Auto, Isa::Auto).unwrap();
            group.bench_function("cast_packet", |bench| {
                bench.iter(|| {
                    for (&packet, hits) in packets.iter().zip(hits.as_chunks_mut().0) {
                        *hits = caster.cast_packet(packet, query);
                    }
                })
            });
            group.bench_function("single", |bench| match query {
                Query::Closest => bench
                    .iter(|| rays.iter().filter_map(|&ray| bvh.closest(ray).primitive()).count()),
                Query::Any => bench.iter(|| rays.iter().filter(|&&ray| bvh.occluded(ray)).count()),
            });
        }
    }
}

/// One ball that fills the view: with no tree to speak of, the time is the material's.
fn shading(criterion: &mut Criterion) {
    for (name, material) in [
        ("diffuse", "type = 'diffuse', color = 0.5"),
        ("smooth dielectric", "type = 'dielectric', ior = 1.31"),
        ("rough dielectric", "type = 'dielectric', ior = 1.31, roughness = 0.3"),
    ] {
        let text = format!(
            "camera = {{ position = [0, 0, 3], look_at = [0, 0, 0], fov = 20 }}
             environment.radiance = 1
             materials.tested = {{ {material} }}
             objects = [{{ shape = 'sphere', radius = 1, material = 'tested' }}]"
        );
        let scene = Scene::from_toml(&text, Path::new(""), &()).unwrap();
        render(criterion, &format!("shade/{name}"), scene, &[Backend::Scalar, Backend::Auto]);
    }
}

fn rendering(criterion: &mut Criterion) {
    for name in ["stress-100k", "ice-in-glass"] {
        render(criterion, &format!("render/{name}"), Scene::load(name, &()).unwrap(), &BACKENDS);
    }
}

fn render(criterion: &mut Criterion, name: &str, scene: Scene, backends: &[Backend]) {
    let settings = scene.settings();
    let (world, window) = (World::build(scene, &()).unwrap(), Window::whole(IMAGE));
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    group.throughput(Throughput::Elements(window.area() as u64 * u64::from(SAMPLES)));
    for &backend in backends {
        let options = Options { size: IMAGE, backend, photons: Photons::Off, ..settings.into() };
        let mut renderer = Renderer::new(&world, options).unwrap();
        group.bench_function(backend.to_string(), |bench| {
            bench.iter(|| {
                let mut film = Film::new(IMAGE, window, 0).unwrap();
                renderer.add_samples(&mut film, SAMPLES, &()).unwrap();
                film
            })
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = building, traversal, shading, rendering
}
criterion_main!(benches);

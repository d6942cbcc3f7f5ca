//! Every backend against an f64 brute force, and against geometry made to break it.

mod bundles;
mod queries;

use super::*;
use crate::geometry::Sphere;
use crate::math::{double, single};
use crate::simd::Isa;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use ultraviolet::{DRotor3, DVec3};

const BACKENDS: [Backend; 4] = [Backend::Scalar, Backend::Packet, Backend::Stream, Backend::Auto];

struct Random(Xoshiro256PlusPlus);

impl Random {
    fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// From -1 to 1.
    fn number(&mut self) -> f64 {
        f64::from(self.0.next_u32() as i32) / f64::from(i32::MAX)
    }

    fn point(&mut self) -> DVec3 {
        DVec3::new(self.number(), self.number(), self.number())
    }
}

/// The hits of each instruction set, on which all its backends must agree.
fn cast(bvh: &Bvh, rays: &[Ray]) -> Vec<Vec<Hit>> {
    let on = |isa| {
        let run = |backend, query| {
            let mut hits = vec![Hit::MISS; rays.len()];
            Caster::new(bvh, backend, isa).unwrap().cast(rays, &mut hits, query);
            hits
        };
        let expected = run(Backend::Scalar, Query::Closest);
        for backend in BACKENDS {
            assert!(run(backend, Query::Closest) == expected, "{backend} on {isa}");
            let any = run(backend, Query::Any);
            let agree = |(a, b): (&Hit, &Hit)| a.primitive().is_some() == b.primitive().is_some();
            assert!(any.iter().zip(&expected).all(agree), "any hit, {backend} on {isa}");
        }
        let mut caster = Caster::new(bvh, Backend::Auto, isa).unwrap();
        for (&rays, expected) in rays.as_chunks().0.iter().zip(expected.as_chunks().0) {
            assert!(
                caster.cast_packet(rays.into(), Query::Closest) == *expected,
                "packets on {isa}"
            );
        }
        expected
    };
    Isa::available().into_iter().map(on).collect()
}

/// Every hit with every primitive grown by `slack`, by the textbook tests.
fn all_by_brute_force(
    triangles: &[Triangle],
    spheres: &[Sphere],
    ray: &Ray,
    slack: f64,
) -> impl Iterator<Item = f64> {
    let (o, d) = (double(ray.origin), double(ray.direction));
    let on_triangles = triangles.iter().map(move |triangle| {
        let [a, b, c] = triangle.map(double);
        let (p, q) = (d.cross(c - a), (o - a).cross(b - a));
        let [u, v, t] = [(o - a).dot(p), d.dot(q), (c - a).dot(q)].map(|x| x / (b - a).dot(p));
        if u.min(v).min(1.0 - u - v) >= -slack { t } else { f64::NAN }
    });
    let on_spheres = spheres.iter().flat_map(move |sphere| {
        let (oc, radius) = (o - double(sphere.centre), f64::from(sphere.radius) * (1.0 + slack));
        let root = (oc.dot(d).powi(2) - d.mag_sq() * (oc.mag_sq() - radius * radius)).sqrt();
        [-root, root].map(|root| (root - oc.dot(d)) / d.mag_sq())
    });
    let within = |t: &f64| *t > ray.near.into() && *t < ray.far.into();
    on_triangles.chain(on_spheres).filter(within)
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn hits_are_those_of_a_brute_force(seed: u64, triangles in 0..1500, spheres in 0..1500, large in 0..20, spread in 0.0..1.0f64) {
        let mut random = Random::new(seed);
        let triangles: Vec<Triangle> = (0..triangles).map(|at| {
            let (centre, size) = (random.point(), if at < large { 3.0 } else { 0.1 });
            [(); 3].map(|()| single(centre + random.point() * size))
        }).collect();
        let mut spheres: Vec<Sphere> = (0..spheres)
            .map(|_| Sphere { centre: single(random.point()), radius: 0.001 + 0.05 * random.number().abs() as f32 })
            .collect();
        spheres.extend((0..large / 4).map(|_| Sphere { centre: single(random.point() * 2.0), radius: 2.0 }));
        // Runs that fill a packet, a bundle and neither, from nearly parallel to unrelated.
        let mut rays = Vec::new();
        for run in [16, 16, 48, 160, 16, 27, 40] {
            let (origin, direction, spread) = (random.point() * 1.5, random.point(), spread.powi(4));
            rays.extend((0..run).map(|lane| Ray {
                far: if lane == 3 { 0.7 } else { f32::INFINITY },
                ..Ray::new(single(origin + random.point() * spread), single(direction + random.point() * spread))
            }));
        }
        let all_hits = cast(&Bvh::build(&triangles, &spheres).unwrap(), &rays);
        for (at, ray) in rays.iter().enumerate() {
            let [grown, exact, shrunk] = [1e-3, 0.0, -1e-3].map(|slack| all_by_brute_force(&triangles, &spheres, ray, slack).fold(f64::INFINITY, f64::min));
            for hits in &all_hits {
                let found = f64::from(hits[at].distance);
                let grazing = (grown - shrunk).abs() > 1e-3;
                prop_assert!(grazing || found == exact || (found - exact).abs() < 1e-4 * (1.0 + exact), "{found} for {exact}");
            }
        }
    }
}

/// An octahedron with each face cut into `4^levels`, pushed out to a sphere.
fn closed_mesh(levels: u32) -> Vec<[DVec3; 3]> {
    let face = |octant: u32| {
        let sign = |axis: u32| if octant >> axis & 1 == 1 { -1.0 } else { 1.0 };
        let [x, y, z] =
            [DVec3::unit_x() * sign(0), DVec3::unit_y() * sign(1), DVec3::unit_z() * sign(2)];
        if octant.count_ones().is_multiple_of(2) { [x, y, z] } else { [x, z, y] }
    };
    (0..levels).fold((0..8).map(face).collect(), |faces: Vec<_>, _| {
        let quarter = |[a, b, c]: [DVec3; 3]| {
            let [ab, bc, ca] = [a + b, b + c, c + a].map(|v| v.normalized());
            [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
        };
        faces.into_iter().flat_map(quarter).collect()
    })
}

#[test]
fn rays_at_vertices_and_edges_leave_a_closed_mesh_exactly_once() {
    let mut random = Random::new(2);
    for trial in 0..12 {
        let [a, b, c] = (random.point() * 3.0 * f64::from(trial.min(1))).into();
        let (turn, shift) =
            (DRotor3::from_euler_angles(a, b, c), random.point() * f64::from(trial / 4));
        let place = |corners: [DVec3; 3]| corners.map(|corner| single(turn * corner + shift));
        let triangles: Vec<Triangle> = closed_mesh(3).into_iter().map(place).collect();
        let origin = double(single(shift + random.point() * 0.3 * f64::from(trial % 2)));
        let aim = |triangle: &Triangle| {
            let [a, b, _] = triangle.map(double);
            [a, (a + b) / 2.0, a + (b - a) * 0.3]
                .map(|at| Ray::new(single(origin), single(at - origin)))
        };
        let rays: Vec<Ray> = triangles.iter().flat_map(aim).collect();
        let bvh = Bvh::build(&triangles, &[]).unwrap();
        for (hits, isa) in cast(&bvh, &rays).iter().zip(Isa::available()) {
            assert!(hits.iter().all(|hit| hit.primitive().is_some() && !hit.entering()));
            let onward: Vec<Ray> = rays
                .iter()
                .zip(hits)
                .map(|(ray, hit)| Ray { near: hit.distance, ..*ray })
                .collect();
            let after: Vec<u32> = hits.iter().map(|hit| hit.crossing).collect();
            for backend in BACKENDS {
                let mut second = hits.clone();
                Caster::new(&bvh, backend, isa).unwrap().resume(
                    &onward,
                    &after,
                    &mut second,
                    Query::Closest,
                );
                assert!(second.iter().all(|&hit| hit == Hit::MISS), "{backend} on {isa}");
            }
        }
    }
}

#[test]
fn coincident_triangles_each_come_once_in_the_order_of_their_numbers() {
    let triangles = vec![[[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 1.0, 0.0]]; 3000];
    let (bvh, ray) =
        (Bvh::build(&triangles, &[]).unwrap(), Ray::new([0.5, 0.25, -1.0], [0.0, 0.0, 1.0]));
    assert!(bvh.crossings(ray).take(40).map(|hit| hit.primitive().unwrap()).eq(0..40));
    assert!(cast(&bvh, &[ray; 20]).concat().iter().all(|hit| hit.primitive() == Some(0)));
}

#[test]
fn a_geometric_chain_makes_a_shallow_tree() {
    let at = |i: i32| 1.01f32.powi(i - 6000);
    let spheres: Vec<_> =
        (0..8000).map(|i| Sphere { centre: [at(i), 0.0, 0.0], radius: at(i) * 0.004 }).collect();
    let bvh = Bvh::build(&[], &spheres).unwrap();
    // Peeling off a leaf at a time would need a stack of 1000.
    assert!(bvh.stack_depth < 400, "{}", bvh.stack_depth);
    let ray = Ray::new([at(7000), 1e4, 0.0], [0.0, -1.0, 0.0]);
    assert!(cast(&bvh, &[ray]).concat().iter().all(|hit| hit.primitive() == Some(7000)));
}

#[test]
fn a_small_sphere_is_precise_from_far_away() {
    let bvh = Bvh::build(&[], &[Sphere { centre: [0.0; 3], radius: 0.001 }]).unwrap();
    let from = |x| Ray::new([x, 0.0, -100.0], [0.0, 0.0, 1.0]);
    for hits in cast(&bvh, &[from(0.0006), from(0.0011)]) {
        assert!((hits[0].distance - 99.9992).abs() < 2e-5 && hits[1] == Hit::MISS);
    }
}

#[test]
fn directions_work_to_the_ends_of_their_range_and_hit_nothing_past_them() {
    let wall = [[1.0, -1.0, 0.0], [3.0, -1.0, 0.0], [2.0, 1.0, 0.0]];
    let bvh = Bvh::build(&[wall], &[Sphere { centre: [0.0; 3], radius: 1.0 }]).unwrap();
    for length in [1e-30, 1e-20, 1e-12, 1e12, 1e20] {
        let rays = [0.0, 2.0].map(|x| Ray::new([x, 0.0, -5.0], [0.0, 0.0, length]));
        let expected = if Ray::LENGTHS.contains(&length) { [4.0, 5.0] } else { [f32::INFINITY; 2] };
        for hits in cast(&bvh, &rays) {
            assert_eq!([0, 1].map(|ray| (hits[ray].distance * length).round()), expected);
        }
    }
}

#[test]
fn garbage_hits_nothing_and_spoils_nothing() {
    let odd = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY];
    let mut spheres = vec![Sphere { centre: [0.0, 0.0, 5.0], radius: 1.0 }];
    spheres.extend(odd.map(|x| Sphere { centre: [x, 0.0, 2.0], radius: 1.0 }));
    spheres.extend(
        [-1.0, f32::NAN, f32::INFINITY].map(|radius| Sphere { centre: [0.0, 0.0, 2.0], radius }),
    );
    let triangles = odd.map(|x| [[-1.0, -1.0, 1.0], [x, -1.0, 1.0], [0.0, 1.0, 1.0]]);
    let good = Ray::new([0.0; 3], [0.0, 0.0, 1.0]);
    let mut rays = vec![
        good,
        Ray::new([0.0; 3], [0.0; 3]),
        Ray { near: f32::NAN, ..good },
        Ray { far: f32::NAN, ..good },
    ];
    rays.extend(odd.into_iter().flat_map(|x| {
        [Ray::new([x, 0.0, 0.0], good.direction), Ray::new([0.0; 3], [0.0, x, 1.0])]
    }));
    for hits in cast(&Bvh::build(&triangles, &spheres).unwrap(), &rays) {
        assert_eq!((hits[0].distance, hits[0].primitive()), (4.0, Some(3)));
        assert!(hits[1..].iter().all(|&hit| hit == Hit::MISS));
    }
    assert!(
        cast(&Bvh::build(&[], &[]).unwrap(), &rays).concat().iter().all(|&hit| hit == Hit::MISS)
    );
}

#[test]
fn the_tree_does_not_depend_on_the_threads() {
    let mut random = Random::new(3);
    let spheres: Vec<_> =
        (0..70_000).map(|_| Sphere { centre: single(random.point()), radius: 0.002 }).collect();
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Bvh::build(&[], &spheres).unwrap())
    });
    assert!(*one.rows == *three.rows);
    let mut found = vec![0; spheres.len()];
    one.near([[-2.0; 3], [2.0; 3]], |number| found[number as usize] += 1);
    assert!(found.iter().all(|&times| times == 1));
}

//! The queries on one ray or point, and refitting, against brute force.

use super::bundles::room;
use super::*;

#[test]
fn all_hits_and_filtered_hits_are_those_of_a_brute_force() {
    let mut random = Random::new(8);
    let (triangles, spheres) = room(&mut random);
    let (bvh, mut compared) = (Bvh::build(&triangles, &spheres).unwrap(), 0);
    for _ in 0..150 {
        let ray = Ray::new(single(random.point()), single(random.point()));
        let hits: Vec<Hit> = bvh.crossings(ray).collect();
        let [grown, shrunk] = [1e-3, -1e-3].map(|slack| {
            let mut all: Vec<f64> = all_by_brute_force(&triangles, &spheres, &ray, slack).collect();
            all.sort_by(f64::total_cmp);
            all
        });
        if grown.len() == shrunk.len() {
            assert_eq!(hits.len(), grown.len());
            let reach = double(ray.direction).mag();
            assert!(
                hits.iter()
                    .zip(grown)
                    .all(|(hit, t)| (f64::from(hit.distance) - t).abs() * reach < 1e-3)
            );
            compared += hits.len();
        }
        let counts = |hit: Hit| !hit.entering() && hit.primitive().is_some_and(|id| id % 2 == 1);
        let first = hits.iter().copied().find(|&hit| counts(hit)).unwrap_or(Hit::MISS);
        assert_eq!(bvh.filtered(ray, Query::Closest, counts), first);
        assert_eq!(counts(bvh.filtered(ray, Query::Any, counts)), first != Hit::MISS);
    }
    assert!(compared > 100, "{compared}");
}

#[test]
fn barycentrics_and_normals_lead_back_to_the_hit() {
    let (vertices, faces) = ([[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 2.0, 0.0]], [[0, 1, 2]]);
    let spheres = [Sphere { centre: [9.0, 0.0, 0.0], radius: 0.005 }];
    let primitives = PrimitiveSet::indexed(&vertices, &faces, &spheres).unwrap();
    let bvh = Bvh::build_with(primitives, Splits::Spatial, &()).unwrap();
    let surfaces = |origin: [f32; 3]| {
        let ray = Ray::new(origin, [0.0, 0.0, -origin[2]]);
        bvh.crossings(ray).map(move |hit| primitives.surface(ray, hit).unwrap()).collect::<Vec<_>>()
    };
    for z in [-3.0, 500.0] {
        let expected = SurfaceHit { barycentrics: [0.25, 0.5], normal: [0.0, 0.0, 1.0] };
        assert_eq!(surfaces([1.0, 1.0, z]), [expected]);
    }
    let [entry, exit] = surfaces([9.0, 0.003, 500.0])[..] else { panic!("two hits") };
    assert!((double(entry.normal) - DVec3::new(0.0, 0.6, 0.8)).mag() < 1e-5);
    assert!((double(exit.normal) - DVec3::new(0.0, 0.6, -0.8)).mag() < 1e-5);
    assert_eq!(primitives.surface(Ray::default(), Hit::MISS), None);
    let refusal = PrimitiveSet::indexed(&vertices, &[[0, 1, 2], [0, 3, 1]], &[]).unwrap_err();
    assert!(refusal.to_string().contains("face 1 uses vertex 3"));
}

#[test]
fn a_point_is_inside_a_mesh_or_a_sphere_but_not_their_cavity() {
    let mut random = Random::new(9);
    let inner = closed_mesh(3).into_iter().map(|[a, b, c]| [a, c, b].map(|corner| corner * 0.5));
    let shell: Vec<Triangle> =
        closed_mesh(3).into_iter().chain(inner).map(|t| t.map(single)).collect();
    let bvh = Bvh::build(&shell, &[Sphere { centre: [0.0; 3], radius: 0.3 }]).unwrap();
    for point in (0..3000).map(|_| random.point() * random.number()) {
        let radius = point.mag();
        if [0.3, 0.5, 1.0].iter().all(|surface| (radius / surface - 1.0).abs() > 0.03) {
            assert_eq!(bvh.contains(single(point)), radius < 0.3 || (0.5..1.0).contains(&radius));
        }
    }
}

#[test]
fn the_closest_point_of_a_fine_mesh_is_found_at_any_scale() {
    for scale in [1e-22f32, 1.0, 1e17] {
        let corner = |x: u32, y: u32| [x as f32, y as f32, (x + y) as f32].map(|it| it * scale);
        let triangles: Vec<Triangle> = (0..900)
            .map(|at| (at % 30, at / 30))
            .map(|(x, y)| [corner(x, y), corner(x + 1, y), corner(x, y + 1)])
            .collect();
        let bvh = Bvh::build(&triangles, &[]).unwrap();
        for id in (0..900).step_by(37) {
            // Far out along the normal from a point inside the triangle.
            let [x, y] = [id % 30, id / 30].map(|it| it as f32 + 0.3);
            let to = [x + 50.0, y + 50.0, x + y - 50.0].map(|it| it * scale);
            assert_eq!(bvh.closest_point(to, f32::INFINITY).unwrap().primitive, id);
        }
    }
}

#[test]
fn the_closest_point_is_that_of_a_brute_force() {
    let mut random = Random::new(10);
    let (triangles, spheres) = room(&mut random);
    let bvh = Bvh::build(&triangles, &spheres).unwrap();
    for to in (0..60).map(|at| double(single(random.point() * f64::from(1 + at % 3)))) {
        let to_triangles = triangles
            .iter()
            .map(|t| (crate::math::nearest_on_triangle(to, t.map(double)) - to).mag());
        let to_spheres =
            spheres.iter().map(|s| ((double(s.centre) - to).mag() - f64::from(s.radius)).abs());
        let (least, id) =
            to_triangles.chain(to_spheres).zip(0..).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        let found = bvh.closest_point(single(to), f32::INFINITY).unwrap();
        assert_eq!(found.primitive, id);
        assert!((f64::from(found.distance) - least).abs() < 1e-6);
        assert!(((double(found.point) - to).mag() - least).abs() < 1e-6);
        assert_eq!(bvh.closest_point(single(to), 0.999 * found.distance), None);
    }
    assert_eq!(bvh.closest_point([f32::NAN, 0.0, 0.0], f32::INFINITY), None);
    assert_eq!(Bvh::build(&[], &[]).unwrap().closest_point([0.0; 3], f32::INFINITY), None);
}

#[test]
fn a_refitted_tree_has_the_hits_of_a_new_one() {
    let mut random = Random::new(11);
    let (mut triangles, mut spheres) = room(&mut random);
    let mut bvh = Bvh::build(&triangles, &spheres).unwrap();
    let rays: Vec<Ray> =
        (0..500).map(|_| Ray::new(single(random.point()), single(random.point()))).collect();
    // A sphere stops being valid and then comes back.
    for radius in [0.3, f32::NAN, 0.4] {
        let moved = |[x, y, z]: [f32; 3]| [x + 0.2 * y, y - 0.3, z * 1.1];
        triangles.iter_mut().for_each(|triangle| *triangle = triangle.map(moved));
        spheres.iter_mut().for_each(|sphere| sphere.centre = moved(sphere.centre));
        spheres[7].radius = radius;
        bvh.refit(PrimitiveSet::new(&triangles, &spheres)).unwrap();
        let new = Bvh::build(&triangles, &spheres).unwrap();
        let [found, expected] = [&bvh, &new].map(|bvh| cast(bvh, &rays).concat());
        assert!(found.into_iter().map(Hit::primitive).eq(expected.into_iter().map(Hit::primitive)));
        let count = |bvh: &Bvh| {
            let mut count = 0;
            bvh.near([[-0.5; 3], [0.5; 3]], |_| count += 1);
            count
        };
        assert_eq!(count(&bvh), count(&new));
    }
    assert!(bvh.refit(PrimitiveSet::new(&triangles, &[])).is_err());
}

//! Beams, handoffs and split triangles, on the rays and rooms that call for them.

use super::*;

/// A floor, long slivers that run across the axes, and a heap of small triangles and spheres.
pub(super) fn room(random: &mut Random) -> (Vec<Triangle>, Vec<Sphere>) {
    let mut triangles = vec![[[-9.0, -1.0, 9.0], [9.0, -1.0, 9.0], [0.0, -1.0, -9.0]]];
    for at in 0..3000 {
        let (length, width) = if at % 30 == 0 { (0.5, 0.003) } else { (0.03, 0.03) };
        let centre = random.point();
        let (along, across) = (random.point() * length, random.point() * width);
        triangles.push([centre - along, centre + along, centre + across].map(single));
    }
    let spheres = (0..2000).map(|_| Sphere { centre: single(random.point()), radius: 0.015 });
    (triangles, spheres.collect())
}

/// Runs of camera, shadow and occlusion rays, each from tight to loose.
fn coherent_rays(random: &mut Random) -> Vec<Ray> {
    let mut rays = Vec::new();
    for run in 0..48 {
        let (spread, from, to) = (0.3f64.powi(run / 3 % 4), random.point(), random.point() * 3.0);
        // Some runs straddle an axis, so that their rays are of several octants.
        let to = if run % 2 == 0 { to } else { DVec3::new(from.x, to.y, from.z) };
        rays.extend((0..131).map(|_| {
            let near = from + random.point() * 0.3 * spread;
            let (origin, direction, far) = match run % 3 {
                0 => (to, near - to, f32::INFINITY),
                1 => (near, to - near, 1.0),
                _ => (near, random.point(), 0.4),
            };
            Ray { far, ..Ray::new(single(origin), single(direction)) }
        }));
    }
    rays
}

#[test]
fn bundles_that_hand_rays_off_find_the_hits_of_single_rays() {
    let mut random = Random::new(4);
    let ((triangles, spheres), rays) = (room(&mut random), coherent_rays(&mut random));
    for spheres in [&spheres[..], &[]] {
        let bvh = Bvh::build(&triangles, spheres).unwrap();
        let portable = cast(&bvh, &rays).pop().unwrap();
        assert!(rays.iter().map(|&ray| bvh.closest(ray)).eq(portable.iter().copied()));
        let hit = portable.iter().map(|hit| hit.primitive().is_some());
        assert!(rays.iter().map(|&ray| bvh.occluded(ray)).eq(hit.clone()));
        assert!(hit.filter(|&hit| hit).count() > rays.len() / 5);
    }
}

#[test]
fn specks_out_of_sight_leave_camera_rays_in_their_bundles() {
    let mut random = Random::new(5);
    let corner = |x: usize, y: usize| [x as f32 / 16.0 - 1.0, y as f32 / 16.0 - 1.0, 0.0];
    let square =
        |at: usize| [(0, 0), (1, 0), (1, 1), (0, 1)].map(|d| corner(at % 32 + d.0, at / 32 + d.1));
    let mut triangles: Vec<Triangle> =
        (0..32 * 32).map(square).flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    triangles.extend((0..8000).map(|_| {
        let centre = random.point() * 0.1 - DVec3::unit_z();
        [(); 3].map(|()| single(centre + random.point() * 1e-4))
    }));
    let bvh = Bvh::build(&triangles, &[]).unwrap();
    let ray = |at: usize| {
        Ray::new([0.0, 0.0, 3.0], [(at % 256) as f32 / 1024.0, (at / 256) as f32 / 64.0, -1.0])
    };
    let rays: Vec<Ray> = (0..4096).map(ray).collect();
    let [auto, stream] = [Backend::Auto, Backend::Stream].map(|backend| {
        let mut caster = Caster::new(&bvh, backend, Isa::Portable).unwrap();
        caster.count(&rays, &mut vec![Hit::MISS; rays.len()], Query::Closest).lanes
    });
    assert!(3 * auto < stream, "{auto} lanes against the stream's {stream}");
}

#[test]
fn splitting_saves_tests_and_reports_each_triangle_once() {
    let mut random = Random::new(6);
    let (triangles, _) = room(&mut random);
    let [split, whole] = [Splits::Spatial, Splits::None]
        .map(|splits| Bvh::build_with(PrimitiveSet::new(&triangles, &[]), splits, &()).unwrap());
    assert!(split.sah_cost() < whole.sah_cost() && split.split.is_some());
    for _ in 0..2000 {
        let ray = Ray::new(single(random.point()), single(random.point()));
        let ids = |bvh: &Bvh| bvh.crossings(ray).map(Hit::primitive).collect::<Vec<_>>();
        assert_eq!(ids(&split), ids(&whole));
    }
    for _ in 0..200 {
        let centre = random.point();
        let [a, b] = [&split, &whole].map(|bvh| {
            let mut found = Vec::new();
            bvh.near([-0.1, 0.1].map(|x| single(centre + DVec3::broadcast(x))), |id| {
                found.push(id)
            });
            found.sort_unstable();
            found
        });
        assert_eq!(a, b);
    }
}

/// The distance to a triangle's plane may be anything for such rays. If it lay outside the box of
/// the fragment that the ray crosses, a narrower interval around it would lose the hit.
#[test]
fn a_split_triangle_seen_edge_on_is_found_wherever_its_hit_is_said_to_be() {
    let mut random = Random::new(7);
    let (triangles, _) = room(&mut random);
    let bvh = Bvh::build(&triangles, &[]).unwrap();
    let (mut rays, mut expected) = (Vec::new(), Vec::new());
    for &id in bvh.split.as_ref().unwrap().ids.iter().cycle().take(20_000) {
        let [a, b, c] = triangles[id as usize].map(double);
        let mut within =
            || a + (b - a) * random.number().abs() * 0.7 + (c - a) * random.number().abs() * 0.3;
        let (through, toward) = (within(), within());
        let ray = Ray::new(
            single(through + (through - toward).normalized() * 2.0),
            single(toward - through),
        );
        if let Some(hit) = bvh.crossings(ray).find(|hit| hit.primitive() == Some(id)) {
            rays.push(Ray { near: hit.distance.next_down(), far: hit.distance.next_up(), ..ray });
            expected.push(hit);
        }
    }
    assert!(rays.len() > 1000, "{}", rays.len());
    for (&ray, hit) in rays.iter().zip(&expected) {
        assert!(bvh.crossings(ray).any(|found| found == *hit), "{ray:?}");
    }
    cast(&bvh, &rays);
}

mod drinks;

use super::*;
use crate::error::Error;
use crate::geometry::shapes::{cuboid, lathe};
use crate::geometry::{Mesh, MeshQuery, Solid};
use crate::math::Affine;
use ultraviolet::DVec3;

const PROFILES: [Profile; 3] = [Profile::Core, Profile::Chords, Profile::Uniform];
const BALL: Host = Host::Ball { centre: DVec3::new(0.0, 0.0, 0.0), radius: 1.0 };

fn cube() -> Mesh {
    cuboid(DVec3::broadcast(2.0), 0.0, None)
}

fn sized(count: usize, radius: [f64; 2], profile: Profile) -> Recipe {
    Recipe { radius: Some(radius), profile, ..Recipe::new(count) }
}

fn balls(populations: &[Population]) -> Vec<(DVec3, f64)> {
    let lists = populations.iter().map(|population| &population.bubbles);
    lists.flat_map(|list| list.spheres.iter().map(|s| (list.centre(s), s.radius.into()))).collect()
}

#[track_caller]
fn assert_apart(balls: Vec<(DVec3, f64)>) {
    assert_apart_by(balls, 1.019);
}

#[track_caller]
fn assert_apart_by(mut balls: Vec<(DVec3, f64)>, factor: f64) {
    balls.sort_by(|a, b| (a.0.x - a.1 * 1.1).total_cmp(&(b.0.x - b.1 * 1.1)));
    for (i, &(a, r)) in balls.iter().enumerate() {
        for &(b, s) in balls[i + 1..].iter().take_while(|b| b.0.x - b.1 * 1.1 < a.x + r * 1.1) {
            assert!((a - b).mag() > (r + s) * factor, "{a:?} touches {b:?}");
        }
    }
}

#[test]
fn bubbles_stay_within_the_thin_wall_and_base_of_a_cup() {
    let cup = lathe(&[[1.0, 0.0], [1.0, 2.0], [0.94, 2.0], [0.94, 0.2]], 0.0);
    for profile in PROFILES {
        let balls =
            balls(&fill(Host::Mesh(&cup), &[sized(2000, [0.01, 0.02], profile)], &()).unwrap());
        assert_eq!(balls.len(), 2000);
        for &(centre, radius) in &balls {
            let out = centre.x.hypot(centre.z);
            let to_drink = (out - 0.939).max(0.0).hypot((0.2 - centre.y).max(0.0));
            assert!(to_drink.min(1.0 - out).min(1.0 - (centre.y - 1.0).abs()) > radius * 1.02);
        }
        assert_apart(balls);
    }
}

#[test]
fn a_cavity_stays_empty_far_from_the_origin() {
    let outline = [[0.0, -1.0], [1.0, -1.0], [1.0, 1.0], [0.0, 1.0]];
    let cavity = outline.map(|[radius, y]| [radius / 2.0, -y / 2.0]);
    let translation = DVec3::broadcast(5e7);
    let host = lathe(&[outline, cavity].concat(), 0.0)
        .transformed(&Affine { translation, ..Affine::identity() });
    let recipes = PROFILES.map(|profile| sized(1000, [0.01, 0.02], profile));
    let balls = balls(&fill(Host::Mesh(&host), &recipes, &()).unwrap());
    for &(centre, radius) in &balls {
        let at = centre - translation;
        let reach = at.x.hypot(at.z).max(at.y.abs());
        assert!(0.5 < reach && reach + radius < 1.0);
    }
    assert_apart(balls);
}

#[test]
fn crowded_populations_of_very_different_sizes_never_touch() {
    let recipes = [
        sized(15_000, [0.012, 0.02], Profile::Uniform),
        sized(5, [0.25, 0.25], Profile::Uniform),
        sized(500, [0.02, 0.08], Profile::Core),
    ];
    let populations = fill(BALL, &recipes, &()).unwrap();
    assert!(populations.iter().map(|p| p.bubbles.spheres.len()).eq([15_000, 5, 500]));
    assert!((populations[1].air_fraction - 5.0 / 64.0).abs() < 1e-6);
    assert!(balls(&populations).iter().all(|(centre, radius)| centre.mag() + radius * 1.02 < 1.0));
    assert_apart(balls(&populations));
}

#[test]
fn the_core_is_even_and_density_falls_around_it_with_the_fourth_power_of_depth() {
    let count = 60_000;
    let balls = balls(&fill(BALL, &[sized(count, [1e-4, 3e-4], Profile::Core)], &()).unwrap());
    let weight = |r: f64| r * r * (2.0 - 2.0 * r).min(1.0).powi(4);
    let mass = |shell: i32| (0..100).map(|i| weight(f64::from(shell * 100 + i) / 1e3 + 5e-4)).sum();
    for shell in 0..10 {
        let share: f64 = mass(shell);
        let expected = count as f64 * share / (0..10).map(mass).sum::<f64>();
        let found = balls.iter().filter(|ball| (ball.0.mag() * 10.0) as i32 == shell).count();
        assert!((found as f64 - expected).abs() < 4.0 * expected.sqrt() + 0.02 * expected);
    }
    for (centre, radius) in balls {
        assert!((radius - (4e-4 * centre.mag() - 1e-4).max(1e-4)).abs() < 5e-6);
    }
}

#[test]
fn chords_keep_bubbles_in_their_middles() {
    // In a unit ball a chord's squared half-length h is uniform from 0 to 1, and the point at s
    // half-lengths from its middle has r^2 = 1 - h (1 - s^2). With no plateau, s^2 averages 1/21.
    let recipe = Recipe { core: Some(0.0), ..sized(20_000, [1e-5; 2], Profile::Chords) };
    let balls = balls(&fill(BALL, &[recipe], &()).unwrap());
    let mean = balls.iter().map(|ball| ball.0.mag_sq()).sum::<f64>() / 20_000.0;
    assert!((mean - (1.0 - 10.0 / 21.0)).abs() < 0.01, "{mean}");
}

#[test]
fn the_default_core_of_a_3_cm_cube_is_neither_haze_nor_snowball() {
    let cube = cuboid(DVec3::broadcast(3.0), 0.0, None);
    for count in [100_000, 300_000] {
        let balls = balls(&fill(Host::Mesh(&cube), &[Recipe::new(count)], &()).unwrap());
        let middle = balls.iter().filter(|ball| ball.0.abs().component_max() < 0.5);
        let a_centimetre: f64 = middle.map(|ball| std::f64::consts::PI * ball.1 * ball.1).sum();
        assert!((4.0..7.0).contains(&a_centimetre), "{a_centimetre}");
    }
}

#[test]
fn the_first_number_of_a_stream_is_known_without_starting_it() {
    for key in (0..100).map(|number| random::StreamKey(7).part(number)) {
        assert_eq!(key.first_unit(), key.stream().unit());
    }
}

#[test]
fn the_seed_alone_decides() {
    let made = |seed, threads| {
        let recipes =
            PROFILES.map(|profile| Recipe { seed, profile, pockets: 3, ..Recipe::new(3000) });
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| fill(BALL, &recipes, &()).unwrap())
    };
    assert!(made(5, 1) == made(5, 3));
    assert!(made(5, 1) != made(6, 1));
}

#[test]
fn pockets_point_outward_and_touch_nothing() {
    let recipe = Recipe { pockets: 60, ..sized(6000, [0.015; 2], Profile::Core) };
    let populations = fill(Host::Mesh(&cube()), &[recipe], &()).unwrap();
    let Solid { mesh, shells, repairs, .. } = populations[0].pockets.as_ref().unwrap();
    assert_eq!((shells.last(), *repairs), (Some(&59), Default::default()));
    assert!(mesh.positions.iter().all(|point| point.abs().component_max() < 1.0));
    for pocket in mesh.positions.chunks(mesh.positions.len() / 60) {
        let (tip, end) = (pocket[0], pocket[pocket.len() - 1]);
        assert!((end - tip).normalized().dot(tip.normalized()) > 0.8);
    }
    let query = MeshQuery::new(&mesh.positions, &mesh.triangles, 0..mesh.triangles.len() as u32);
    assert!(
        balls(&populations)
            .iter()
            .all(|&(centre, radius)| query.distance(centre, 1.0, 0.0) > radius)
    );
}

#[test]
fn a_count_that_cannot_fit_is_told_one_that_does() {
    for (radius, profile) in
        [(0.2, Profile::Core), (0.025, Profile::Uniform), (0.025, Profile::Chords)]
    {
        let attempt = |count| fill(Host::Mesh(&cube()), &[sized(count, [radius; 2], profile)], &());
        let message = attempt(100_000_000).unwrap_err().to_string();
        let room: usize =
            message.split("about ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
        let air = attempt(room).unwrap()[0].air_fraction;
        assert!((0.15..0.385).contains(&air), "{message}: {air}");
    }
}

#[test]
fn bad_requests_name_their_fault() {
    let faults = [
        (Recipe::new(200_000_001), "200 million"),
        (sized(1, [0.1, -1.0], Profile::Core), "radius"),
        (sized(1, [f64::NAN; 2], Profile::Core), "radius"),
        (sized(1, [5.0; 2], Profile::Core), "even one"),
        (Recipe { core: Some(1.5), ..Recipe::new(1) }, "core"),
    ];
    for (recipe, word) in faults {
        assert!(fill(BALL, &[recipe], &()).unwrap_err().to_string().contains(word), "{word}");
    }
    assert!(fill(Host::Mesh(&Mesh::default()), &[Recipe::new(1)], &()).is_err());
}

#[test]
fn it_stops_when_asked() {
    struct AfterFirstReport(std::sync::OnceLock<()>);
    impl Progress for AfterFirstReport {
        fn report(&self, _: &str, _: u64, _: u64) {
            self.0.get_or_init(|| ());
        }
        fn cancelled(&self) -> bool {
            self.0.get().is_some()
        }
    }
    let result = fill(BALL, &[Recipe::new(10_000_000)], &AfterFirstReport(Default::default()));
    assert!(matches!(result, Err(Error::Cancelled)));
}

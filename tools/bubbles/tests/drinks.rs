//! Measured sizes, foam, rising and clinging bubbles, and droplets.

use super::*;

type Depth = fn(DVec3) -> f64;
type Balls = Vec<(DVec3, f64)>;

fn of(profile: Profile, count: usize) -> Recipe {
    Recipe { profile, ..Recipe::new(count) }
}

fn air(balls: &Balls) -> f64 {
    balls.iter().map(|ball| 4.0 / 3.0 * std::f64::consts::PI * ball.1.powi(3)).sum()
}

/// The median radius, and the standard deviation of the logarithm.
fn log_normal_fit(balls: &Balls) -> (f64, f64) {
    let mean = |of: &dyn Fn(f64) -> f64| {
        balls.iter().map(|ball| of(ball.1.ln())).sum::<f64>() / balls.len() as f64
    };
    let middle = mean(&|log| log);
    (middle.exp(), mean(&|log| (log - middle).powi(2)).sqrt())
}

/// A drink whose side and floor lie in the wall of a cup of inner radius 0.9, with a ball of ice.
fn in_a_cup(recipes: &[Recipe], time: f64) -> Vec<Population> {
    let cup = cup();
    let drink = lathe(&[[0.0, 0.1], [0.95, 0.1], [0.95, 1.8], [0.0, 1.8]], 0.0);
    let solids = [Host::Mesh(&cup), Host::Ball { centre: ICE, radius: 0.4 }];
    Filling::new(Host::Mesh(&drink), recipes, &solids, &()).unwrap().at(time).unwrap()
}

const ICE: DVec3 = DVec3::new(0.2, 1.3, 0.0);

fn cup() -> Mesh {
    lathe(&[[0.0, 0.0], [1.0, 0.0], [1.0, 2.0], [0.9, 2.0], [0.9, 0.2], [0.0, 0.2]], 0.0)
}

/// From a bubble in that cup to the side, the floor, the ice and the top.
fn gaps(&(centre, radius): &(DVec3, f64)) -> [f64; 4] {
    [0.9 - centre.x.hypot(centre.z), centre.y - 0.2, (centre - ICE).mag() - 0.4, 1.8 - centre.y]
        .map(|distance| distance - radius)
}

#[test]
fn a_crowded_cloud_has_the_sizes_and_the_air_that_were_measured() {
    let recipe = Recipe {
        air_fraction: Some(0.2),
        spread: Some(0.5),
        ..sized(0, [0.02; 2], Profile::Uniform)
    };
    let balls = balls(&fill(Host::Mesh(&cube()), &[recipe], &()).unwrap());
    let (median, spread) = log_normal_fit(&balls);
    assert!((air(&balls) / 8.0 - 0.2).abs() < 0.003);
    assert!((median - 0.02).abs() < 4e-4 && (spread - 0.5).abs() < 0.015, "{median} {spread}");
    assert_apart(balls);
}

#[test]
fn foam_is_mostly_air_in_many_sizes_and_touches_nothing() {
    let shell = [[0.5, -1.0], [1.0, -1.0], [1.0, 1.0], [0.5, 1.0], [0.5, -1.0]];
    let (cube, tube) = (cube(), lathe(&shell, 0.0));
    let depths: [(Host, Depth); 3] = [
        (Host::Mesh(&cube), |at| 1.0 - at.abs().component_max()),
        (BALL, |at| 1.0 - at.mag()),
        (Host::Mesh(&tube), |at| (0.251 - (at.x.hypot(at.z) - 0.75).abs()).min(1.0 - at.y.abs())),
    ];
    for (host, depth) in depths {
        let foam = fill(host, &[sized(0, [0.14; 2], Profile::Foam)], &()).unwrap();
        let balls = balls(&foam);
        assert!((0.65..0.651).contains(&foam[0].air_fraction));
        assert!(balls.iter().all(|&(centre, radius)| depth(centre) > radius && radius <= 0.14));
        assert!(log_normal_fit(&balls).1 > 0.3);
        assert_apart_by(balls, 1.003);
    }
}

#[test]
fn a_foam_of_some_count_chooses_its_radius() {
    let foam = &fill(BALL, &[of(Profile::Foam, 4000)], &()).unwrap()[0];
    assert!(foam.bubbles.spheres.len() == 4000 && foam.air_fraction > 0.6, "{}", foam.air_fraction);
}

#[test]
fn clinging_bubbles_lie_against_the_glass_and_the_ice_but_not_the_top() {
    let balls = balls(&in_a_cup(&[of(Profile::Clinging, 2000)], 0.0));
    let mut on_each = [0; 3];
    for ball in &balls {
        let gaps = gaps(ball);
        assert!(gaps.iter().all(|&gap| gap > 0.0), "{ball:?}");
        on_each[gaps.iter().position(|&gap| gap < 0.002).unwrap()] += 1;
    }
    // The side, the floor and the ice have areas of 9.05, 2.54 and 2.01.
    for (found, expected) in on_each.into_iter().zip([1331, 374, 295]) {
        assert!(i32::abs(found - expected) < 80, "{on_each:?}");
    }
    assert_apart(balls);
}

#[test]
fn rising_bubbles_grow_and_move_smoothly_and_nothing_else_moves() {
    let recipes = [of(Profile::Rising, 1500), of(Profile::Clinging, 300), Recipe::new(500)];
    let [before, after] = [1.0, 1.0 + 1.0 / 24.0].map(|time| in_a_cup(&recipes, time));
    assert!(before[1..] == after[1..]);
    let (from, to) = (balls(&before[..1]), balls(&after[..1]));
    assert_eq!((from.len(), to.len()), (1500, 1500));
    assert!(from.iter().chain(&to).flat_map(gaps).all(|gap| gap > 0.0));
    let steps = from.iter().zip(&to).filter(|(a, b)| b.1 > a.1).map(|(a, b)| b.0 - a.0);
    assert!(steps.clone().all(|step| step.y > 0.0 && step.mag() < 0.06));
    // The rest have ended, and been born again.
    assert!(steps.count() > 1400);
    let between =
        |low, high| from.iter().copied().filter(|it| (low..high).contains(&it.0.y)).collect();
    assert!(log_normal_fit(&between(1.4, 1.8)).0 > 1.5 * log_normal_fit(&between(0.2, 0.5)).0);
    assert_apart(balls(&after));
}

#[test]
fn bubbles_on_walls_take_an_air_fraction() {
    for profile in [Profile::Rising, Profile::Clinging] {
        let recipe = Recipe { air_fraction: Some(0.002), ..sized(0, [0.015; 2], profile) };
        let air = air(&balls(&fill(Host::Mesh(&cube()), &[recipe], &()).unwrap())) / 8.0;
        assert!((air / 0.002 - 1.0).abs() < 0.03, "{profile:?}: {air}");
    }
}

#[test]
fn droplets_stand_on_the_outside_of_a_cup_and_do_not_pierce_it() {
    let droplets = Droplets { radius: Some(0.02), below: Some(1.5), ..Droplets::new(800) };
    let list = condense(&[Host::Mesh(&cup())], &droplets, &[], &()).unwrap();
    let balls: Balls = list.spheres.iter().map(|it| (list.centre(it), it.radius.into())).collect();
    let (median, spread) = log_normal_fit(&balls);
    assert!(balls.len() == 800 && (median - 0.02).abs() < 1e-4 && (spread - 0.5).abs() < 0.01);
    // The floor of an empty cup faces the sky, and so is outside too.
    for &(centre, radius) in balls.iter().filter(|ball| ball.0.x.hypot(ball.0.z) > 0.9) {
        let out = centre.x.hypot(centre.z);
        assert!(out + radius > 1.0 && out - radius < 1.0 && centre.y < 1.5);
        assert!(out - radius > 0.9 || centre.y < 0.2);
    }
    assert!(
        balls.iter().all(
            |ball| ball.0.x.hypot(ball.0.z) > 0.9 || ball.0.y + ball.1 > 0.2 && ball.0.y < 0.21
        )
    );
    assert_apart(balls);
}

#[test]
fn no_kind_depends_on_the_threads() {
    let made = |threads| {
        let spread = Recipe { spread: Some(0.3), ..Recipe::new(1000) };
        let kinds =
            [of(Profile::Rising, 500), of(Profile::Clinging, 500), spread, of(Profile::Foam, 3000)];
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            (in_a_cup(&kinds, 0.5), condense(&[BALL], &Droplets::new(2000), &[], &()).unwrap())
        })
    };
    assert!(made(1) == made(3));
}

#[test]
fn every_refusal_names_an_amount_that_fits() {
    let named = |error: Error| -> f64 {
        let message = error.to_string();
        message.split("about ").nth(1).expect(&message).split(' ').next().unwrap().parse().unwrap()
    };
    let kinds = [Profile::Uniform, Profile::Foam, Profile::Rising, Profile::Clinging];
    for (profile, radius) in kinds.into_iter().zip([0.12, 0.6, 0.06, 0.06]) {
        let spread = (profile == Profile::Uniform).then_some(0.3);
        let recipe = Recipe { spread, ..sized(0, [radius; 2], profile) };
        let with_count = |count| fill(BALL, &[Recipe { count, ..recipe }], &());
        let with_air = |air| fill(BALL, &[Recipe { air_fraction: Some(air), ..recipe }], &());
        let count = named(with_count(5_000_000).unwrap_err()) as usize;
        assert!(with_count(count).is_ok() && with_count(4 * count).is_err(), "{profile:?} {count}");
        assert!(with_air(named(with_air(0.95).unwrap_err())).is_ok(), "{profile:?}");
    }
    let drops = |count| Droplets { radius: Some(0.05), ..Droplets::new(count) };
    let count = named(condense(&[BALL], &drops(5_000_000), &[], &()).unwrap_err()) as usize;
    assert!(count > 300 && condense(&[BALL], &drops(count), &[], &()).is_ok(), "{count}");
}

/// Stored renders hold a hash of their bubbles. These figures are from version 0.1.0.
#[test]
fn clouds_are_those_of_the_first_release() {
    let cloud = &fill(Host::Mesh(&cube()), &[Recipe::new(2000)], &()).unwrap()[0].bubbles.spheres;
    let words = bytemuck::cast_slice::<_, u32>(cloud).iter();
    assert_eq!(words.fold(0, |sum: u32, &word| sum.wrapping_add(word)), 3125435406);
}

#[test]
fn a_foam_of_a_few_tiny_bubbles_is_refused_and_not_packed() {
    let recipe = Recipe { radius: Some([1e-6; 2]), ..of(Profile::Foam, 5) };
    let refusal = fill(Host::Ball { centre: DVec3::zero(), radius: 1.0 }, &[recipe], &());
    assert!(refusal.unwrap_err().to_string().contains("too few for a foam"));
}

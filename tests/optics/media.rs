//! Among random overlapping solids, a ray is in the medium that the rules give for each point.

use crate::scenes::*;
use frazil::explain::{Aim, Ending, Walk, explain};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ultraviolet::DVec3;

const MATERIALS: usize = 5;
/// A point nearer to a surface than this may count as on either side.
const SKIN: f64 = 1e-3;

#[derive(Clone, Debug)]
struct Solid {
    material: usize,
    centre: [f64; 3],
    /// Half of each edge. A ball's radius is the first.
    reach: [f64; 3],
    /// `None` makes it a ball.
    turn: Option<[f64; 3]>,
}

impl Solid {
    fn text(&self) -> String {
        let material = format!("m{}", self.material);
        match self.turn {
            Some(turn) => block(
                &material,
                self.centre,
                self.reach.map(|half| 2.0 * half),
                &format!("rotate = {turn:?}"),
            ),
            None => ball(&material, self.centre, self.reach[0]),
        }
    }

    /// Negative inside.
    fn height(&self, point: DVec3) -> f64 {
        let offset = point - DVec3::from(self.centre);
        let Some(turn) = self.turn else { return offset.mag() - self.reach[0] };
        let axes = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]
            .map(|axis| DVec3::from(turned(axis, turn)));
        (0..3).map(|k| offset.dot(axes[k]).abs() - self.reach[k]).fold(f64::MIN, f64::max)
    }

    fn volume(&self) -> f64 {
        let [a, b, c] = self.reach;
        if self.turn.is_some() {
            8.0 * a * b * c
        } else {
            4.0 / 3.0 * std::f64::consts::PI * a.powi(3)
        }
    }
}

fn ior(material: usize) -> f64 {
    1.1 + 0.07 * material as f64
}

/// The materials at a point, winner first: by priority, and then by the smaller largest solid.
fn materials_at(point: DVec3, solids: &[Solid], priorities: &[u32]) -> Vec<usize> {
    let of = |material| solids.iter().filter(move |solid| solid.material == material);
    let mut present: Vec<usize> =
        (0..MATERIALS).filter(|&m| of(m).any(|solid| solid.height(point) < 0.0)).collect();
    present.sort_by_key(|&m| (priorities[m], of(m).map(|solid| solid.volume().to_bits()).max()));
    present
}

/// Checks several points between each surface and the next.
fn check(walk: &Walk, solids: &[Solid], priorities: &[u32]) {
    let (mut from, mut media) = (DVec3::from(walk.from), &walk.media);
    for step in &walk.steps {
        for share in [0.05, 0.3, 0.5, 0.7, 0.95] {
            let point = from + (DVec3::from(step.point) - from) * share;
            if solids.iter().all(|solid| solid.height(point).abs() > SKIN) {
                let expected = materials_at(point, solids, priorities);
                let names: Vec<String> = media.iter().map(|medium| medium.name.clone()).collect();
                assert_eq!(names, expected.iter().map(|m| format!("m{m}")).collect::<Vec<_>>());
                assert_eq!(step.ior_before, expected.first().map_or(1.0, |&m| ior(m)) as f32);
            }
        }
        assert!(!step.medium_error);
        (from, media) = (step.point.into(), &step.media);
    }
    if walk.ending == Ending::Escaped {
        assert!(media.is_empty() && walk.steps.last().is_none_or(|step| step.ior_after == 1.0));
    }
}

fn triple(range: std::ops::Range<f64>) -> impl Strategy<Value = [f64; 3]> {
    prop::array::uniform3(range)
}

fn solid() -> impl Strategy<Value = Solid> {
    (0..MATERIALS, triple(-1.0..1.0), triple(0.2..1.2), prop::option::of(triple(-180.0..180.0)))
        .prop_map(|(material, centre, reach, turn)| Solid { material, centre, reach, turn })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_medium_along_a_ray_is_that_of_each_point_in_both_directions(
        solids in prop::collection::vec(solid(), 2..12),
        priorities in prop::collection::vec(1..5u32, MATERIALS),
        rays in prop::collection::vec((triple(-3.0..3.0), triple(-1.0..1.0)), 8),
    ) {
        let materials = (0..MATERIALS).map(|m| dielectric(&format!("m{m}"), ior(m), priorities[m], ""));
        let shot = shot(&materials.chain(solids.iter().map(Solid::text)).collect::<String>());
        for (from, toward) in rays {
            let there = explain(&shot.world, Aim::Line { from, toward }, 100).unwrap();
            check(&there, &solids, &priorities);
            if let Some(last) = there.steps.last() {
                let from = (DVec3::from(last.point) + DVec3::from(last.direction)).into();
                let back = explain(&shot.world, Aim::Line { from, toward: last.point }, 100).unwrap();
                prop_assert!(!back.steps.is_empty());
                check(&back, &solids, &priorities);
            }
        }
    }
}

#[test]
fn droplets_sunk_into_a_solid_with_no_priority_raise_no_warning() {
    let glass = dielectric("free", GLASS, 0, "")
        + &block("free", [0.0; 3], [2.0; 3], "droplets.count = 200");
    assert_eq!(shot(&(WHITE_SKY.to_owned() + &glass)).world.warnings(), [""; 0]);
}

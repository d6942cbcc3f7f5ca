use super::chi_square::{excess, numbers};
use super::*;
use crate::simd::{Float, One};
use std::f32::consts::{PI, TAU};

#[test]
fn directions_have_their_stated_densities() {
    let cosine = |[u, v, _]: [Float<One>; 3]| warp::cosine([u, v]);
    assert!(excess(cosine, |d| d.z.max(0.0) / PI) < 4.0);
    for depth in [1.0 - (PI / 4.0).cos(), 2.0] {
        let pdf = |d: crate::math::Vector<One>| {
            d.z.ge(1.0 - depth).select(Float::splat(1.0 / (TAU * depth)), 0.0.into())
        };
        assert!(excess(|[u, v, _]| warp::cone([u, v], depth.into()), pdf) < 4.0);
    }
    // The test has teeth: cosine-weighted directions are not uniform.
    assert!(excess(cosine, |d| d.z.ge(0.0).select((1.0 / TAU).into(), 0.0.into())) > 20.0);
}

#[test]
fn every_run_of_256_samples_fills_every_grid_of_256_cells() {
    for (first, bounce) in [(0, 0), (256, 3), (1 << 20, 700)] {
        let sampler = |index: u32| Sampler::<One>::new(9, 77.into(), index.into());
        let pair = |index| sampler(index).pair(bounce.into(), Dimension::Direction).map(Float::get);
        for columns in (0..=8).map(|bits| 1 << bits) {
            let cell = |[u, v]: [f32; 2]| {
                ((u * columns as f32) as u32, (v * (256 / columns) as f32) as u32)
            };
            let cells: std::collections::BTreeSet<_> =
                (first..first + 256).map(pair).map(cell).collect();
            assert_eq!(cells.len(), 256);
        }
    }
}

#[test]
fn the_decisions_of_a_path_are_independent() {
    let product = |index: u32| {
        let sampler = Sampler::<One>::new(1, (index / 64).into(), (index % 64).into());
        let number = |bounce: u32, draw| f64::from(sampler.number(bounce.into(), draw).get());
        number(0, Dimension::Lobe) * number(1, Dimension::Lobe) * number(1, Dimension::Roulette)
    };
    let mean = (0..1 << 16).map(product).sum::<f64>() / f64::from(1 << 16);
    assert!((mean - 0.125).abs() < 0.002, "{mean}");
}

#[test]
fn picks_follow_the_weights() {
    let mut distributions = Distributions::default();
    distributions.add::<One>(&[1.0; 9]);
    let (list, mut counts) = (distributions.add::<One>(&[0.0, 3.0, 0.0, 1.0, 0.0]), [0.0f32; 5]);
    for [number, ..] in numbers().take(40_000) {
        let picked = distributions.pick(list, number);
        counts[picked.index.get() as usize] +=
            picked.rest.get() / distributions.probability(list, picked.index).get() / 20_000.0;
    }
    assert!(
        counts.iter().zip([0.0, 1.0, 0.0, 1.0, 0.0]).all(|(a, b)| (a - b).abs() < 0.03),
        "{counts:?}"
    );
}

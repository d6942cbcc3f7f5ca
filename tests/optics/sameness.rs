//! One scene and one seed give one image.

use crate::scenes::*;
use frazil::Backend;
use frazil::Isa;
use frazil::Options;
use frazil::Window;

const SIZE: [u32; 2] = [37, 23];

/// A little of everything: bubbles, overlaps, a flush face, roughness, milk, and two kinds of
/// light.
fn still_life() -> Shot {
    let scene = [
        THREE_QUARTER_VIEW,
        WHITE_SKY,
        "[[lights]]\ntype = 'point'\nposition = [1, 4, 0]\nintensity = 10\n",
        &(bar() + &block("i", [0.0; 3], [2.0; 3], &format!("{CLOUD}\nrounding = 0.2"))),
        &ball("w", [0.0; 3], 1.2),
        &(dielectric("r", GLASS, 1, "roughness = 0.2\nabsorption = [1, 2, 3]")
            + &ball("r", [1.0, 0.0, 1.0], 0.4)),
        &(dielectric("milk", WATER, 1, "scattering = [90, 120, 150]\nabsorption = 1\nabbe = 20")
            + &ball("milk", [-0.8, 0.8, 1.0], 0.5)),
        &(diffuse("sand", 0.5) + &floor("sand", -1.0, 9.0)),
    ];
    shot(&scene.concat())
}

fn bits(shot: &Shot, options: Options, window: Window) -> Vec<[u32; 3]> {
    render(shot, options, window, 8).0.into_iter().map(|pixel| pixel.map(f32::to_bits)).collect()
}

#[test]
fn backends_and_fusing_instruction_sets_give_the_same_bits() {
    let shot = still_life();
    let on = |backend, isa| {
        bits(&shot, Options { backend, isa, ..shot.options(SIZE) }, Window::whole(SIZE))
    };
    for isa in Isa::available() {
        let expected = on(Backend::Scalar, if isa == Isa::Portable { isa } else { Isa::Auto });
        assert!(expected.iter().any(|&pixel| pixel != expected[0]));
        for backend in [Backend::Packet, Backend::Stream, Backend::Auto] {
            assert!(on(backend, isa) == expected, "{backend} on {isa}");
        }
    }
}

#[test]
fn thread_counts_give_the_same_bits() {
    let [one, five] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let shot = pool.install(still_life);
        pool.install(|| bits(&shot, shot.options(SIZE), Window::whole(SIZE)))
    });
    assert!(one == five);
}

#[test]
fn a_crop_has_the_bits_of_the_whole() {
    let (shot, crop) = (still_life(), Window { x: 11, y: 5, width: 13, height: 9 });
    let whole = bits(&shot, shot.options(SIZE), Window::whole(SIZE));
    let places = crop.rows().flat_map(|y| crop.columns().map(move |x| (y * SIZE[0] + x) as usize));
    assert!(places.map(|at| whole[at]).eq(bits(&shot, shot.options(SIZE), crop)));
}

#[test]
fn a_parallel_view_is_the_same_from_very_far_away() {
    let from = |distance: f64| {
        let position = [0.0, distance, 2.0 * distance];
        let camera = format!(
            "camera = {{ position = {position:?}, look_at = [0, 0, 0], orthographic = 3 }}"
        );
        let things = [
            bar(),
            diffuse("grey", 0.2),
            floor("grey", -1.0, 20.0),
            block("i", [0.0; 3], [2.0; 3], CLOUD),
        ];
        brightness(&format!("{camera}\nenvironment.radiance = 1\n{}", things.concat()))
    };
    assert_near(from(1e8), from(10.0), 0.01);
}

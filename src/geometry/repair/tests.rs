use super::*;
use crate::geometry::shapes::{Waves, ball, cuboid, lathe, rectangle};
use crate::math::Affine;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::collections::BTreeMap;
use ultraviolet::{DMat3, DVec3};

type Faces = Vec<[DVec3; 3]>;

fn faces(mesh: &Mesh) -> Faces {
    (0..mesh.triangles.len()).map(|triangle| mesh.corners(triangle)).collect()
}

fn moved(faces: Faces, by: impl Fn(DVec3) -> DVec3) -> Faces {
    faces.into_iter().map(|corners| corners.map(&by)).collect()
}

fn cube(centre: [f64; 3], edge: f64) -> Faces {
    moved(faces(&cuboid(DVec3::broadcast(edge), 0.0, None)), |p| p + DVec3::from(centre))
}

fn reversed(faces: Faces) -> Faces {
    faces.into_iter().map(|[a, b, c]| [a, c, b]).collect()
}

fn soup(parts: &[Faces]) -> Mesh {
    let positions = parts.concat().concat();
    let triangles = (0..positions.len() as u32).step_by(3).map(|v| [v, v + 1, v + 2]).collect();
    Mesh { positions, triangles, ..Mesh::default() }
}

/// Repairs triangles that share no vertices, and checks that every edge ends up balanced.
#[track_caller]
fn mend(parts: &[Faces]) -> Solid {
    let solid = repair(soup(parts));
    let mut balance = BTreeMap::new();
    for (&[a, b, c], shell) in solid.mesh.triangles.iter().zip(&solid.shells) {
        for (p, q) in [(a, b), (b, c), (c, a)] {
            *balance.entry((shell, p.min(q), p.max(q))).or_insert(0) += if p < q { 1 } else { -1 };
        }
    }
    assert!(balance.values().all(|&runs| runs == 0));
    assert_eq!(solid.shells.len(), solid.mesh.triangles.len());
    solid
}

/// By solid angles (Van Oosterom and Strackee 1983), which the repair does not use.
fn winding(solid: &Solid, point: [f64; 3]) -> i32 {
    let angle = |corners: [DVec3; 3]| {
        let [a, b, c] = corners.map(|corner| (corner - point.into()).normalized());
        a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    };
    (faces(&solid.mesh).into_iter().map(angle).sum::<f64>() / std::f64::consts::TAU).round() as i32
}

#[track_caller]
fn assert_volume(solid: &Solid, volume: f64) {
    assert!((solid.volume - volume).abs() < 1e-4, "{} after: {}", solid.volume, solid.repairs);
}

#[test]
fn a_cavity_stays_one_and_holds_an_island_even_inside_out() {
    let nested = [cube([0.0; 3], 3.0), reversed(cube([0.0; 3], 2.0)), cube([0.0; 3], 1.0)];
    for solid in [mend(&nested), mend(&nested.map(reversed))] {
        assert_volume(&solid, 27.0 - 8.0 + 1.0);
        assert_eq!([0.1, 0.7, 1.2, 2.0].map(|x| winding(&solid, [x, 0.1, 0.2])), [1, 0, 1, 0]);
    }
}

#[test]
fn a_shell_wound_like_the_one_around_it_is_no_cavity() {
    let solid = mend(&[cube([0.0; 3], 3.0), cube([0.0; 3], 1.0)].map(reversed));
    assert_eq!(winding(&solid, [0.0; 3]), 2);
}

#[test]
fn a_cavity_may_lie_flush_with_the_surface() {
    assert_volume(&mend(&[cube([0.0; 3], 3.0), reversed(cube([0.0, 1.0, 0.0], 1.0))]), 26.0);
}

#[test]
fn a_reversed_shell_that_sticks_out_joins_the_union() {
    let solid = mend(&[cube([0.0; 3], 3.0), reversed(cube([1.1, 0.0, 0.0], 1.0))]);
    assert_eq!([0.0, 1.0, 1.55].map(|x| winding(&solid, [x, 0.1, 0.2])), [1, 2, 1]);
}

#[test]
fn faces_repeated_either_way_count_once() {
    let one = cube([0.0; 3], 1.0);
    for extra in [one.clone(), reversed(one.clone()), reversed(one[..3].to_vec())] {
        let solid = mend(&[extra.clone(), one.clone()]);
        assert_volume(&solid, 1.0);
        assert_eq!((solid.mesh.triangles.len(), solid.repairs.repeated_faces), (12, extra.len()));
    }
}

/// Each pair of triangles is a quad. Cuts it along its other diagonal.
fn recut(faces: &Faces) -> Faces {
    let quads = faces.as_chunks().0.iter();
    quads.flat_map(|&[[a, b, c], [_, _, d]]| [[b, c, d], [b, d, a]]).collect()
}

/// A square sheet of quads from -1 to 1, whose front is +y.
fn sheet(height: impl Fn(f64, f64) -> f64) -> Faces {
    let at = |i: i32, j: i32| {
        let (x, z) = (f64::from(i) / 8.0, f64::from(j) / 8.0);
        DVec3::new(x, height(x, z), z)
    };
    let quad = |(i, j)| {
        [[at(i, j), at(i, j + 1), at(i + 1, j + 1)], [at(i, j), at(i + 1, j + 1), at(i + 1, j)]]
    };
    (-8..8).flat_map(|i| (-8..8).map(move |j| (i, j))).flat_map(quad).collect()
}

fn ripples(x: f64, z: f64) -> f64 {
    0.1 * (4.0 * x + 0.3).sin() * (3.0 * z).cos()
}

#[test]
fn a_face_counts_once_however_its_copy_is_triangulated() {
    let one = cube([0.0; 3], 1.0);
    let fanned = |&[a, b, c]: &[DVec3; 3]| {
        [[a, b], [b, c], [c, a]].map(|[from, to]| [from, to, (a + b + c) / 3.0])
    };
    let finer = faces(&cuboid(DVec3::one(), 0.0, Some(Waves { height: 1e-9, size: 3.0, seed: 0 })));
    let fans: Faces = one.iter().flat_map(fanned).collect();
    for copy in [recut(&one), reversed(recut(&one)), reversed(fans), reversed(finer)] {
        let solid = mend(&[one.clone(), copy]);
        assert_volume(&solid, 1.0);
        assert_eq!((winding(&solid, [0.1; 3]), solid.repairs.holes), (1, 0));
    }
    let one_face = mend(&[one.clone(), recut(&one[..2].to_vec())]);
    assert_eq!(one_face.repairs, Repairs { repeated_faces: 2, ..Repairs::default() });
    let twisted = moved(one, |p| p + DVec3::new(p.y * p.z, p.z * p.x, p.x * p.y) * 0.2);
    let solid = mend(&[twisted.clone(), reversed(recut(&twisted))]);
    assert_eq!(faces(&solid.mesh), twisted);
}

#[test]
fn a_thin_lens_and_a_flat_tetrahedron_are_no_doubled_faces() {
    let dome = sheet(|x, z| 0.01 * (1.0 - x * x) * (1.0 - z * z));
    let lens = mend(&[dome.clone(), reversed(moved(dome, |p| DVec3 { y: -p.y, ..p }))]);
    assert!((lens.volume / (0.02 * 16.0 / 9.0) - 1.0).abs() < 0.02, "{}", lens.volume);
    let quad = moved(faces(&rectangle([2.0; 2])), |p| DVec3 { y: 0.03 * p.x * p.z, ..p });
    assert_volume(&mend(&[quad.clone(), reversed(recut(&quad))]), 0.08);
}

#[test]
fn only_a_sheet_that_no_cap_can_close_is_set_aside() {
    let divide = |parts: &[Faces]| {
        let Repaired { solid, sheets, .. } = repair_with_sheets(soup(parts), &()).unwrap();
        (solid.volume > 0.0, sheets.triangles.len())
    };
    let (flat, wavy) = (sheet(|_, _| 0.0), sheet(ripples));
    let through_vertices = sheet(|x, z| (1.0 - z * z) * (1.0 - x * x) * (x + 0.5));
    for open in [&flat, &wavy, &through_vertices] {
        assert_eq!(divide(std::slice::from_ref(open)), (false, 512));
        assert_eq!(divide(&[open.clone(), reversed(recut(open))]), (false, 512));
    }
    assert_eq!(divide(&[sheet(|x, z| 0.05 * (1.0 - x * x) * (1.0 - z * z))]), (true, 0));
    assert_eq!(divide(&[cube([5.0; 3], 1.0), wavy]), (true, 512));
}

#[test]
fn an_extruded_sheet_has_its_area_times_the_depth() {
    let water = repair(extrude(&soup(&[sheet(ripples)]), |_| 0.5));
    assert_volume(&water, 4.0 * 0.5);
    assert_eq!((water.repairs, winding(&water, [0.1, -0.3, 0.2])), (Repairs::default(), 1));

    let side = |corners: &[DVec3; 3]| area_normal(*corners).y.abs() < 1e-9;
    let tube = faces(&lathe(&[[1.0, 0.0], [1.0, 1.0]], 0.0)).into_iter().filter(side).collect();
    let pipe = repair(extrude(&soup(&[tube]), |_| 0.1));
    assert!((pipe.volume / (0.19 * std::f64::consts::PI) - 1.0).abs() < 0.01, "{}", pipe.volume);
    assert_eq!([0.5, 0.95].map(|x| winding(&pipe, [x, 0.5, 0.01])), [0, 1]);
}

#[test]
fn cubes_that_share_an_edge_are_wound_one_by_one() {
    let solid = mend(&[cube([0.0; 3], 1.0), reversed(cube([1.0, 1.0, 0.0], 1.0))]);
    assert_volume(&solid, 2.0);
    assert_eq!(solid.repairs, Repairs { turned_faces: 12, ..Repairs::default() });
}

#[test]
fn cubes_that_share_a_face_make_one_solid_however_it_is_cut() {
    let left = cube([0.0; 3], 1.0);
    let mirrored = reversed(moved(left.clone(), |p| DVec3::new(1.0 - p.x, p.y, p.z)));
    for right in [mirrored, cube([1.0, 0.0, 0.0], 1.0)] {
        let solid = mend(&[left.clone(), right]);
        assert_volume(&solid, 2.0);
        assert_eq!((solid.mesh.triangles.len(), solid.repairs.holes), (20, 0));
    }
}

#[test]
fn t_junctions_and_near_misses_are_sewn_and_not_capped() {
    let fine = cuboid(DVec3::one(), 0.0, Some(Waves { height: 1e-7, size: 3.0, seed: 0 }));
    let on_top = |corners: &[DVec3; 3]| corners.iter().all(|corner| corner.y > 0.4);
    let lid = faces(&fine).into_iter().filter(on_top).collect();
    let rest = cube([0.0; 3], 1.0).into_iter().filter(|face| !on_top(face)).collect();
    let solid = mend(&[reversed(lid), rest]);
    assert_volume(&solid, 1.0);
    assert_eq!((solid.repairs.holes, solid.repairs.cracks), (0, 4 + 4 * 2));
}

#[test]
fn a_concave_hole_is_capped_within_its_outline() {
    let outline = [[0, 0], [1, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3], [0, 0]];
    let wall = |pair: &[[i32; 2]]| {
        let at = |end: usize, z| DVec3::new(pair[end][0].into(), pair[end][1].into(), z);
        vec![[at(0, 0.0), at(1, 0.0), at(1, 1.0)], [at(0, 0.0), at(1, 1.0), at(0, 1.0)]]
    };
    let solid = mend(&outline.windows(2).map(wall).collect::<Vec<_>>());
    assert_volume(&solid, 7.0);
    assert!((solid.mesh.area() - 30.0).abs() < 1e-9);
    assert_eq!(solid.repairs.to_string(), "2 holes capped");
}

#[test]
fn open_pieces_that_pierce_each_other_form_a_union() {
    let open = |mesh: Mesh, keep: fn(DVec3) -> bool| -> Faces {
        faces(&mesh).into_iter().filter(|corners| keep(corners[0])).collect()
    };
    let pot = open(ball(1.0), |p| p.y < 0.7 + 0.2 * p.x * p.z);
    let spout =
        open(lathe(&[[0.2, 0.0], [0.2, 1.0], [0.1, 2.0]], 0.0), |p| p.x != 0.0 || p.z != 0.0);
    let solid = mend(&[pot, reversed(moved(spout, |p| DVec3::new(p.y, -p.x, p.z)))]);
    let windings = [-0.5, 0.5, 1.5, 2.5].map(|x| winding(&solid, [x, 0.01, 0.02]));
    assert_eq!(windings, [1, 2, 1, 0]);
}

#[test]
fn a_tilted_sheet_with_rounded_coordinates_encloses_nothing() {
    let tilt = Affine { linear: DMat3::from_euler_angles(0.3, 0.5, 0.7), ..Affine::identity() };
    let sheet = faces(&rectangle([2.0, 3.0]).transformed(&tilt));
    let sheet = moved(sheet, |p| p.map(|x| (x * 1e6).round() / 1e6));
    for solid in [mend(&[sheet.clone(), reversed(sheet.clone())]), mend(&[sheet]), mend(&[])] {
        assert_eq!((solid.volume, solid.mesh.triangles.len()), (0.0, 0));
    }
}

#[test]
fn normals_and_uvs_follow_their_corners() {
    let good = ball(1.0);
    let mut bad = good.clone();
    let (normals, uvs) = (bad.normals.as_mut().unwrap(), bad.uvs.as_mut().unwrap());
    normals.values.iter_mut().for_each(|normal| *normal = -*normal);
    for indices in [&mut bad.triangles, &mut normals.indices, &mut uvs.indices] {
        indices.iter_mut().step_by(3).for_each(|corners| corners.swap(1, 2));
    }
    let mended = repair(bad).mesh;
    assert_eq!((&mended.triangles, &mended.uvs), (&good.triangles, &good.uvs));
    let [found, wanted] = [mended.normals.unwrap(), good.normals.unwrap()];
    assert!((0..good.triangles.len()).all(|triangle| found.of(triangle) == wanted.of(triangle)));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn any_heap_of_triangles_ends_up_balanced(
        heap in prop::collection::vec(
            [[0..3, 0..3, 0..2], [0..3, 0..3, 0..2], [0..3, 0..3, 0..2]],
            0..40,
        )
    ) {
        let point = |at: [i32; 3]| DVec3::from(at.map(f64::from));
        mend(&[heap.into_iter().map(|corners| corners.map(point)).collect()]);
    }

    #[test]
    fn stacked_cubes_enclose_their_cells_and_no_others(
        cells in prop::collection::vec((any::<bool>(), any::<bool>()), 27)
    ) {
        let centre = |cell: usize| [cell % 3, cell / 3 % 3, cell / 9].map(|x| x as f64);
        let part = |cell: usize| match cells[cell] {
            (false, _) => Vec::new(),
            (true, false) => cube(centre(cell), 1.0),
            (true, true) => {
                moved(cube([0.0; 3], 1.0), |p| DVec3::new(p.y, p.z, p.x) + centre(cell).into())
            }
        };
        let solid = mend(&(0..27).map(part).collect::<Vec<_>>());
        for (cell, &(filled, _)) in cells.iter().enumerate() {
            let [x, y, z] = centre(cell);
            let winding = winding(&solid, [x + 0.1, y + 0.23, z - 0.17]);
            prop_assert!(if filled { winding >= 1 } else { winding == 0 }, "{winding} in {cell}");
        }
    }
}

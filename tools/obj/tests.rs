use super::{MtlRecord, Obj, read};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::tools::text::mutants;
use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::Path;
use ultraviolet::{DVec3, Vec2, Vec3};

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";
const LIBRARY: &str = "newmtl Material #25\nKd 0.5\nKs 1 0.5 0 # orange\nNs 96\nke 0 0 4\n\
    Tf xyz 0.9505 1 1.089\nNi 1.31\nd -halo 0.25\nTr 0.1\nillum 7\n\
    map_Kd -s 1 1 -mm 0 1 -clamp on C:\\art\\Old Wood.PNG\nnewmtl veil\nTr 0.25\nmap_Kd gone.png\n";

fn read_with(obj: impl AsRef<[u8]>, beside: &[(&str, &[u8])]) -> Result<Obj> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in beside.iter().chain([&("model.obj", obj.as_ref())]) {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    read(&folder.path().join("model.obj"), &())
}

fn parsed(text: &str) -> Obj {
    read_with(text, &[]).unwrap()
}

#[test]
fn the_cases_match_their_table() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    for row in fs::read_to_string(folder.join("expected.tsv")).unwrap().lines().skip(1) {
        let fields: Vec<_> = row.split('\t').collect();
        let result = read(&folder.join(fields[0]), &());
        if let Some(cause) = fields[1].strip_prefix("error: ") {
            let place = match cause.strip_prefix("line ") {
                Some(rest) => format!("{}:{}: ", fields[0], rest.split(',').next().unwrap()),
                None => format!("{}: no faces", fields[0]),
            };
            assert!(result.unwrap_err().to_string().contains(&place), "{row}");
            continue;
        }
        let mesh = result.unwrap().mesh;
        let (min, max) = (mesh.bounds().min, mesh.bounds().max);
        let got =
            [mesh.triangles.len() as f64, mesh.area(), min.x, min.y, min.z, max.x, max.y, max.z];
        for (got, expected) in got.iter().zip(&fields[1..]) {
            assert!((got - expected.parse::<f64>().unwrap()).abs() < 1e-6, "{row}: {got}");
        }
    }
}

#[test]
fn encodings_and_line_ends_give_the_same_mesh() {
    let text = format!("# C:\\models\\\n{SQUARE}f 1 2 \\\n 3 4#quad\n");
    let utf16 = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    for bytes in [
        text.replace('\n', "\r").into_bytes(),
        text.replace('\n', " \r\n").replace(' ', "\t").into_bytes(),
        text.to_uppercase().into_bytes(),
        text.replace("1 0 0", "1. +0 0e00 0.2 0.4 0.6").replace("1 1 0", "1 1 0 2").into_bytes(),
        utf16().flat_map(u16::to_le_bytes).collect(),
        utf16().flat_map(u16::to_be_bytes).collect(),
    ] {
        let obj = read_with(bytes, &[]).unwrap();
        assert_eq!(obj.mesh.triangles, [[0, 1, 2], [0, 2, 3]]);
        assert_eq!(obj.mesh.area(), 1.0);
        assert!(obj.warnings.is_empty());
    }
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (line, cause) in [
        ("f 1 2", "three corners"),
        ("f 1 2 -5", "only 4 come before"),
        ("f 1 2 3//1", "normal index 1, but the file has 0"),
        ("f 1 2 3/0", "indices start at 1"),
        ("f 1 2 3.5", "\"3.5\" is not an index"),
        ("f 1 2 99999999999999999999", "limit"),
        ("v 1 2", "three coordinates"),
        ("v 1 2 1.#INF", "is not a number"),
        ("v 1 2 3 v 4 5 6", "\"v\" is not a number"),
        ("v 2e12 0 0", "past the limit of 1e12"),
        ("vn 0,5 0 0", "decimal comma"),
    ] {
        let error = read_with(format!("{SQUARE}{line}\nf 1 2 3"), &[]).unwrap_err().to_string();
        assert!(error.contains("model.obj:5: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn indices_and_line_numbers_carry_across_blocks() {
    let mut text = String::from("f 1 2 60000\r\n");
    for x in 0..20_000 {
        write!(text, "v {x} 0 0\r\nv {x} 1 \\\r\n0\r\nv {x} 0 1\r\nf -3 \\\r\n-2 -1\r\n").unwrap();
    }
    let later = (0..20_000).map(|face| [0, 1, 2].map(|corner| 3 * face + corner));
    assert!(parsed(&text).mesh.triangles.into_iter().eq([[0, 1, 59_999]].into_iter().chain(later)));
    let error = read_with(text + "f 1 2 60001", &[]).unwrap_err();
    assert!(matches!(error, Error::File { line: Some(120_002), .. }), "{error}");
}

#[test]
fn concave_and_collinear_polygons_keep_area_winding_edges_and_uvs() {
    let dart = vec![[0, 0], [2, 1], [4, 0], [2, 3]];
    let wedge = vec![[0, 0], [1, 0], [2, 0], [0, 4]];
    let rim = vec![[0, 0], [1, 0], [2, 0], [3, 0], [3, 1], [3, 2], [2, 2], [1, 2], [0, 2], [0, 1]];
    let cup = vec![[0, 0], [1, 0], [3, 0], [3, 2], [2, 2], [2, 1], [1, 1], [1, 2], [0, 2], [0, 1]];
    for (mut outline, area) in [(dart, 4.0), (wedge, 4.0), (rim, 6.0), (cup, 5.0)] {
        let n = outline.len() as u32;
        for turn in 0..2 * n {
            outline.rotate_left(1);
            let side = if turn < n { 1.0 } else { -1.0 };
            let vertex = |&[u, v]: &[i32; 2]| format!("v 7 {u} {}\nvt {u} {v}\n", side * v as f32);
            let corners: String = (1..=n).map(|i| format!(" {i}/{i}")).collect();
            let mesh =
                parsed(&(outline.iter().map(vertex).collect::<String>() + "f" + &corners)).mesh;
            assert_eq!((mesh.triangles.len() as u32, mesh.area()), (n - 2, area));
            for triangle in 0..mesh.triangles.len() {
                let points @ [a, b, c] = mesh.corners(triangle);
                assert!((b - a).cross(c - a).x as f32 * side > 0.0, "{outline:?}: {points:?}");
                let uvs = points.map(|p| Vec2::new(p.y as f32, p.z as f32 * side));
                assert_eq!(mesh.uvs.as_ref().unwrap().of(triangle), uvs);
            }
            let edges: BTreeSet<_> =
                mesh.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
            let rim = edges.iter().copied().filter(|&(a, b)| !edges.contains(&(b, a)));
            assert!(rim.eq((0..n).map(|i| (i, (i + 1) % n))));
        }
    }
}

#[test]
fn a_face_with_no_area_still_counts() {
    assert_eq!(parsed("v 0 0 0\nv 1 0 0\nf 1 1 2 2 1").mesh.triangles.len(), 3);
}

#[test]
fn normals_come_from_the_file_or_else_from_smoothing_groups() {
    let normals = |faces: &str| {
        let roof = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvn 0 -3 0\nvn -nan(ind) 0 1.#QNAN\n";
        let normals = parsed(&format!("{roof}{faces}")).mesh.normals;
        normals.map(|normals| [normals.of(0)[0], normals.of(1)[0]])
    };
    let (y, z, flat) = (Vec3::unit_y(), Vec3::unit_z(), Vec3::zero());
    let between = Vec3::new(0.0, 1.0, 1.0) * std::f32::consts::FRAC_1_SQRT_2;
    assert_eq!(normals("s off\nf 1 2 3\nf 1 4 2"), None);
    assert_eq!(normals("s 1\nf 1 2 3\nf 1 4 2"), Some([between; 2]));
    assert_eq!(normals("s 1\nf 1 2 3\ns 2\nf 1 4 2"), Some([z, y]));
    assert_eq!(normals("s on\nf 1 2 3\ns 0\nf 1 4 2"), Some([z, flat]));
    assert_eq!(normals("s 1\nf 1//1 2//1 3//1\nf 1 4 2"), Some([-y, between]));
    assert_eq!(normals("f 1 2 3\nf 1//2 4//2 2//2"), Some([flat; 2]));
}

#[test]
fn groups_and_materials_are_numbered_by_first_use() {
    let faces =
        "f 1 2 3\ng unused\no cup\nusemtl a b\nf 1 2 3 4\ng rim\nusemtl\nf 1 2 3\no cup\nf 1 2 3";
    let obj = parsed(&format!("mtllib absent.mtl\n{SQUARE}{faces}"));
    assert_eq!(obj.groups, ["", "cup", "cup/rim"]);
    assert_eq!(obj.group_of, [0, 1, 1, 2, 1]);
    assert!(obj.materials.iter().map(|material| &material.name).eq(["", "a b"]));
    assert_eq!(obj.material_of, [0, 1, 1, 0, 0]);
    let [warning] = &obj.warnings[..] else { panic!("{:?}", obj.warnings) };
    assert!(warning.contains("model.obj:1: ") && warning.contains("absent"));
}

#[test]
fn libraries_and_textures_are_found_by_windows_names() {
    let text = format!(
        "mtllib gone.mtl .\\My Library.MTL\n{SQUARE}usemtl Material #25\nf 1 2 3\n\
         usemtl veil\nf 1 2 3"
    );
    let beside = [("my library.mtl", LIBRARY.as_bytes()), ("old wood.png", &[])];
    let obj = read_with(text, &beside).unwrap();
    let [wood, veil] = [0, 1].map(|index| obj.materials[index].record.clone().unwrap());
    let texture = wood.diffuse_map.as_ref().unwrap().file_name().unwrap();
    assert!(texture.eq_ignore_ascii_case("old wood.png"));
    assert!(wood.filter.unwrap().iter().all(|white| (white - 1.0).abs() < 1e-3));
    let colours = [wood.diffuse, wood.specular, wood.emission];
    assert_eq!(colours, [[0.5; 3], [1.0, 0.5, 0.0], [0.0, 0.0, 4.0]].map(Some));
    assert_eq!([wood.exponent, wood.ior, wood.opacity], [96.0, 1.31, 0.25].map(Some));
    assert_eq!(wood.illumination, Some(7));
    assert_eq!(veil, MtlRecord { opacity: Some(0.75), ..MtlRecord::default() });
    assert_eq!((obj.files.len(), obj.warnings.len()), (2, 2));
}

#[test]
fn a_bad_library_names_its_own_line() {
    let result =
        read_with(format!("mtllib a.mtl\n{SQUARE}f 1 2 3"), &[("a.mtl", b"newmtl a\nNi 1,3")]);
    assert!(result.unwrap_err().to_string().contains("a.mtl:2: \"1,3\" is not a number"));
}

#[test]
fn reading_can_be_cancelled() {
    struct Stop;
    impl Progress for Stop {
        fn cancelled(&self) -> bool {
            true
        }
    }
    let cube = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/unit-cube.obj");
    assert!(matches!(read(&cube, &Stop), Err(Error::Cancelled)));
}

#[test]
fn damaged_files_give_a_sound_mesh_or_an_error() {
    let sample = format!(
        "mtllib a.mtl\no a\n{SQUARE}v 0.5 0.2 0\nv 0.5 0 0\nvt 0 1\nvn 0 0 1\nusemtl veil\ns 1\n\
         f 1 6 2 3 5 4\ng b\nf 1/1/1 -2//1 \\\n3/-1\n"
    );
    let meshes = mutants::of(sample.as_bytes(), 3000).map(|obj| (obj, LIBRARY.into()));
    let libraries = mutants::of(LIBRARY.as_bytes(), 1500).map(|mtl| (sample.clone().into(), mtl));
    let mut accepted = 0;
    for (obj, mtl) in meshes.chain(libraries) {
        let Ok(obj) = read_with(obj, &[("a.mtl", &mtl)]) else { continue };
        accepted += 1;
        for triangle in 0..obj.mesh.triangles.len() {
            assert!(obj.mesh.corners(triangle).iter().map(DVec3::mag).all(f64::is_finite));
            let mut normals = obj.mesh.normals.iter().flat_map(|normals| normals.of(triangle));
            assert!(normals.all(|n| n == Vec3::zero() || (n.mag() - 1.0).abs() < 1e-5));
            assert!(
                obj.mesh.uvs.iter().flat_map(|uvs| uvs.of(triangle)).all(|uv| uv.x.is_finite())
            );
            assert!((obj.material_of[triangle] as usize) < obj.materials.len());
            assert!((obj.group_of[triangle] as usize) < obj.groups.len());
        }
    }
    assert!((500..4000).contains(&accepted), "{accepted}");
}

//! PLY and STL files, MTL records as exporters write them, and pictures.

use super::*;
use crate::error::Result;
use crate::optics::{MaterialKind, Texture};
use crate::scene::Model;
use crate::scene::pictures::{self, Transfer};
use crate::tools::text::mutants;

const SQUARE: [[f32; 3]; 4] = [[0.0; 3], [2.0, 0.0, 0.0], [2.0, 3.0, 0.0], [0.0, 3.0, 0.0]];
const TEXT_STL: &str = "solid a b\n facet normal 0 0 0\n outer loop\n vertex 0 0 0\n \
    vertex 2 0 0\n vertex 2 3 0\n endloop\n endfacet\nendsolid\r\n\
    SOLID\nFACET NORMAL nan 0 0\nOUTER LOOP\n\
    VERTEX 0 0 0\nVERTEX 2e0 3 0\nVERTEX 0 3 0\nENDLOOP\nENDFACET\nENDSOLID";

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Model> {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    Model::read(&folder.path().join(name), &())
}

fn ply_header(format: &str) -> Vec<u8> {
    let elements = "element vertex 4\r\nproperty float x\nproperty float y\nproperty float z\n\
        element face 1\nproperty uchar flags\nproperty list uchar int vertex_index\nend_header\n";
    [format!("ply\nformat {format} 1.0\ncomment caf").as_bytes(), b"\xe9\n", elements.as_bytes()]
        .concat()
}

fn binary_ply(format: &str, order: fn(u32) -> [u8; 4]) -> Vec<u8> {
    let vertices: Vec<u8> = SQUARE.as_flattened().iter().flat_map(|x| order(x.to_bits())).collect();
    [ply_header(format), vertices, vec![9, 4], [0, 1, 2, 3].map(order).concat()].concat()
}

fn text_ply() -> Vec<u8> {
    [ply_header("ascii"), b"0 0 0\n2 0 0\n2 3 0\n0 3 0\n9 4 0 1 2 3".to_vec()].concat()
}

fn binary_stl() -> Vec<u8> {
    let facet = |corners: [usize; 3]| {
        let numbers = [[0.0; 3], SQUARE[corners[0]], SQUARE[corners[1]], SQUARE[corners[2]]];
        [numbers.as_flattened().iter().flat_map(|x| x.to_le_bytes()).collect(), vec![0; 2]].concat()
    };
    let header = format!("{:80}", "solid, as some binary files start").into_bytes();
    [header, 2u32.to_le_bytes().into(), facet([0, 1, 2]), facet([0, 2, 3])].concat()
}

fn samples() -> [(&'static str, Vec<u8>); 5] {
    [
        ("m.ply", text_ply()),
        ("m.PLY", binary_ply("binary_little_endian", u32::to_le_bytes)),
        ("m.ply", binary_ply("binary_big_endian", u32::to_be_bytes)),
        ("m.stl", TEXT_STL.into()),
        ("m.STL", binary_stl()),
    ]
}

#[test]
fn every_encoding_of_ply_and_stl_gives_the_same_mesh() {
    for (name, bytes) in samples() {
        let mesh = read(name, bytes).unwrap().into_mesh();
        assert_eq!((mesh.triangles.clone(), mesh.area()), (vec![[0, 1, 2], [0, 2, 3]], 6.0));
    }
    assert_eq!(read("m.stl", TEXT_STL).unwrap().groups, ["a b", ""]);
}

#[test]
fn a_binary_ply_is_read_the_same_whether_or_not_its_faces_are_all_triangles() {
    let ply = |faces: &[&[u32]]| {
        let header = String::from_utf8_lossy(&ply_header("binary_little_endian"))
            .replace("face 1", &format!("face {}", faces.len()));
        let whole = binary_ply("binary_little_endian", u32::to_le_bytes);
        let vertices = &whole[ply_header("binary_little_endian").len()..][..48];
        let face =
            |corners: &&[u32]| [&[9, corners.len() as u8], bytemuck::cast_slice(corners)].concat();
        read(
            "m.ply",
            [header.as_bytes(), vertices, &faces.iter().flat_map(face).collect::<Vec<_>>()]
                .concat(),
        )
    };
    assert_eq!(ply(&[&[0, 1, 2], &[0, 2, 3]]).unwrap().mesh.triangles, [[0, 1, 2], [0, 2, 3]]);
    assert_eq!(ply(&[&[0, 1, 2], &[0, 1, 2, 3]]).unwrap().mesh.area(), 9.0);
    let said = ply(&[&[0, 1, 2], &[0, 2, 4]]).unwrap_err().to_string();
    assert!(said.contains("face 2 of 2: vertex index 4"), "{said}");
}

#[test]
fn bad_ply_and_stl_files_name_the_place_and_the_cause() {
    let ply = |from, to| String::from_utf8_lossy(&text_ply()).replace(from, to).into_bytes();
    let mut vast = binary_stl();
    vast[83] = 0x70;
    for (name, bytes, cause) in [
        ("m.ply", ply("2 3 0\n", "2 3,5 0\n"), "m.ply:14: vertex 3 of 4: \"3,5\" is not a number"),
        ("m.ply", ply("1 2 3", "1 2 4"), "m.ply:16: face 1 of 1: vertex index 4"),
        ("m.ply", ply("vertex 4", "vertex 4000000000"), "cut short"),
        ("m.ply", ply("face 1", "face 0"), "no faces"),
        ("m.stl", TEXT_STL.replace("2 0 0", "2 0").into(), "m.stl:5: a vertex needs three"),
        ("m.stl", vast, "cut short: 2 of"),
    ] {
        let message = read(name, bytes).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn damaged_ply_and_stl_files_give_a_sound_mesh_or_an_error() {
    for (name, sample) in samples() {
        let models: Vec<_> = mutants::of(&sample, 300).flat_map(|it| read(name, it)).collect();
        assert!((1..300).contains(&models.len()), "{name}");
        assert!(models.iter().all(|model| model.mesh.area().is_finite()));
    }
}

#[test]
fn a_ply_of_points_with_a_radius_is_a_sphere_list() {
    let names = ["radius", "x", "y", "z"].map(|it| format!("property double {it}\n")).concat();
    let text = format!("ply\nformat ascii 1.0\nelement vertex 1\n{names}end_header\n2 0 0 1\n");
    let scene = Scene::load(&path(&folder_with(&[("p.ply", &text)]), "p.ply"), &()).unwrap();
    assert_near(scene.objects[3].shape.bounds().max, [2.0, 2.0, 3.0]);
}

fn with_record(record: &str) -> Scene {
    let obj = "mtllib m.mtl\nusemtl WineGlass.1\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n\
               f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
    let (comment, record) = record.split_once('|').unwrap_or(("", record));
    let mtl = format!("{comment}\nnewmtl WineGlass.1\n{}\n", record.replace("; ", "\n"));
    load_in(folder_with(&[("m.obj", obj), ("m.mtl", &mtl)]).path(), MESH)
}

#[test]
fn a_record_means_what_its_exporter_meant() {
    let summary = |record| {
        let material = with_record(record).materials.remove(0);
        (material.kind.type_name(), material.kind.roughness(), material.opacity)
    };
    for (record, expected) in [
        (
            "Kd 1 1 1; Ni 1.31; d 1; illum 2; Pr 0.5; Pm 0; Tf 1 1 1",
            ("dielectric", Some(0.25), 1.0),
        ),
        ("Kd 1 1 1; Ks 0.5; d 1; illum 2; Pr 0.5; Pm 1", ("metal", Some(0.25), 1.0)),
        ("# Blender 4|Ns 250; Ka 1 1 1; Kd 1 0 0; Ks 0.5; illum 2", ("glossy", Some(0.25), 1.0)),
        ("# Blender 4|Ns 1000; Ka 0.2; Kd 1 0 0; Ks 0.5; illum 3", ("glossy", Some(0.0), 1.0)),
        ("Kd 0.8; Ke 0.01 0 0", ("diffuse", None, 1.0)),
        ("d 0.1; Tr 0.9; Tf 0.1 0.1 0.1; Kd 1 1 1", ("dielectric", Some(0.0), 1.0)),
        ("d 0.75; Tr 0.25; Tf 0.75 0.75 0.75; Kd 1 0 0", ("diffuse", None, 0.75)),
        ("illum 4; Kd 0.5; Tf 0 0 0", ("dielectric", Some(0.0), 1.0)),
        ("Kd 0.75; Ks 1; Tr 1; illum 2; Ns 0", ("diffuse", None, 1.0)),
    ] {
        assert_eq!(summary(record), expected, "{record}");
    }
    assert_eq!(with_record("Kd 0.8; Ke 1 0.5 0").materials[0].glow, [1.0, 0.5, 0.0]);
    let copper = with_record("# Blender 4|Ka 1 1 1; Kd 0.3 0.2 0.1; Ks 0.5; illum 3");
    assert_eq!(copper.materials[0].kind.colour(), Some(&Texture::Plain([0.3, 0.2, 0.1])));
    assert!(copper.warnings[0].contains("is opaque, though its name"));
}

#[test]
fn a_backslash_parts_folders_and_a_hex_colour_is_srgb() {
    let folder = folder_with(&[]);
    fs::create_dir(folder.path().join("My Parts")).unwrap();
    fs::write(folder.path().join("My Parts/top.stl"), TEXT_STL).unwrap();
    for file in [r"'My Parts\top.stl'", r#""My Parts\top.stl""#] {
        let object = format!("[[objects]]\nshape = 'mesh'\nmaterial = 'matt'\nfile = {file}");
        let scene = load_in(folder.path(), &format!("{MATT}color = '#00BCff'\n{object}"));
        let MaterialKind::Diffuse { colour: Texture::Plain(colour) } = scene.materials[0].kind
        else {
            panic!()
        };
        assert_eq!(colour.map(|channel| (channel * 1000.0).round()), [0.0, 503.0, 1000.0]);
    }
    let home = std::env::home_dir().unwrap();
    let resolve = |it: &str| crate::scene::assets::paths::resolve(folder.path(), it.as_ref());
    assert_eq!([resolve("~/a.obj"), resolve("~a")], [home.join("a.obj"), folder.path().join("~a")]);
}

/// Writes two columns of one row, and reads them back.
fn exr_pixels(
    names: &[&str],
    adjust: impl Fn(&mut exr::prelude::ImageAttributes),
) -> Vec<[f32; 3]> {
    use exr::prelude::*;
    let channel =
        |(name, n): (&&str, u8)| AnyChannel::new(*name, FlatSamples::F32(vec![n.into(); 2]));
    let channels = AnyChannels::sort(names.iter().zip(1..).map(channel).collect());
    let mut image = Image::from_channels((2, 1), channels);
    adjust(&mut image.attributes);
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.write().to_buffered(&mut bytes).unwrap();
    let read = pictures::from_bytes(bytes.get_ref(), "a.exr".as_ref(), Transfer::Srgb);
    read.unwrap().picture.pixels.clone()
}

#[test]
fn an_exr_may_have_luminance_layers_a_window_or_other_primaries() {
    use exr::meta::attribute::{Chromaticities, IntegerBounds};
    assert_eq!(exr_pixels(&["Y"], |_| {})[0], [1.0; 3]);
    let layers =
        ["V.Albedo.R", "V.Albedo.G", "V.Albedo.B", "V.Combined.R", "V.Combined.G", "V.Combined.B"];
    assert_eq!(exr_pixels(&layers, |_| {})[0], [4.0, 5.0, 6.0]);
    let wider =
        exr_pixels(&["R", "G", "B"], |it| it.display_window = IntegerBounds::new((-1, 0), (3, 1)));
    assert_eq!(wider, [[0.0; 3], [1.0, 2.0, 3.0], [1.0, 2.0, 3.0]]);
    let [red, green, blue, white] =
        [(0.713, 0.293), (0.165, 0.83), (0.128, 0.044), (0.32168, 0.33767)].map(Into::into);
    let aces = exr_pixels(&["R", "G", "B"], |it| {
        it.chromaticities = Some(Chromaticities { red, green, blue, white });
    });
    // By the published matrix from ACEScg to linear sRGB.
    let expected = [0.2117, 2.1197, 3.1770];
    assert!((0..3).all(|c| (aces[0][c] - expected[c]).abs() < 2e-3), "{aces:?}");
}

#[test]
fn a_radiance_file_is_divided_by_its_exposure() {
    let file = b"#?RGBE\nEXPOSURE=2\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x40\x20\x81";
    let image = pictures::from_bytes(file, "sky.pic".as_ref(), Transfer::Srgb).unwrap();
    assert_eq!(image.picture.pixels, [[0.5, 0.25, 0.125]]);
}

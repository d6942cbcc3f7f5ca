use super::*;
use crate::optics::{MaterialKind, Texture};
use crate::scene::RawGeometry;
use crate::scene::import::Import;

const CORNERS: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n";
const THREE_FACES: &str = "f 1 3 2\nf 1 2 4\nf 1 4 3\n";
const LAST_FACE: &str = "f 2 3 4\n";

fn finish_of(record: &str) -> MaterialKind {
    let obj = format!("mtllib m.mtl\nusemtl a\n{CORNERS}{THREE_FACES}{LAST_FACE}");
    let folder = folder_with(&[("m.obj", &obj), ("m.mtl", &format!("newmtl a\n{record}\n"))]);
    load_in(folder.path(), MESH).materials.remove(0).kind
}

#[test]
fn an_index_and_a_filter_do_not_make_a_record_transparent() {
    assert!(matches!(
        finish_of("Ns 250\nKd 0.8 0.8 0.8\nKs 0.5 0.5 0.5\nNi 1.45\nd 1\nillum 2"),
        MaterialKind::Glossy { .. }
    ));
    assert!(matches!(
        finish_of("illum 4\nKd 0.5 0.5 0.5\nTf 1 1 1\nNi 1"),
        MaterialKind::Diffuse { .. }
    ));
    let clear = finish_of("Ni 1.31\nd 0\nillum 7");
    assert!(matches!(clear, MaterialKind::Dielectric(ice) if ice.ior == 1.31));
    assert_eq!(
        finish_of("Kd 1 1 1\nKe 4 5 6"),
        MaterialKind::Emissive { radiance: [4.0, 5.0, 6.0] }
    );
}

#[test]
fn the_options_of_a_map_scale_and_then_move_its_own_texture_coordinates() {
    let uvs_with = |faces: &str, keys: &str| {
        let obj = format!("mtllib m.mtl\n{CORNERS}vt 0 0\nvt 1 0\nvt 0 1\n{faces}");
        let mtl = "newmtl a\nmap_Kd -o 0.5 0.25 0 -s 2 3 1 t.png\nnewmtl b\nmap_Kd -s 4 t.png\n";
        let folder = folder_with(&[("m.obj", &obj), ("m.mtl", mtl)]);
        image::RgbImage::new(1, 1).save(folder.path().join("t.png")).unwrap();
        let text = format!("[environment]\nradiance = 1\n{MATT}{MESH}{keys}");
        let scene = load_in(folder.path(), &text);
        assert!(scene.warnings.is_empty(), "{:?}", scene.warnings);
        let uvs = |part| mesh(part).uvs.as_ref().unwrap().of(0).map(|uv| [uv.x, uv.y]);
        scene.objects.iter().map(uvs).collect::<Vec<_>>()
    };
    let (one, other) = ("usemtl a\nf 1/1 2/2 3/3\n", "usemtl b\nf 1/1 2/2 4/3\n");
    let moved = [[0.5, 0.25], [2.5, 0.25], [0.5, 3.25]];
    assert_eq!(uvs_with(one, ""), [moved]);
    assert_eq!(uvs_with(&[one, other].concat(), ""), [moved, [[0.0, 0.0], [4.0, 0.0], [0.0, 1.0]]]);
    assert_eq!(uvs_with(one, "material = 'matt'"), [[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]]);
}

#[test]
fn mapped_names_come_first_and_material_covers_the_rest() {
    let obj = format!("{CORNERS}usemtl solid\n{THREE_FACES}{LAST_FACE}usemtl label\n{LAST_FACE}");
    let folder = folder_with(&[("m.obj", &obj)]);
    let scene = load_in(
        folder.path(),
        &format!("{MATT}{MESH}material = 'matt'\nmaterials = {{ solid = 'ice' }}"),
    );
    let parts: Vec<_> =
        scene.objects.iter().map(|part| (&*part.name, mesh(part).triangles.len())).collect();
    assert_eq!(parts, [("m.obj/ice", 4), ("m.obj/matt", 1)]);
}

#[test]
fn an_open_dielectric_is_capped_for_rendering_but_not_for_tracing() {
    let text = format!("{MESH}material = 'ice'\n").repeat(2);
    let folder = folder_with(&[("m.obj", &format!("{CORNERS}{THREE_FACES}")), ("s.toml", &text)]);
    let scene = Scene::load(&path(&folder, "s.toml"), &()).unwrap();
    assert!(mesh(&scene.objects[0]).triangles.len() > 3);
    assert!(scene.warnings.iter().any(|warning| warning.contains("`m.obj#1` is open")));
    assert_eq!(scene.inputs.len(), 2, "the scene, and its mesh once");
    let raw = RawGeometry::load(&path(&folder, "s.toml"), &()).unwrap();
    assert!(matches!(&raw.shapes[1], Shape::Mesh { mesh, .. } if mesh.triangles.len() == 3));
}

#[test]
fn a_bare_mesh_stands_as_ice_on_the_floor_at_any_size_and_offset() {
    for (size, offset) in [(1e-5, 0.0), (1.0, 5e7), (1e6, -3e6)] {
        let corners = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
        let vertex = |corner: [f64; 3]| {
            format!("v {}\n", corner.map(|x| (x * size + offset).to_string()).join(" "))
        };
        let folder =
            folder_with(&[("m.OBJ", &(corners.map(vertex).concat() + THREE_FACES + LAST_FACE))]);
        let scene = Scene::load(&path(&folder, "m.OBJ"), &()).unwrap();
        let [floor, lamp, model] = &scene.objects[..] else { panic!() };
        assert_eq!((&*scene.name, &*scene.materials[model.material].name), ("m", "ice"));
        assert!((0.0..0.01).contains(&((offset - floor.shape.bounds().max.y) / size)));
        assert!((1.0..5.0).contains(&((lamp.shape.bounds().min.y - offset) / size)));
    }
}

#[test]
fn a_bare_sphere_list_becomes_bubbles_inside_a_block() {
    let folder = folder_with(&[("b.csv", "100,0,0,1\n104,0,0,2\n")]);
    let scene = Scene::load(&path(&folder, "b.csv"), &()).unwrap();
    let [.., block, list] = &scene.objects[..] else { panic!() };
    assert_near(list.shape.bounds().min, [99.0, -2.0, -2.0]);
    assert!((list.shape.bounds().min - block.shape.bounds().min).component_min() > 0.0);
}

#[test]
fn an_imported_scene_loads_from_another_folder_whatever_its_names() {
    let name = "it's \"odd\" = [x]";
    let obj = format!(
        "mtllib m.mtl\n{CORNERS}g body\n{THREE_FACES}{LAST_FACE}\
         g pane\nusemtl {name}\nv 5 5 5\nf 1 2 5\n"
    );
    let folder = folder_with(&[("a 'b'.obj", &obj), ("m.mtl", &format!("newmtl {name}\nd 0.2\n"))]);
    let import = Import::read(&folder.path().join("a 'b'.obj"), &()).unwrap();
    let groups: Vec<_> =
        import.report.groups.iter().map(|group| (&*group.name, group.surface.closed)).collect();
    assert_eq!(groups, [("body", true), ("pane", false)]);
    assert_eq!((import.report.whole.triangles, import.report.bounds), (5, [[0.0; 3], [5.0; 3]]));

    let elsewhere = folder.path().join("deep/down");
    fs::create_dir_all(&elsewhere).unwrap();
    let text = import.scene(&elsewhere.join("s.toml")).unwrap();
    assert!(text.contains("../../a "), "{text}");
    assert_eq!(load_in(&elsewhere, &text).objects.len(), 4);
}

#[test]
fn the_imported_scene_is_the_studio_of_the_bare_mesh() {
    let corners = CORNERS.replace('1', "1.2345678");
    let folder = folder_with(&[("m.obj", &format!("{corners}{THREE_FACES}{LAST_FACE}"))]);
    let import = Import::read(&folder.path().join("m.obj"), &()).unwrap();
    let written = load_in(folder.path(), &import.scene(&folder.path().join("s.toml")).unwrap());
    assert_same(&written, &Scene::load(&path(&folder, "m.obj"), &()).unwrap());
}

#[test]
fn png_is_decoded_from_srgb_and_exr_is_linear() {
    let folder = TempDir::new().unwrap();
    image::RgbImage::from_pixel(2, 1, image::Rgb([0, 188, 255]))
        .save(folder.path().join("t.png"))
        .unwrap();
    exr::prelude::write_rgb_file(folder.path().join("e.exr"), 1, 2, |_, y| {
        (y as f32, 7.5_f32, -1.0_f32)
    })
    .unwrap();
    let text = format!(
        "[environment]\nimage = 'e.exr'\n{MATT}image = 't.png'\n{}",
        BALL.replace("ice", "matt")
    );
    let scene = load_in(folder.path(), &text);
    assert_eq!(scene.environment.radiance, [1.0; 3]);
    assert_eq!(scene.environment.picture.unwrap().pixels, [[0.0, 7.5, 0.0], [1.0, 7.5, 0.0]]);
    let MaterialKind::Diffuse { colour: Texture::Image { picture, .. } } = &scene.materials[0].kind
    else {
        panic!()
    };
    assert_eq!(picture.pixels[1].map(|value| (value * 1000.0).round()), [0.0, 503.0, 1000.0]);
}

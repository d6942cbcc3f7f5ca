use super::*;
use crate::optics::{MaterialKind, Texture};
use crate::scene::import::Import;

const QUAD: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";
const PANE: &str = "[[objects]]\nname = 'pane'\nmaterial = 'glass'\n";

fn kind<'a>(scene: &'a Scene, object: &Object) -> &'a MaterialKind {
    &scene.materials[object.material].kind
}

#[test]
fn a_sheet_of_solid_glass_is_thin_and_the_warning_names_both_keys() {
    for shape in ["'plane'", "'rectangle'\nsize = 1"] {
        let scene = load(&format!("{PANE}shape = {shape}"));
        assert!(matches!(kind(&scene, &scene.objects[0]), MaterialKind::Thin { ior: 1.5, .. }));
        assert!(["`pane`", "`thin", "`depth`"].iter().all(|it| scene.warnings[0].contains(it)));
    }
}

#[test]
fn a_thin_material_has_a_colour_and_no_warning() {
    let glass = "environment.radiance = 1\n[materials.glass]\ntype = 'dielectric'\nthin = true\n";
    let scene = load(&format!("{glass}color = 0.25\n{PANE}shape = 'rectangle'\nsize = 1"));
    assert_eq!(scene.materials[0].kind.colour(), Some(&Texture::Plain([0.25; 3])));
    assert_eq!(scene.warnings, [""; 0]);
}

#[test]
fn depth_is_in_the_units_of_the_scene_and_makes_room_for_bubbles() {
    let keys = "shape = 'rectangle'\nsize = 1\nscale = [2, 10, 4]\ndepth = 3\nbubbles.count = 9";
    let scene = load(&format!("{PANE}{keys}"));
    let bounds = scene.objects[0].shape.bounds();
    assert_near(bounds.min, [-1.0, -3.0, -2.0]);
    assert_near(bounds.max, [1.0, 0.0, 2.0]);
    assert_eq!(spheres(&scene.objects[1]).spheres.len(), 9);
}

#[test]
fn a_mesh_may_be_part_solid_and_part_sheet() {
    let solid = "v 5 0 0\nv 6 0 0\nv 5 1 0\nv 5 0 1\nf 5 7 6\nf 5 6 8\nf 5 8 7\nf 6 7 8\n";
    let folder = folder_with(&[("m.obj", &format!("{QUAD}f 1 2 3 4\n{solid}"))]);
    let scene = load_in(folder.path(), &format!("{PANE}shape = 'mesh'\nfile = 'm.obj'"));
    let parts = scene.objects.iter().map(|it| (&*it.name, mesh(it).triangles.len()));
    assert_eq!(parts.collect::<Vec<_>>(), [("pane", 4), ("pane/sheets", 2)]);
}

#[test]
fn a_window_of_one_quad_is_imported_as_thin_glass() {
    for library in ["", "mtllib m.mtl\nusemtl window\n"] {
        let obj = format!("{library}{QUAD}f 1 2 3 4\n");
        let folder = folder_with(&[("m.obj", &obj), ("m.mtl", "newmtl window\nd 0.1\n")]);
        let import = Import::read(&folder.path().join("m.obj"), &()).unwrap();
        let scene = load_in(folder.path(), &import.scene(&folder.path().join("s.toml")).unwrap());
        assert!(matches!(kind(&scene, &scene.objects[2]), MaterialKind::Thin { .. }));
        assert_eq!(scene.warnings, [""; 0]);
    }
}

#[test]
fn a_lamp_faces_the_normals_of_its_file() {
    let folder = folder_with(&[("m.obj", &format!("{QUAD}vn 0 0 -1\nf 1//1 2//1 3//1 4//1\n"))]);
    let lamp = "[materials.lamp]\ntype = 'emissive'\nradiance = 1\n";
    let scene = load_in(folder.path(), &format!("{lamp}{MESH}material = 'lamp'"));
    for triangle in 0..2 {
        let corners = mesh(&scene.objects[0]).corners(triangle);
        assert_near(crate::geometry::area_normal(corners), [0.0, 0.0, -1.0]);
    }
}

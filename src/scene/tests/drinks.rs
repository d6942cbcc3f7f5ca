use super::*;
use crate::optics::Dielectric;
use crate::scene::{LoadOptions, RawGeometry, SceneLoader};

/// The drink comes before the glass and the spoon that displace it, all in an opaque room.
const DRINK: &str = "
    environment.radiance = 1
    materials.steel.type = 'metal'
    objects = [
      { name = 'drink', shape = 'box', size = 2, material = 'water', bubbles = [
          { count = 300, profile = 'rising' }, { count = 300, profile = 'clinging' }] },
      { name = 'floor', shape = 'plane', position = [0, -9, 0], material = 'steel' },
      { name = 'wall', shape = 'box', size = [1, 4, 4], position = [1, 0, 0], material = 'glass' },
      { name = 'spoon', shape = 'box', size = [4, 4, 1], position = [0, 0, 1], material = 'steel' },
      { name = 'room', shape = 'box', size = 30, material = 'steel' },
    ]";

fn optics(scene: &Scene, object: usize) -> &Dielectric {
    scene.materials[scene.objects[object].material].dielectric().unwrap()
}

#[test]
fn bubbles_keep_out_of_solids_that_come_later_in_the_file() {
    let scene = load(DRINK);
    let hosts: Vec<_> = scene.objects.iter().map(|object| object.host).collect();
    assert_eq!(hosts, [None, Some(0), Some(0), None, None, None, None]);
    assert_eq!([0, 1].map(|group| scene.groups[group].objects.clone()), [0..3, 3..4]);
    for bubbles in &scene.objects[1..3] {
        let reach = spheres(bubbles).bounds().max;
        assert!((0.4..0.5).contains(&reach.x) && (0.4..0.5).contains(&reach.z), "{reach:?}");
    }
    let folder = folder_with(&[("s.toml", DRINK)]);
    let raw = RawGeometry::load(&path(&folder, "s.toml"), &()).unwrap();
    assert!(matches!(&raw.shapes[2], Shape::Spheres(list) if list == spheres(&scene.objects[2])));
}

#[test]
fn the_time_is_the_frame_over_the_rate() {
    let (folder, mut loader) = (folder_with(&[("s.toml", DRINK)]), SceneLoader::default());
    let mut at = |frame, fps| {
        let options = LoadOptions { frame: Some(frame), fps, ..LoadOptions::default() };
        spheres(&loader.load(&path(&folder, "s.toml"), &options, &()).unwrap().objects[1]).clone()
    };
    assert!(at(12, None) == at(30, Some(60.0)) && at(12, None) != at(13, None));
    assert!(loader.uses_frame());
}

#[test]
fn droplets_suit_any_object_and_always_give_way_to_it() {
    for (keys, priority) in [
        ("shape = 'box', size = 2, material = 'weak'", 10),
        (
            "shape = 'sphere', radius = 1, material = 'free', \
             copies = [{}, { position = [3, 0, 0] }]",
            4,
        ),
        ("shape = 'cylinder', radius = 1, height = 3, material = 'can'", 4),
        ("shape = 'plane', material = 'can'", 4),
    ] {
        let scene = load(&format!(
            "environment.radiance = 1
             materials = {{ weak = {{ type = 'dielectric', priority = 9 }}, \
                 free.type = 'dielectric', can.type = 'metal' }}
             objects = [{{ {keys}, droplets.count = 200 }}]"
        ));
        let last = scene.objects.len() - 1;
        assert_eq!(spheres(&scene.objects[last]).spheres.len(), 200);
        assert_eq!((optics(&scene, last).ior, optics(&scene, last).priority), (1.333, priority));
    }
}

#[test]
fn built_in_materials_follow_the_unit_and_yield_to_the_scenes_own() {
    let ball = |material: &str| BALL.replace("ice", material);
    let own = "[materials.milk]\ntype = 'dielectric'\nior = 2\n\
               [materials.thick]\ntype = 'dielectric'\nbase = 'milk'\nabsorption = 7\n";
    let balls = ["red_wine", "milk", "thick"].map(ball).concat();
    let scene = load(&format!("unit = 'mm'\n{own}{balls}"));
    // The papers give these per millimetre.
    assert!((optics(&scene, 0).absorption[1] - 0.25191).abs() < 1e-3);
    assert_eq!(*optics(&scene, 1), Dielectric::clear(2.0, 0));
    let thick = optics(&scene, 2);
    assert!((thick.scattering[0] - 2.55).abs() < 1e-5 && thick.absorption == [7.0; 3]);
}

#[test]
fn the_manual_lists_each_built_in_material_with_its_figures() {
    let manual = include_str!("../../../docs/materials.md");
    for name in crate::scene::build::library::names() {
        let row = manual.lines().find(|row| row.starts_with(&format!("| `{name}`"))).expect(name);
        let cells = row.split('|').skip(2).take(5).flat_map(|cell| cell.split(','));
        let listed: Vec<f32> = cells.filter_map(|number| number.trim().parse().ok()).collect();
        let it = Dielectric::built_in(name, 1.0).unwrap();
        let mut figures =
            [&[it.ior, it.priority as f32][..], &it.absorption, &it.scattering].concat();
        figures.extend(it.abbe);
        figures.retain(|&figure| figure != 0.0);
        assert_eq!(listed, figures, "{name}");
    }
}

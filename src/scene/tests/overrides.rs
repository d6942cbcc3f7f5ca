//! `--set`.

use crate::error::Result;
use crate::scene::{LoadOptions, Projection, Scene, Shape};

const SCENE: &str = r#"
camera = { position = [0, 0, 9], look_at = [0, 0, 0], fov = 30 }
environment.radiance = 1

[[objects]]
name = "big ball"
shape = "sphere"
radius = 1
material = "ice"

[[objects]]
name = "cube"
shape = "box"
size = 1
material = "ice"
"#;

fn with(overrides: &[&str]) -> Result<Scene> {
    let file = tempfile::Builder::new().suffix(".toml").tempfile().unwrap();
    std::fs::write(&file, SCENE).unwrap();
    let overrides = overrides.iter().map(|&text| text.into()).collect();
    Scene::load_with(
        file.path().to_str().unwrap(),
        &LoadOptions { overrides, ..Default::default() },
        &(),
    )
}

#[test]
fn an_item_is_picked_by_name_or_index_and_the_last_override_wins() {
    for key in ["objects.\"big ball\".radius", "objects.0.radius", "objects[0].radius "] {
        let scene = with(&["objects.0.radius=2", &format!("{key}= 3")]).unwrap();
        let Shape::Spheres(list) = &scene.objects[0].shape else { panic!("{key}") };
        assert_eq!(list.bounds().size().x, 6.0, "{key}");
    }
}

#[test]
fn tables_are_made_bare_words_are_text_and_an_empty_value_removes() {
    let scene = with(&[
        "materials.gold.type=metal",
        "objects.cube.material=gold",
        "objects.0=",
        "camera.fov=",
        "camera.orthographic=4",
    ])
    .unwrap();
    let [cube] = &scene.objects[..] else { panic!() };
    assert_eq!(scene.materials[cube.material].name, "gold");
    assert_eq!(scene.settings.camera.projection, Projection::Orthographic { height: 4.0 });
}

#[test]
fn a_wrong_override_is_quoted_with_the_advice_that_the_file_would_get() {
    for (text, advice) in [
        ("camera.postion=[0,0,1]", "did you mean `position`?"),
        ("objects.cub.size=2", "did you mean `cube`?"),
        ("objects.cube.material=glas", "did you mean `glass`?"),
        ("objects.cube.size=-1", "not allowed"),
        ("objects.7.size=2", "no item `7`"),
        ("camera.fov.x=2", "not a table"),
        ("camera.fob=", "did you mean `fov`?"),
        ("camera.position=[1,2", "KEY=VALUE"),
        ("camera.fov", "KEY=VALUE"),
        ("=é", "KEY=VALUE"),
    ] {
        let said = with(&["render.spp=4", text, "render.seed=1"]).unwrap_err().to_string();
        assert!(
            said.starts_with("--set") && said.contains(text) && said.contains(advice),
            "{said}"
        );
    }
}

use super::*;
use crate::scene::{built_in, schema};

#[test]
fn built_in_scenes_load_without_a_warning() {
    for scene in built_in::ALL {
        let fewer_bubbles = scene.text.replace("count = 100000", "count = 100");
        assert_eq!(load(&fewer_bubbles).warnings, [""; 0], "{}", scene.name);
        assert!(scene.summary().ends_with('.'), "{}", scene.name);
    }
}

#[test]
fn every_file_in_scenes_is_built_in() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenes")).unwrap();
    assert_eq!(files.flatten().filter(|entry| entry.path().is_file()).count(), built_in::ALL.len());
}

#[test]
fn the_scenes_in_the_manual_load() {
    let blocks = include_str!("../../../docs/scenes.md").split("```toml").skip(1);
    let scenes: Vec<Scene> = blocks.map(|block| load(block.split("```").next().unwrap())).collect();
    assert!(!scenes.is_empty() && scenes.iter().all(|scene| scene.warnings.is_empty()));
}

#[test]
fn the_schema_describes_every_key_and_the_manual_names_it() {
    let (schema, manual) = (schema(), include_str!("../../../docs/scenes.md"));
    assert_eq!(schema["definitions"]["ObjectEntry"]["required"], serde_json::json!(["shape"]));
    let tables = schema["definitions"].as_object().unwrap().values().chain([&schema]);
    for (key, value) in tables.filter_map(|table| table["properties"].as_object()).flatten() {
        assert!(value["description"].is_string() && manual.contains(key), "{key}");
    }
}

use super::*;
use crate::error::Result;
use crate::geometry::shapes::{cuboid, cylinder, lathe};
use crate::optics::MaterialKind;
use crate::scene::import::Import;
use crate::scene::{Light, Model, Projection};
use crate::tools::text::mutants;
use base64::Engine;
use serde_json::{Value, json};

fn buffer(bytes: &[u8]) -> Value {
    let data = base64::engine::general_purpose::STANDARD.encode(bytes);
    let uri = format!("data:application/gltf-buffer;base64,{data}");
    json!({ "byteLength": bytes.len(), "uri": uri })
}

/// A file with one node, one material and one buffer for each mesh. The materials are clear.
fn file_of(meshes: &[(&str, Mesh)]) -> Value {
    let mut file = json!({ "asset": { "version": "2.0" } });
    for (index, (name, mesh)) in meshes.iter().enumerate() {
        let corners = (0..mesh.triangles.len()).flat_map(|triangle| mesh.corners(triangle));
        let points: Vec<[f32; 3]> = corners.map(crate::math::single).collect();
        let items = json!({
            "buffers": buffer(bytemuck::cast_slice(&points)),
            "bufferViews": { "buffer": index, "byteLength": 12 * points.len() },
            "accessors": {
                "bufferView": index, "componentType": 5126, "count": points.len(), "type": "VEC3",
            },
            "meshes":
                { "primitives": [{ "attributes": { "POSITION": index }, "material": index }] },
            "nodes": { "mesh": index, "name": name },
            "materials": {
                "name": name.to_uppercase(),
                "pbrMetallicRoughness": { "metallicFactor": 0, "roughnessFactor": 0 },
                "extensions": { "KHR_materials_transmission": { "transmissionFactor": 1 } },
            },
        });
        items
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(key, item)| push(&mut file, key, item.clone()));
    }
    file
}

fn push(file: &mut Value, key: &str, item: Value) {
    let list = file.as_object_mut().unwrap().entry(key).or_insert(json!([]));
    list.as_array_mut().unwrap().push(item);
}

fn cube() -> Value {
    file_of(&[("cube", cuboid(DVec3::broadcast(2.0), 0.0, None))])
}

fn read(file: &Value) -> Result<Model> {
    Model::read(&folder_with(&[("m.gltf", &file.to_string())]).path().join("m.gltf"), &())
}

/// The liquid cuts into the glass, and the ice sticks out of the liquid.
fn drink() -> Value {
    let mut file = file_of(&[
        ("whisky", cylinder(0.85, 0.5, 0.0)),
        ("ice", cuboid(DVec3::new(1.1, 1.2, 1.1), 0.0, None)),
        ("glass", lathe(&[[1.0, -1.0], [1.0, 1.0], [0.8, 1.0], [0.8, -0.2]], 0.0)),
    ]);
    file["nodes"][1]["translation"] = json!([0, 0.5, 0]);
    file
}

fn priorities(model: &Model) -> Vec<u32> {
    let kinds = model.materials.iter().map(|it| &it.definition.as_ref().unwrap().kind);
    kinds
        .map(|kind| if let MaterialKind::Dielectric(it) = kind { it.priority } else { 0 })
        .collect()
}

#[test]
fn nodes_are_placed_by_their_parents() {
    let mut file = cube();
    file["nodes"][0]["scale"] = json!([1, 2, -3]);
    let half = std::f64::consts::FRAC_1_SQRT_2;
    let parent =
        json!({ "children": [0], "rotation": [0, 0, half, half], "translation": [10, 0, 0] });
    push(&mut file, "nodes", parent);
    let model = read(&file).unwrap();
    assert_near(model.mesh.bounds().max, [12.0, 1.0, 3.0]);
    assert_eq!(crate::geometry::repair(model.into_mesh()).repairs.turned_faces, 0);
}

#[test]
fn strips_and_fans_of_quantised_and_sparse_points_are_read() {
    let points: [i16; 16] = [0, 0, 0, 9, 32767, 0, 0, 9, 0, 32767, 0, 9, 0, 0, 0, 9];
    let bytes = [bytemuck::cast_slice(&points), &[3, 0], &[255, 127, 255, 127, 0, 0]].concat();
    for (mode, second) in [(5, [1, 3, 2]), (6, [0, 2, 3])] {
        let mesh = read(&json!({
            "asset": { "version": "2.0" },
            "buffers": [buffer(&bytes)],
            "bufferViews": [
                { "buffer": 0, "byteLength": 32, "byteStride": 8 },
                { "buffer": 0, "byteOffset": 32, "byteLength": 8 },
            ],
            "accessors": [{
                "bufferView": 0, "componentType": 5122, "normalized": true,
                "count": 4, "type": "VEC3",
                "sparse": {
                    "count": 1,
                    "indices": { "bufferView": 1, "componentType": 5121 },
                    "values": { "bufferView": 1, "byteOffset": 2 },
                },
            }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": mode }] }],
            "nodes": [{ "mesh": 0 }],
        }));
        let mesh = mesh.unwrap().into_mesh();
        assert_eq!((mesh.triangles.clone(), mesh.area()), (vec![[0, 1, 2], second], 1.0));
    }
}

#[test]
fn a_meshopt_view_of_either_version_is_decompressed() {
    let points = [[0.0_f32; 3], [2.0, 0.0, 0.0], [0.0, 3.0, 0.0]];
    for (version, extension) in [(0, "EXT_meshopt_compression"), (1, "KHR_meshopt_compression")] {
        let (mut encoded, bytes) = (vec![0; 4096], bytemuck::cast_slice(&points));
        let length = optimesh::vertexcodec::encode_vertex_buffer_level(
            &mut encoded,
            bytes,
            3,
            12,
            2,
            version,
        );
        let mut file = cube();
        file["buffers"][0] = buffer(&encoded[..length]);
        file["accessors"][0]["count"] = json!(3);
        file["bufferViews"][0]["extensions"] = json!({ extension: {
            "buffer": 0, "byteLength": length, "byteStride": 12, "count": 3, "mode": "ATTRIBUTES",
        } });
        assert_eq!(read(&file).unwrap().mesh.area(), 3.0);
    }
}

#[test]
fn dispersion_is_twenty_over_the_abbe_number_and_an_opaque_surface_glows() {
    let definition = |file: &Value| read(file).unwrap().materials.remove(0).definition.unwrap();
    let mut file = cube();
    file["materials"][0]["extensions"]["KHR_materials_dispersion"] = json!({ "dispersion": 0.625 });
    assert!(
        matches!(definition(&file).kind, MaterialKind::Dielectric(it) if it.abbe == Some(32.0))
    );

    file["materials"][0]["emissiveFactor"] = json!([0.5, 0.25, 0]);
    file["materials"][0]["extensions"] =
        json!({ "KHR_materials_emissive_strength": { "emissiveStrength": 2 } });
    let glowing = definition(&file);
    assert_eq!((glowing.kind.type_name(), glowing.glow), ("glossy", [1.0, 0.5, 0.0]));
}

#[test]
fn a_container_wins_over_ice_and_ice_over_the_liquid_unless_the_file_says_otherwise() {
    let mut file = drink();
    let model = read(&file).unwrap();
    assert_eq!(priorities(&model), [4, 3, 2]);
    assert!(model.priority_note.unwrap().contains("`GLASS` 2 (container), `ICE` 3"));
    file["nodes"][0]["extras"] = json!({ "priority": 1 });
    file["materials"][1]["extras"] = json!({ "priority": 7 });
    assert_eq!(priorities(&read(&file).unwrap()), [1, 7, 2]);
}

#[test]
fn a_scene_replaces_one_material_and_fills_one_object() {
    let folder = folder_with(&[("m.gltf", &drink().to_string())]);
    let keys = "materials.WHISKY = 'water'\nbubbles = { count = 7, object = 'ice' }";
    let scene = load_in(folder.path(), &format!("{}{keys}", MESH.replace("obj'", "gltf'")));
    let names: Vec<_> = scene.objects.iter().map(|object| &object.name[7..]).collect();
    assert_eq!(names, ["water", "ice", "ice/bubbles", "m.gltf:GLASS"]);
}

#[test]
fn a_file_alone_and_its_imported_scene_have_its_camera_and_lights() {
    let mut file = cube();
    let view = json!({ "yfov": 0.5, "aspectRatio": 2, "znear": 0.1 });
    push(&mut file, "cameras", json!({ "type": "perspective", "perspective": view }));
    let light = json!({ "KHR_lights_punctual": { "light": 0 } });
    push(&mut file, "nodes", json!({ "camera": 0, "translation": [0, 0, 9], "extensions": light }));
    file["extensions"] =
        json!({ "KHR_lights_punctual": { "lights": [{ "type": "directional", "intensity": 3 }] } });
    let folder = folder_with(&[("m.gltf", &file.to_string())]);
    let import = Import::read(&folder.path().join("m.gltf"), &()).unwrap();
    let written = load_in(folder.path(), &import.scene(&folder.path().join("s.toml")).unwrap());
    for scene in [written, Scene::load(&path(&folder, "m.gltf"), &()).unwrap()] {
        let (camera, fov) = (scene.settings.camera, 0.5_f64.to_degrees());
        assert_eq!((scene.settings.size, scene.objects.len()), ([800, 400], 1));
        assert_eq!((camera.position.z, camera.projection), (9.0, Projection::Perspective { fov }));
        let Light::Sun { direction, irradiance, .. } = scene.lights[0] else { panic!() };
        assert_eq!((direction, irradiance), (-DVec3::unit_z(), [3.0; 3]));
    }
}

#[test]
fn what_is_not_supported_is_named_in_one_warning() {
    let mut file = cube();
    file["extensionsUsed"] = json!(["KHR_materials_sheen", "KHR_materials_ior"]);
    file["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = json!(0);
    let warnings = read(&file).unwrap().warnings;
    assert!(
        matches!(&warnings[..], [one] if one.ends_with(": KHR_materials_sheen, vertex colours"))
    );
}

#[test]
fn bad_files_name_the_cause() {
    for (pointer, value, cause) in [
        ("/buffers/0/uri", json!("https://example.invalid/a.bin"), "fetches nothing"),
        ("/buffers/0/uri", json!("gone.bin"), "\"gone.bin\" is missing"),
        ("/accessors/0/count", json!(1u64 << 40), "200 million"),
        ("/accessors/0/count", json!(39), "past the end"),
        ("/nodes/0/mesh", json!(1), "names mesh 1, but has 1"),
        ("/nodes", json!([{ "children": [1] }, { "children": [1] }]), "is its own"),
    ] {
        let mut file = cube();
        *file.pointer_mut(pointer).unwrap() = value;
        let message = read(&file).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn damaged_files_give_a_sound_mesh_or_an_error() {
    let json = cube().to_string().into_bytes();
    let words = [0x4654_6c67, 2, json.len() as u32 + 20, json.len() as u32, 0x4e4f_534a];
    let glb = [words.map(u32::to_le_bytes).concat(), json.clone()].concat();
    let file = TempDir::new().unwrap();
    let read = |bytes| {
        fs::write(file.path().join("m.glb"), bytes).unwrap();
        Model::read(&file.path().join("m.glb"), &())
    };
    assert_eq!(read(glb.clone()).unwrap().mesh.area(), 24.0);
    let models: Vec<_> =
        mutants::of(&json, 600).chain(mutants::of(&glb, 300)).flat_map(read).collect();
    assert!(!models.is_empty() && models.iter().all(|model| model.mesh.area().is_finite()));
}

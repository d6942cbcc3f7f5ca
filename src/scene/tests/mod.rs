mod assembly;
mod builder;
mod drinks;
mod errors;
mod files;
mod formats;
mod gltf;
mod overrides;
mod sheets;
mod shipped;

use super::{Object, Scene, Shape};
use crate::geometry::{Mesh, SphereList};
use std::fs;
use std::path::Path;
use tempfile::TempDir;
use ultraviolet::DVec3;

const BALL: &str = "[[objects]]\nshape = 'sphere'\nradius = 1\nmaterial = 'ice'\n";
const CUBE: &str = "[[objects]]\nshape = 'box'\nsize = 2\nmaterial = 'ice'\n";
const MATT: &str = "[materials.matt]\ntype = 'diffuse'\n";
const MESH: &str = "[[objects]]\nshape = 'mesh'\nfile = 'm.obj'\n";

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn path(folder: &TempDir, name: &str) -> String {
    folder.path().join(name).to_str().unwrap().into()
}

fn load(text: &str) -> Scene {
    load_in(Path::new(""), text)
}

fn load_in(folder: &Path, text: &str) -> Scene {
    Scene::from_toml(text, folder, &()).unwrap_or_else(|why| panic!("{why}"))
}

fn mesh(object: &Object) -> &Mesh {
    let Shape::Mesh { mesh, .. } = &object.shape else { panic!("{} is no mesh", object.name) };
    mesh
}

fn spheres(object: &Object) -> &SphereList {
    let Shape::Spheres(list) = &object.shape else { panic!("{} is no list", object.name) };
    list
}

#[track_caller]
fn assert_near(got: DVec3, expected: [f64; 3]) {
    assert!((got - DVec3::from(expected)).mag() < 1e-6, "{got:?} is not {expected:?}");
}

#[track_caller]
fn assert_same(one: &Scene, other: &Scene) {
    assert_eq!((one.settings, &one.environment), (other.settings, &other.environment));
    assert_eq!((&one.lights, &one.materials), (&other.lights, &other.materials));
    assert!(format!("{:?}", one.objects) == format!("{:?}", other.objects));
}

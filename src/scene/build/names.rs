//! Names for objects. Names break ties between media, so they must not depend on the order in
//! which the objects are given.

use super::error::{At, BuildError, Built};
use crate::scene::{Geometry, Object, ObjectSpec};
use std::collections::{BTreeMap, HashSet};
use std::path::Path;

/// Each object's own name, or else one such as `ice-box`, numbered if several would share it.
pub fn assign(objects: &[ObjectSpec]) -> Built<Vec<String>> {
    let mut names = vec![String::new(); objects.len()];
    let mut taken = HashSet::new();
    let mut unnamed: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (index, object) in objects.iter().enumerate() {
        match &object.name {
            Some(name) if taken.insert(name) => names[index].clone_from(name),
            Some(name) => {
                let problem = format!("two objects are named `{name}`");
                let help = "rename one, or repeat an object with `copies`";
                return Err(BuildError::new(problem, help).at("name").at_item("objects", index));
            }
            None => unnamed.entry(description(object)).or_default().push(index),
        }
    }
    for (name, mut alike) in unnamed {
        alike.sort_by_cached_key(|&index| sort_key(&objects[index]));
        let numbered = alike.len() > 1 || taken.contains(&name);
        for (number, index) in (1..).zip(alike) {
            names[index] = if numbered { format!("{name}#{number}") } else { name.clone() };
        }
    }
    Ok(names)
}

fn description(object: &ObjectSpec) -> String {
    let shape = object.geometry.shape_name();
    match (object.file.as_ref().and_then(|file| Path::new(file).file_name()), &object.material) {
        (Some(file), _) => file.to_string_lossy().into(),
        (None, Some(material)) => format!("{material}-{shape}"),
        (None, None) => shape.into(),
    }
}

/// A text that depends on the object alone. A few vertices or spheres stand for them all.
fn sort_key(object: &ObjectSpec) -> String {
    fn start<T>(list: &[T]) -> &[T] {
        &list[..list.len().min(8)]
    }
    object.sort_key.clone().unwrap_or_else(|| {
        let geometry = match &object.geometry {
            Geometry::Mesh(mesh) => format!("{:?}", start(&mesh.positions)),
            Geometry::Model(model) => format!("{:?}", start(&model.mesh.positions)),
            Geometry::Spheres(list) => format!("{:?}", (list.origin, start(&list.spheres))),
            shape => format!("{shape:?}"),
        };
        format!(
            "{:?}",
            (object.transform, &object.copies, geometry, &object.bubbles, &object.droplets)
        )
    })
}

/// Tells apart a given name and a derived one that happen to agree, as `cube[1]` might.
pub fn make_unique(objects: &mut [Object]) {
    let mut taken = HashSet::new();
    for object in objects {
        while !taken.insert(object.name.clone()) {
            object.name.push('\'');
        }
    }
}

//! Names for objects. They break ties between media, so the order of the file must not shape them.

use super::format::ObjectEntry;
use super::model::Object;
use super::source::Place;
use crate::error::Result;
use std::collections::{BTreeMap, BTreeSet};

/// Each entry's own name, or else one such as `ice-box`, numbered if several would share it.
pub fn of_entries(entries: &[ObjectEntry], place: Place) -> Result<Vec<String>> {
    let mut names = vec![String::new(); entries.len()];
    let mut taken = BTreeSet::new();
    let mut unnamed: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (index, entry) in entries.iter().enumerate() {
        let place = place.item(index);
        match &entry.name {
            Some(name) if taken.insert(name) => names[index].clone_from(name),
            Some(name) => {
                let fault = format!("two objects are named `{name}`");
                return Err(place
                    .key("name")
                    .error(fault, "rename one, or repeat an object with `copies`"));
            }
            None => unnamed.entry(description(entry, place)).or_default().push(index),
        }
    }
    for (name, mut alike) in unnamed {
        alike.sort_by_cached_key(|&index| format!("{:?}", entries[index]));
        let numbered = alike.len() > 1 || taken.contains(&name);
        for (number, index) in (1..).zip(alike) {
            names[index] = if numbered { format!("{name}#{number}") } else { name.clone() };
        }
    }
    Ok(names)
}

fn description(entry: &ObjectEntry, place: Place) -> String {
    let shape = place.key("shape").text();
    match (entry.file.as_ref().and_then(|file| file.file_name()), &entry.material) {
        (Some(file), _) => file.to_string_lossy().into(),
        (None, Some(material)) => format!("{material}-{shape}"),
        (None, None) => shape.into(),
    }
}

/// Tells apart a given name and a derived one that happen to agree, as `cube[1]` might.
pub fn make_unique(objects: &mut [Object]) {
    let mut taken = BTreeSet::new();
    for object in objects {
        while !taken.insert(object.name.clone()) {
            object.name.push('\'');
        }
    }
}

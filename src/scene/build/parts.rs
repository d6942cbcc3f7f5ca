//! Dividing an object into parts of one material each.

use super::error::{At, BuildError, Built};
use super::local::LocalShape;
use super::materials::{MaterialKey, MaterialTable};
use super::placement::Placement;
use crate::geometry::Mesh;
use crate::progress::Progress;
use crate::scene::assets::{Assets, Model, ModelSize};
use crate::scene::{Geometry, ObjectSpec, spelling};
use crate::tools::obj::Tiling;
use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// All of an object that has one material, but for the groups that are filled on their own.
#[derive(Clone)]
pub struct Part {
    pub shape: LocalShape,
    pub material: usize,
    /// The model's group that it is, if bubbles are asked for in that group.
    pub group: Option<String>,
    /// Added to the object's name. It is empty for an object's only part.
    pub name_suffix: String,
    /// Whether the object's `depth` applies to it.
    pub is_extruded: bool,
}

/// What the faces of one of a model's materials get. Only a file's own material has a tiling, so
/// each of the scene's materials comes with just one.
#[derive(Clone, Copy)]
struct Assignment {
    material: usize,
    tiling: Tiling,
}

/// The parts of an object. `placement` gives its size in the scene, from which the absorption of a
/// model's own dielectrics follows.
pub fn divide(
    spec: &ObjectSpec,
    whole: &LocalShape,
    placement: &Placement,
    materials: &mut MaterialTable,
    assets: &mut Assets,
    progress: &dyn Progress,
) -> Built<Vec<Part>> {
    let undivided = |material| Part {
        shape: whole.clone(),
        material,
        group: None,
        name_suffix: String::new(),
        is_extruded: true,
    };
    let Geometry::Model(model) = &spec.geometry else {
        filled_groups(spec, &[])?;
        let missing =
            || BuildError::new("missing key `material`", "add one such as `material = \"ice\"`");
        let name = spec.material.as_ref().ok_or_else(missing)?;
        return Ok(vec![undivided(materials.find(name).at("material")?)]);
    };
    let is_filled = filled_groups(spec, &model.groups)?;
    let assignments = assign(spec, model, placement, materials, assets, progress)?;
    let key = |triangle: usize| {
        let group = model.group_of[triangle] as usize;
        let material = assignments[model.material_of[triangle] as usize].material;
        (material, is_filled[group].then_some(group))
    };
    let starts = (0..model.material_of.len()).filter(|&t| t == 0 || key(t) != key(t - 1));
    let keys: Vec<_> = starts.map(key).collect::<BTreeSet<_>>().into_iter().collect();
    let tilings: BTreeMap<usize, Tiling> =
        assignments.iter().map(|it| (it.material, it.tiling)).collect();
    if let [(only, None)] = keys[..]
        && tilings[&only] == Tiling::default()
    {
        return Ok(vec![undivided(only)]);
    }

    let meshes = model.mesh.split(keys.len(), |t| keys.partition_point(|&other| other < key(t)));
    let any_solid = keys.iter().any(|key| materials.is_dielectric(key.0));
    let part = |(&(material, group), mut mesh): (&(usize, Option<usize>), Mesh)| {
        for uv in mesh.uvs.iter_mut().flat_map(|uvs| &mut uvs.values) {
            *uv = tilings[&material].apply(*uv);
        }
        let group = group.map(|group| model.groups[group].clone());
        let name = group.as_ref().unwrap_or(&materials.used[material].name);
        Part {
            shape: LocalShape::Mesh(Arc::new(mesh)),
            material,
            name_suffix: if keys.len() > 1 { format!("/{name}") } else { String::new() },
            group,
            is_extruded: materials.is_dielectric(material) == any_solid,
        }
    };
    Ok(keys.iter().zip(meshes).map(part).collect())
}

/// For each of a model's groups, whether some bubbles name it as their `object`.
fn filled_groups(spec: &ObjectSpec, groups: &[String]) -> Built<Vec<bool>> {
    let mut is_filled = vec![false; groups.len()];
    for (index, population) in spec.bubbles.iter().enumerate() {
        let Some(name) = &population.object else { continue };
        let Some(group) = groups.iter().position(|group| group == name) else {
            let names = groups.iter().map(String::as_str).filter(|name| !name.is_empty());
            let problem = format!("the mesh has no object `{name}`");
            let error = BuildError::new(problem, spelling::advice(name, names));
            return Err(error.at("object").at_item("bubbles", index));
        };
        is_filled[group] = true;
    }
    Ok(is_filled)
}

/// For each of the model's materials: its replacement, the object's material, or else its own.
fn assign(
    spec: &ObjectSpec,
    model: &Model,
    placement: &Placement,
    materials: &mut MaterialTable,
    assets: &mut Assets,
    progress: &dyn Progress,
) -> Built<Vec<Assignment>> {
    let replacements = replacements(spec, model, materials).at("materials")?;
    let rest =
        spec.material.as_ref().map(|name| materials.find(name)).transpose().at("material")?;
    let size = LazyCell::new(|| {
        let stretch = placement.stretch();
        let size = model.mesh.bounds().size() * stretch;
        let thickness = ((size.x + size.y + size.z) / 3.0).max(1e-12);
        ModelSize { thickness, scale: (stretch.x + stretch.y + stretch.z) / 3.0 }
    });
    let file = spec.file.as_deref().unwrap_or_default();

    let (mut assignments, mut uses_own_solid) = (Vec::new(), false);
    for own in &model.materials {
        progress.go_on()?;
        assignments.push(match replacements.get(own.name.as_str()).copied().or(rest) {
            Some(material) => Assignment { material, tiling: Tiling::default() },
            None => {
                let name = format!("{file}:{}", own.name);
                let key =
                    MaterialKey::Imported { name: name.clone(), size: size.thickness.to_bits() };
                let material = materials.imported(key, || own.instantiate(name, *size, assets));
                uses_own_solid |= materials.is_dielectric(material);
                Assignment { material, tiling: own.tiling() }
            }
        });
    }
    if let Some(note) = model.priority_note.as_ref().filter(|_| uses_own_solid)
        && !assets.warnings.contains(note)
    {
        assets.warnings.push(note.clone());
    }
    Ok(assignments)
}

/// The object's `materials` table, with its names looked up on both sides.
fn replacements<'a>(
    spec: &'a ObjectSpec,
    model: &Model,
    materials: &mut MaterialTable,
) -> Built<BTreeMap<&'a str, usize>> {
    let in_model: BTreeSet<&str> = model.materials.iter().map(|own| own.name.as_str()).collect();
    let look_up = |(own, name): (&'a String, &String)| {
        if !in_model.contains(own.as_str()) {
            let help = spelling::advice(own, in_model.iter().copied().filter(|it| !it.is_empty()));
            return Err(BuildError::new(format!("the mesh has no material `{own}`"), help).at(own));
        }
        Ok((own.as_str(), materials.find(name).at(own)?))
    };
    spec.materials.iter().map(look_up).collect()
}

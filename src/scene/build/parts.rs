//! Dividing an object into parts of one material each.

use super::error::{At, BuildError, Built};
use super::local::LocalShape;
use super::materials::{MaterialKey, MaterialTable};
use super::placement::Placement;
use crate::geometry::Mesh;
use crate::progress::Progress;
use crate::scene::assets::{Assets, Model};
use crate::scene::{Geometry, ObjectSpec, spelling};
use crate::tools::obj::Tiling;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// All of an object that has one material.
pub struct Part {
    pub shape: LocalShape,
    pub material: usize,
}

/// What the faces of one of a model's materials get. Only a file's own material has a tiling, so
/// each of the scene's materials comes with just one.
#[derive(Clone, Copy)]
struct Assignment {
    material: usize,
    tiling: Tiling,
}

/// `placement` gives the size at which a file's glass shows its colour.
pub fn divide(
    spec: &ObjectSpec,
    whole: &LocalShape,
    placement: &Placement,
    materials: &mut MaterialTable,
    assets: &mut Assets,
    progress: &dyn Progress,
) -> Built<Vec<Part>> {
    let undivided = |material| Ok(vec![Part { shape: whole.clone(), material }]);
    let Geometry::Model(model) = &spec.geometry else {
        let missing =
            || BuildError::new("missing key `material`", "add one such as `material = \"ice\"`");
        let name = spec.material.as_ref().ok_or_else(missing)?;
        return undivided(materials.find(name).at("material")?);
    };
    let assignments = assign(spec, model, placement, materials, assets, progress)?;
    let tilings: BTreeMap<usize, Tiling> =
        assignments.iter().map(|it| (it.material, it.tiling)).collect();
    if let (1, Some((&only, &tiling))) = (tilings.len(), tilings.first_key_value())
        && tiling == Tiling::default()
    {
        return undivided(only);
    }

    let numbers: Vec<usize> = tilings.keys().copied().collect();
    let part_of: Vec<usize> =
        assignments.iter().map(|it| numbers.partition_point(|&n| n < it.material)).collect();
    let meshes = model.mesh.split(numbers.len(), |t| part_of[model.material_of[t] as usize]);
    let part = |((material, tiling), mut mesh): ((usize, Tiling), Mesh)| {
        for uv in mesh.uvs.iter_mut().flat_map(|uvs| &mut uvs.values) {
            *uv = tiling.apply(*uv);
        }
        Part { shape: LocalShape::Mesh(Arc::new(mesh)), material }
    };
    Ok(tilings.into_iter().zip(meshes).map(part).collect())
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
    let size = model.mesh.bounds().size() * placement.stretch();
    let thickness = ((size.x + size.y + size.z) / 3.0).max(1e-12);
    let file = spec.file.as_deref().unwrap_or_default();

    let mut assignments = Vec::new();
    for own in &model.materials {
        progress.go_on()?;
        assignments.push(match replacements.get(own.name.as_str()).copied().or(rest) {
            Some(material) => Assignment { material, tiling: Tiling::default() },
            None => {
                let name = format!("{file}:{}", own.name);
                let key = MaterialKey::Imported { name: name.clone(), size: thickness.to_bits() };
                let material = materials.number(key, || own.instantiate(name, thickness, assets));
                Assignment { material, tiling: own.tiling() }
            }
        });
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

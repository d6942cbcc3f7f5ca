//! The bubbles, pockets and droplets that an object asks for.

use super::contents::seed_of_copy;
use super::displacement::hosts;
use super::error::{At, BuildError, Built, KeyStep};
use super::materials::MaterialTable;
use super::parts::Part;
use crate::progress::Progress;
use crate::scene::assets::Memo;
use crate::scene::{BubbleSpec, DropletSpec, Object, Shape};
use crate::tools::bubbles::{self, Droplets, Filling, Host, Recipe};
use std::collections::BTreeMap;

/// The populations of bubbles that fill each copy of one part of an object.
pub struct FillingSpec {
    /// The index of the part that holds them.
    pub part: usize,
    pub recipes: Vec<Recipe>,
    /// One for each recipe.
    materials: Vec<usize>,
}

impl FillingSpec {
    /// Sorts the populations by the part that holds them.
    pub fn of(specs: &[BubbleSpec], parts: &[Part], table: &mut MaterialTable) -> Built<Vec<Self>> {
        let recipes: Vec<Recipe> = specs.iter().map(|spec| spec.recipe).collect();
        bubbles::check(&recipes).map_err(|why| BuildError::caused_by(why, "change the recipe"))?;
        let mut fillings: BTreeMap<usize, Self> = BTreeMap::new();
        for (index, spec) in specs.iter().enumerate() {
            let here = || KeyStep::Index(index);
            let part = host(spec, parts, table).under(here)?;
            let empty = Self { part, recipes: Vec::new(), materials: Vec::new() };
            let filling = fillings.entry(part).or_insert(empty);
            filling.recipes.push(spec.recipe);
            filling.materials.push(material(spec, table).at("material").under(here)?);
        }
        Ok(fillings.into_values().collect())
    }

    /// Whether its bubbles depend on the other objects.
    pub fn starts_on_walls(&self) -> bool {
        self.recipes.iter().any(|recipe| recipe.profile.starts_on_walls())
    }

    /// The bubbles and pockets of one copy at a `time`. `host` is object number `index` of the
    /// scene, and `others` are the solids that displace it.
    pub fn fill(
        &self,
        host: &Object,
        index: usize,
        copy: usize,
        (others, time): (&[Host], f64),
        memo: &Memo,
        progress: &dyn Progress,
    ) -> Built<Vec<Object>> {
        let solid = hosts(&host.shape).next().expect("a mesh or one sphere");
        let reseeded =
            |recipe: &Recipe| Recipe { seed: seed_of_copy(recipe.seed, copy), ..*recipe };
        let recipes: Vec<Recipe> = self.recipes.iter().map(reseeded).collect();
        let key = memo.key().with_solids(&[solid]).with_solids(others).with(&recipes);
        let populations = memo
            .get(key, || Filling::new(solid, &recipes, others, progress))
            .and_then(|filling| filling.at(time))
            .map_err(|why| BuildError::caused_by(why, "ask for fewer or smaller bubbles"))?;

        let mut contents = Vec::new();
        for (number, (population, &material)) in
            (1..).zip(populations.into_iter().zip(&self.materials))
        {
            let suffix = if recipes.len() > 1 { format!("-{number}") } else { String::new() };
            let mut add = |kind: &str, shape| {
                let name = format!("{}/{kind}{suffix}", host.name);
                let object = Object::new(name, shape, material, host.frame);
                contents.push(Object { host: Some(index), ..object });
            };
            if !population.bubbles.spheres.is_empty() {
                add("bubbles", Shape::Spheres(population.bubbles));
            }
            if let Some(pockets) = population.pockets {
                add("pockets", Shape::Mesh { mesh: pockets.mesh, shells: pockets.shells });
            }
        }
        Ok(contents)
    }
}

/// The index of the one dielectric part that is to hold a population.
fn host(spec: &BubbleSpec, parts: &[Part], table: &MaterialTable) -> Built<usize> {
    let is_host = |part: &Part| {
        table.is_dielectric(part.material) && (spec.object.is_none() || part.group == spec.object)
    };
    let mut hosts = (0..parts.len()).filter(|&index| is_host(&parts[index]));
    match (hosts.next(), hosts.next()) {
        (Some(host), None) => Ok(host),
        (None, _) => {
            let help = "give the object a material such as \"ice\", or remove `bubbles`";
            Err(BuildError::new("only a dielectric solid can hold bubbles", help))
        }
        (Some(_), Some(_)) => {
            let problem = "this mesh has several dielectrics that could hold the bubbles";
            let help =
                "name one of the file's objects with `object`, or give the mesh one `material`";
            Err(BuildError::new(problem, help))
        }
    }
}

fn material(spec: &BubbleSpec, table: &mut MaterialTable) -> Built<usize> {
    let Some(name) = &spec.material else { return Ok(table.air()) };
    let number = table.find(name)?;
    if !table.is_dielectric(number) {
        let problem = format!("bubbles cannot be of `{name}`, which is no dielectric");
        let help =
            "name a dielectric, whose `frost` can whiten them, or leave `material` out for air";
        return Err(BuildError::new(problem, help));
    }
    Ok(number)
}

/// The droplets and the number of their material, whose priority yields to every part's.
pub fn droplets(
    spec: &DropletSpec,
    parts: &[Part],
    table: &mut MaterialTable,
) -> Built<(Droplets, usize)> {
    spec.droplets.check().map_err(|why| BuildError::caused_by(why, "change the droplets"))?;
    let dielectrics = parts.iter().filter_map(|part| table.used[part.material].dielectric());
    let weakest = dielectrics.map(|dielectric| dielectric.priority).max().unwrap_or(0);
    let material = table.for_droplets(spec.material.as_deref().unwrap_or("water"), weakest + 1);
    Ok((spec.droplets, material.at("material")?))
}

//! The bubbles and pockets of an object.

use super::error::{At, BuildError, Built, KeyStep};
use super::materials::MaterialTable;
use super::parts::Part;
use crate::progress::Progress;
use crate::scene::{BubbleSpec, Object, Shape};
use crate::tools::bubbles::{self, Host, Recipe};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The populations of bubbles that fill each copy of one object.
pub struct Filling {
    /// The material of the part that holds them.
    pub host_material: usize,
    pub recipes: Vec<Recipe>,
    /// One for each recipe.
    materials: Vec<usize>,
}

impl Filling {
    /// None if no bubbles are asked for.
    pub fn new(
        specs: &[BubbleSpec],
        parts: &[Part],
        table: &mut MaterialTable,
    ) -> Built<Option<Self>> {
        if specs.is_empty() {
            return Ok(None);
        }
        let mut hosts = parts.iter().filter(|part| table.is_dielectric(part.material));
        let host_material = match (hosts.next(), hosts.next()) {
            (Some(host), None) => host.material,
            (None, _) => {
                let help = "give the object a material such as \"ice\", or remove `bubbles`";
                return Err(BuildError::new("only a dielectric can hold bubbles", help));
            }
            (Some(_), Some(_)) => {
                let problem = "this mesh has several dielectrics that could hold the bubbles";
                let help = "give it one with `material`, or export each solid to its own file";
                return Err(BuildError::new(problem, help));
            }
        };
        let recipes: Vec<Recipe> = specs.iter().map(|spec| spec.recipe).collect();
        bubbles::check(&recipes).map_err(|why| BuildError::caused_by(why, "change the recipe"))?;
        let material =
            |(index, spec)| material(spec, table).at("material").under(|| KeyStep::Index(index));
        let materials = specs.iter().enumerate().map(material).collect::<Built<_>>()?;
        Ok(Some(Self { host_material, recipes, materials }))
    }

    /// The contents of one copy, which is object number `index` of the scene.
    pub fn fill(
        &self,
        host: &Object,
        index: usize,
        copy: usize,
        progress: &dyn Progress,
    ) -> Built<Vec<Object>> {
        let solid = match &host.shape {
            Shape::Mesh { mesh, .. } => Host::Mesh(mesh),
            Shape::Spheres(ball) => {
                Host::Ball { centre: ball.origin, radius: ball.spheres[0].radius.into() }
            }
        };
        let reseeded =
            |recipe: &Recipe| Recipe { seed: seed_of_copy(recipe.seed, copy), ..*recipe };
        let recipes: Vec<Recipe> = self.recipes.iter().map(reseeded).collect();
        let populations = bubbles::fill(solid, &recipes, progress).map_err(|why| {
            BuildError::caused_by(why, "ask for fewer or smaller bubbles, or a wider core")
        })?;

        let mut contents = Vec::new();
        for (number, (population, &material)) in
            (1..).zip(populations.into_iter().zip(&self.materials))
        {
            let suffix = if recipes.len() > 1 { format!("-{number}") } else { String::new() };
            let mut add = |kind: &str, shape| {
                let name = format!("{}/{kind}{suffix}", host.name);
                contents.push(Object {
                    name,
                    shape,
                    material,
                    host: Some(index),
                    frame: host.frame,
                    is_plane: false,
                });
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

/// The first copy keeps the seed, and so has the bubbles that the generator gives on its own.
fn seed_of_copy(seed: u64, copy: usize) -> u64 {
    if copy == 0 { seed } else { xxh3_64_with_seed(&(copy as u64).to_le_bytes(), seed) }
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

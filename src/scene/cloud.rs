//! The bubbles and pockets of an object.

use super::format::{BubblesEntry, ProfileName};
use super::model::{Object, Shape};
use super::palette::Palette;
use super::parts::Part;
use super::source::Place;
use crate::error::Result;
use crate::progress::Progress;
use crate::tools::bubbles::{self, Host, Profile, Recipe};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The populations that fill each copy of one object.
pub struct Cloud<'a> {
    /// The material of the part that holds them.
    pub host_material: usize,
    pub recipes: Vec<Recipe>,
    materials: Vec<usize>,
    place: Place<'a>,
}

impl<'a> Cloud<'a> {
    pub fn new(
        entries: &[BubblesEntry],
        place: Place<'a>,
        parts: &[Part],
        palette: &mut Palette,
    ) -> Result<Self> {
        let mut hosts = parts.iter().filter(|part| palette.is_dielectric(part.material));
        let host_material = match (hosts.next(), hosts.next()) {
            (Some(host), None) => host.material,
            (None, _) => {
                let cure = "give the object a material such as \"ice\", or remove `bubbles`";
                return Err(place.error("only a dielectric can hold bubbles", cure));
            }
            (Some(_), Some(_)) => {
                let cure = "give it one with `material`, or export each solid to its own file";
                return Err(place
                    .error("this mesh has several dielectrics that could hold the bubbles", cure));
            }
        };
        let mut cloud = Self { host_material, recipes: Vec::new(), materials: Vec::new(), place };
        for (index, entry) in entries.iter().enumerate() {
            cloud.recipes.push(recipe(entry, place.item(index))?);
            cloud.materials.push(material(entry, place.item(index), palette)?);
        }
        Ok(cloud)
    }

    /// The contents of one copy, which is object number `index` of the scene.
    pub fn fill(
        &self,
        host: &Object,
        index: usize,
        copy: usize,
        progress: &dyn Progress,
    ) -> Result<Vec<Object>> {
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
            self.place.blame(why, "ask for fewer or smaller bubbles, or a wider core")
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

fn recipe(entry: &BubblesEntry, place: Place) -> Result<Recipe> {
    let wrong = || place.key("radius").error("`radius` is one number or two", "write [core, rim]");
    let radius = entry.radius.as_ref().map(|radii| radii.spread().ok_or_else(wrong)).transpose()?;
    Ok(Recipe {
        count: entry.count.0 as usize,
        radius: radius.map(|radii| radii.map(f64::from)),
        profile: match entry.profile {
            None | Some(ProfileName::Core) => Profile::Core,
            Some(ProfileName::Chords) => Profile::Chords,
            Some(ProfileName::Uniform) => Profile::Uniform,
        },
        core: entry.core.map(f64::from),
        pockets: entry.pockets.map_or(0, |pockets| pockets.0 as usize),
        seed: entry.seed.unwrap_or(0),
    })
}

fn material(entry: &BubblesEntry, place: Place, palette: &mut Palette) -> Result<usize> {
    let Some(name) = &entry.material else { return Ok(palette.air()) };
    let place = place.key("material");
    let number = palette.find(name, place)?;
    if !palette.is_dielectric(number) {
        let cure =
            "name a dielectric, whose `frost` can whiten them, or leave `material` out for air";
        return Err(
            place.error(format!("bubbles cannot be of `{name}`, which is no dielectric"), cure)
        );
    }
    Ok(number)
}

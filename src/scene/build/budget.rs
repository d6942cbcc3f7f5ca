//! Refusing a scene that has too many primitives for the limits or for the memory, before any of
//! them is made.

use super::error::{At, BuildError, Built};
use super::local::LocalShape;
use super::prepare::PreparedObject;
use super::ranges::grouped;
use crate::geometry::{MAX_PRIMITIVES, Sphere, shapes};
use crate::memory;
use std::sync::LazyLock;

/// Peak bytes for each thing, over building the scene, the world and its BVH. Measured as the
/// resident memory of `frazil check` on 2 million bubbles and on 1.5 million triangles.
const SPHERE_BYTES: u64 = 72;
const TRIANGLE_BYTES: u64 = 150;
/// More for a triangle with normals, and again for one with texture coordinates.
const ATTRIBUTE_BYTES: u64 = 50;
const COPY_BYTES: u64 = 600;

/// The primitives of the objects so far.
#[derive(Default)]
pub struct Budget {
    spheres: usize,
    triangles: usize,
    /// The most memory that they will take, from here to the finished BVH.
    bytes: u64,
    /// The bytes of the object that takes most, its index, and the key that is to blame.
    largest: (u64, usize, &'static str),
}

impl Budget {
    pub fn add(&mut self, index: usize, object: &PreparedObject, shape: &LocalShape) -> Built<()> {
        static BALL_TRIANGLES: LazyLock<usize> =
            LazyLock::new(|| shapes::ball(1.0).triangles.len());
        const POCKET_TRIANGLES: usize = 256;
        let sides = if object.depth.is_some() { 2 } else { 1 };
        let (spheres_before, triangles_before) = (self.spheres, self.triangles);
        for placement in &object.placements {
            match (shape, placement.even_scale()) {
                (LocalShape::Sphere { .. }, Some(_)) => self.spheres += 1,
                (LocalShape::Sphere { .. }, None) => self.triangles += *BALL_TRIANGLES,
                (LocalShape::Spheres(list), Some(_)) => self.spheres += list.spheres.len(),
                (LocalShape::Spheres(_), None) => {
                    let problem = "a sphere list cannot be scaled unevenly";
                    let help = "use one factor for all three axes";
                    return Err(BuildError::new(problem, help).at("scale"));
                }
                (LocalShape::Mesh(mesh), _) => self.triangles += mesh.triangles.len() * sides,
                (LocalShape::Plane, _) => {}
            }
            self.spheres += object.droplets.map_or(0, |(droplets, _)| droplets.count);
            for recipe in object.fillings.iter().flat_map(|filling| &filling.recipes) {
                self.spheres += recipe.count;
                self.triangles += recipe.pockets * POCKET_TRIANGLES;
            }
        }
        for (count, kind, key) in
            [(self.spheres, "spheres", "bubbles"), (self.triangles, "triangles", "copies")]
        {
            if count > MAX_PRIMITIVES {
                let limit = MAX_PRIMITIVES / 1_000_000;
                let problem = format!(
                    "this brings the scene to {count} {kind}, and the limit is {limit} million"
                );
                let help = "lower the count, or make fewer copies";
                return Err(BuildError::new(problem, help).at(key));
            }
        }
        let attributes = match shape {
            LocalShape::Mesh(mesh) => {
                let has_normals = mesh.normals.is_some() || object.smooth.is_some();
                u64::from(has_normals) + u64::from(mesh.uvs.is_some())
            }
            _ => 2,
        };
        let of_spheres = (self.spheres - spheres_before) as u64 * SPHERE_BYTES;
        let of_triangles = (self.triangles - triangles_before) as u64
            * (TRIANGLE_BYTES + attributes * ATTRIBUTE_BYTES);
        self.bytes += of_spheres + of_triangles + object.placements.len() as u64 * COPY_BYTES;
        let key = if of_spheres > of_triangles { "bubbles" } else { "copies" };
        self.largest = self.largest.max((of_spheres + of_triangles, index, key));
        Ok(())
    }

    pub fn check_memory(&self) -> Built<()> {
        let counts = [(self.triangles, "triangles"), (self.spheres, "spheres")];
        let counts = counts.iter().filter(|(count, _)| *count > 0);
        let what: Vec<_> =
            counts.map(|(count, kind)| format!("{} {kind}", grouped(*count as u64))).collect();
        let (_, index, key) = self.largest;
        let help = "use fewer bubbles, copies or triangles, or a machine with more memory";
        memory::check_room(format!("the scene's {}", what.join(" and ")), self.bytes)
            .map_err(|why| BuildError::caused_by(why, help).at(key).at_item("objects", index))
    }
}

/// Checks the limit and the memory after generating bubbles, as the count of a foam or of an air
/// fraction is not known before.
pub fn check_generated(count: usize) -> Built<()> {
    let (what, help) =
        (format!("{} bubbles", grouped(count as u64)), "ask for fewer or larger ones");
    if count > MAX_PRIMITIVES {
        let limit = MAX_PRIMITIVES / 1_000_000;
        return Err(BuildError::new(format!("{what} are past the limit of {limit} million"), help));
    }
    let more = SPHERE_BYTES - size_of::<Sphere>() as u64;
    memory::check_room(what, count as u64 * more).map_err(|why| BuildError::caused_by(why, help))
}

//! Refusing a scene that has too many primitives, before any of them is made.

use super::error::{At, BuildError, Built};
use super::local::LocalShape;
use super::prepare::PreparedObject;
use crate::geometry::{MAX_PRIMITIVES, shapes};
use std::sync::LazyLock;

/// The primitives of the objects so far.
#[derive(Default)]
pub struct Budget {
    spheres: usize,
    triangles: usize,
}

impl Budget {
    pub fn add(&mut self, object: &PreparedObject, shape: &LocalShape) -> Built<()> {
        static BALL_TRIANGLES: LazyLock<usize> =
            LazyLock::new(|| shapes::ball(1.0).triangles.len());
        const POCKET_TRIANGLES: usize = 256;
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
                (LocalShape::Mesh(mesh), _) => self.triangles += mesh.triangles.len(),
                (LocalShape::Plane, _) => {}
            }
            for recipe in object.filling.iter().flat_map(|filling| &filling.recipes) {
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
        Ok(())
    }
}

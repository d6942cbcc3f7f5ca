//! Refusing a scene that has too many primitives, before any of them is made.

use super::form::Form;
use super::plan::Plan;
use crate::error::Result;
use crate::geometry::{MAX_PRIMITIVES, shapes};
use std::sync::LazyLock;

/// The primitives of the plans so far.
#[derive(Default)]
pub struct Tally {
    spheres: usize,
    triangles: usize,
}

impl Tally {
    pub fn add(&mut self, plan: &Plan, form: &Form) -> Result<()> {
        static BALL_TRIANGLES: LazyLock<usize> =
            LazyLock::new(|| shapes::ball(1.0).triangles.len());
        const POCKET_TRIANGLES: usize = 256;
        for copy in &plan.copies {
            match (form, copy.even_scale()) {
                (Form::Ball { .. }, Some(_)) => self.spheres += 1,
                (Form::Ball { .. }, None) => self.triangles += *BALL_TRIANGLES,
                (Form::Spheres(list), Some(_)) => self.spheres += list.spheres.len(),
                (Form::Spheres(_), None) => {
                    let fault = "a sphere list cannot be scaled unevenly";
                    return Err(plan
                        .place
                        .key("scale")
                        .error(fault, "use one factor for all three axes"));
                }
                (form, _) => self.triangles += form.mesh().map_or(0, |mesh| mesh.triangles.len()),
            }
            for recipe in plan.cloud.iter().flat_map(|cloud| &cloud.recipes) {
                self.spheres += recipe.count;
                self.triangles += recipe.pockets * POCKET_TRIANGLES;
            }
        }
        for (count, kind, key) in
            [(self.spheres, "spheres", "bubbles"), (self.triangles, "triangles", "copies")]
        {
            if count > MAX_PRIMITIVES {
                let limit = MAX_PRIMITIVES / 1_000_000;
                let fault = format!(
                    "this brings the scene to {count} {kind}, and the limit is {limit} million"
                );
                return Err(plan
                    .place
                    .key(key)
                    .error(fault, "lower the count, or make fewer copies"));
            }
        }
        Ok(())
    }
}

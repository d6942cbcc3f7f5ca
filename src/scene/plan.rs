//! The objects of a scene, checked and counted before any is copied or filled.

use super::cloud::Cloud;
use super::files::Files;
use super::form::Form;
use super::format::ObjectEntry;
use super::names;
use super::palette::Palette;
use super::parts::{Painter, Part};
use super::placement::{Placement, placements};
use super::source::Place;
use crate::error::Result;
use crate::geometry::{MAX_PRIMITIVES, shapes};
use std::sync::LazyLock;

/// How to build one entry of `[[objects]]`.
pub struct Plan<'a> {
    pub name: String,
    pub entry: &'a ObjectEntry,
    pub place: Place<'a>,

    pub copies: Vec<Placement>,
    pub cloud: Option<Cloud<'a>>,
}

/// The geometry of a plan. It stands apart so that building can use it up in place of copying it.
pub struct Body {
    pub whole: Form,
    /// The same, divided by material.
    pub parts: Vec<Part>,
}

pub fn plans<'a>(
    entries: &'a [ObjectEntry],
    place: Place<'a>,
    palette: &mut Palette,
    files: &mut Files,
) -> Result<Vec<(Plan<'a>, Body)>> {
    let mut plans = Vec::new();
    let mut tally = Tally::default();
    for (index, (entry, name)) in entries.iter().zip(names::of_entries(entries, place)?).enumerate()
    {
        files.progress.go_on()?;
        let place = place.item(index);
        place.takes_only("shape", &[entry.shape.keys(), ObjectEntry::KEYS].concat())?;
        let copies = placements(entry, place)?;
        let form = Form::new(entry, place, files)?;
        let parts = Painter { entry, place, palette, files }.parts(&form, &copies[0])?;
        let populations = entry.bubbles.as_ref().filter(|list| !list.0.is_empty());
        let cloud =
            populations.map(|list| Cloud::new(&list.0, place.key("bubbles"), &parts, palette));
        let plan = Plan { name, entry, place, copies, cloud: cloud.transpose()? };
        tally.add(&plan, &form)?;
        plans.push((plan, Body { whole: form, parts }));
    }
    Ok(plans)
}

/// The primitives of the plans so far.
#[derive(Default)]
struct Tally {
    spheres: usize,
    triangles: usize,
}

impl Tally {
    fn add(&mut self, plan: &Plan, form: &Form) -> Result<()> {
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

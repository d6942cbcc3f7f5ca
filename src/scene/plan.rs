//! The objects of a scene, checked and counted before any is copied or filled.

use super::cloud::Cloud;
use super::files::Files;
use super::form::Form;
use super::format::ObjectEntry;
use super::palette::Palette;
use super::parts::{Painter, Part};
use super::placement::{Placement, placements};
use super::source::Place;
use super::tally::Tally;
use super::{names, shapes};
use crate::error::Result;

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
    let names = names::of_entries(entries, place)?;
    for (index, (entry, name)) in entries.iter().zip(names).enumerate() {
        files.progress.go_on()?;
        let place = place.item(index);
        place.takes_only("shape", &[entry.shape.keys(), ObjectEntry::KEYS].concat())?;
        let copies = placements(entry, place)?;
        let form = shapes::form(entry, place, files)?;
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

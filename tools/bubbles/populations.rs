//! The populations of one host, placed in an order that leaves room for each.
//!
//! Rising trains come first, and reserve their columns, so that nothing else depends on the time.
//! Then come pockets, clinging bubbles, clouds from the largest bubbles to the smallest, and last
//! any foam, which fills what is left.

use super::amount::{Amount, Attempt};
use super::cloud::Cloud;
use super::distribution::Distribution;
use super::grid::Grid;
use super::random::StreamKey;
use super::walls::rising::{self, Columns};
use super::walls::{FreeSpace, Train, clinging};
use super::{Profile, Recipe, darts, foam, pockets};
use crate::error::Result;
use crate::geometry::{Solid, Sphere};
use crate::progress::Progress;

/// What one recipe puts in a host.
#[derive(Clone, Debug, Default)]
pub struct Contents {
    pub still: Vec<Sphere>,
    pub trains: Vec<Train>,
    pub pockets: Option<Solid>,
}

pub fn make<'a>(
    recipes: &[Recipe],
    grid: &Grid,
    space: &dyn Fn() -> &'a FreeSpace<'a>,
    progress: &dyn Progress,
) -> Result<Vec<Contents>> {
    // A recipe's place in the list tells apart populations that have the same seed.
    let key = |place: usize| StreamKey(recipes[place].seed).part(place);
    let of = |chosen: fn(Profile) -> bool| {
        let is_empty = |recipe: &Recipe| recipe.amount() == Amount::Count(0);
        recipes.iter().enumerate().filter(move |(_, it)| chosen(it.profile) && !is_empty(it))
    };
    let (mut cloud, mut all) = (Cloud::new(grid), vec![Contents::default(); recipes.len()]);

    let (mut columns, gap) = (Columns::default(), grid.host.gap);
    let has_company = recipes.iter().any(|it| it.profile != Profile::Rising || it.pockets > 0);
    for (place, recipe) in of(|profile| profile == Profile::Rising) {
        let trains = place_or_refuse(recipe, |amount| {
            rising::place(recipe, amount, key(place), (space(), grid), &columns, progress)
        })?;
        columns.add(&trains, gap);
        if has_company {
            cloud.add_anywhere(trains.iter().flat_map(|train| train.beads(gap)));
        }
        all[place].trains = trains;
    }

    for (place, recipe) in recipes.iter().enumerate() {
        all[place].pockets = pockets::grow(recipe, key(place), &mut cloud, progress)?;
    }

    let mut settle = |place: usize, add: &dyn Fn(Amount, &mut Cloud) -> Result<Attempt>| {
        let before = cloud.checkpoint();
        place_or_refuse(&recipes[place], |amount| {
            cloud.restore(&before);
            add(amount, &mut cloud)
        })
        .map(|()| all[place].still = cloud.since(&before))
    };
    for (place, recipe) in of(|profile| profile == Profile::Clinging) {
        settle(place, &|amount, cloud| {
            clinging::place(recipe, amount, key(place), space(), cloud, progress)
        })?;
    }
    let mut clouds: Vec<_> =
        of(|it| matches!(it, Profile::Core | Profile::Chords | Profile::Uniform))
            .map(|(place, recipe)| (place, Distribution::new(recipe, key(place), grid)))
            .collect();
    clouds.sort_by(|a, b| b.1.largest().total_cmp(&a.1.largest()));
    for (place, distribution) in clouds {
        settle(place, &|amount, cloud| darts::place(&distribution, amount, cloud, progress))?;
    }
    for (place, recipe) in of(|profile| profile == Profile::Foam) {
        settle(place, &|amount, cloud| foam::place(recipe, amount, key(place), cloud, progress))?;
    }
    Ok(all)
}

fn place_or_refuse<T>(
    recipe: &Recipe,
    attempt: impl FnMut(Amount) -> Result<Attempt<T>>,
) -> Result<T> {
    let things = match recipe.radius.map(|radii| radii.map(|radius| radius as f32)) {
        None => "bubbles".into(),
        Some([a, b]) if a == b => format!("bubbles of radius {a}"),
        Some([a, b]) => format!("bubbles of radius {a} to {b}"),
    };
    recipe.amount().place([&things, "in the host"], attempt)
}

//! The priority rule of nested dielectrics (Schmidt and Budge 2002): which medium wins where solids
//! overlap, settled once as a rank for each.

use super::nesting::Nesting;
use super::objects::WorldObject;
use super::summary::MediumSummary;
use crate::error::{Error, Result};
use crate::optics::{Dielectric, Material, MediaTable, RANKS};
use std::collections::{BTreeMap, BTreeSet};

/// Warnings past this many are only counted.
const MOST_WARNINGS: usize = 5;

pub struct Ranking {
    pub table: MediaTable,
    /// The number of each object's medium; 0 if it is opaque.
    pub medium_of: Vec<u32>,
    pub summaries: Vec<MediumSummary>,
    pub warnings: Vec<String>,
}

/// What is ranked as one. Its bubbles rank just above it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    /// Every solid of a material with a priority.
    Material(usize),
    /// An object with no priority.
    Object(usize),
}

/// An owner's solids, or its bubbles of one material.
type MediumKey = (Owner, Option<usize>);

struct Ranker<'a> {
    objects: &'a [WorldObject],
    materials: &'a [Material],
    nesting: &'a Nesting,
}

pub fn rank(objects: &[WorldObject], materials: &[Material], nesting: &Nesting) -> Result<Ranking> {
    let ranker = Ranker { objects, materials, nesting };
    let places: BTreeMap<Owner, usize> = ranker.order().into_iter().zip(0..).collect();
    let keys: BTreeSet<MediumKey> = ranker.solids().map(|object| ranker.key(object)).collect();
    let mut media: Vec<MediumKey> = keys.into_iter().collect();
    media.sort_by_key(|&(owner, bubbles)| {
        (places[&owner], bubbles.is_none(), bubbles.map(|m| &materials[m].name))
    });
    let mut ranking = ranker.share_ranks(&media)?;
    ranking.warnings = ranker.warnings(&places);
    Ok(ranking)
}

impl Ranker<'_> {
    fn solids(&self) -> impl Iterator<Item = usize> {
        (0..self.objects.len()).filter(|&object| self.objects[object].is_dielectric)
    }

    fn optics(&self, material: usize) -> &Dielectric {
        self.materials[material].dielectric().expect("the material of a solid")
    }

    fn owner(&self, object: usize) -> Owner {
        let object = self.objects[object].host.unwrap_or(object);
        let material = self.objects[object].material;
        if self.optics(material).priority > 0 {
            Owner::Material(material)
        } else {
            Owner::Object(object)
        }
    }

    fn key(&self, object: usize) -> MediumKey {
        let WorldObject { host, material, .. } = self.objects[object];
        (self.owner(object), host.map(|_| material))
    }

    fn name_and_material(&self, owner: Owner) -> (&str, usize) {
        match owner {
            Owner::Material(material) => (&self.materials[material].name, material),
            Owner::Object(object) => (&self.objects[object].name, self.objects[object].material),
        }
    }

    /// The owners, winner first.
    fn order(&self) -> Vec<Owner> {
        let mut volumes = BTreeMap::new();
        for object in self.solids().filter(|&object| self.objects[object].host.is_none()) {
            let volume: &mut f32 = volumes.entry(self.owner(object)).or_default();
            // In f32, so that turned copies of one solid are equal and the name decides.
            *volume = volume.max(self.objects[object].largest_solid as f32);
        }
        let mut owners: Vec<Owner> = volumes.keys().copied().collect();
        owners.sort_by_key(|owner| {
            let (name, material) = self.name_and_material(*owner);
            (self.optics(material).priority, volumes[owner].to_bits(), name)
        });
        let is_free = |owner: &Owner| matches!(owner, Owner::Object(_));
        let (free, prioritised): (Vec<Owner>, Vec<Owner>) = owners.into_iter().partition(is_free);

        let mut contents: BTreeMap<Owner, BTreeSet<Owner>> = BTreeMap::new();
        for &[inner, outer] in
            self.nesting.inside.iter().filter(|pair| self.objects[pair[1]].host.is_none())
        {
            contents.entry(self.owner(outer)).or_default().insert(self.owner(inner));
        }
        // An owner with no priority goes into the first gap between those with one that is below
        // all that it holds, after the smaller ones there. Gap i is just above `prioritised[i]`.
        let mut gaps = vec![Vec::new(); prioritised.len() + 1];
        let mut gap_below: BTreeMap<Owner, usize> = prioritised.iter().copied().zip(1..).collect();
        for owner in free {
            let held = contents.get(&owner).into_iter().flatten();
            let gap = held.filter_map(|held| gap_below.get(held)).copied().max().unwrap_or(0);
            gaps[gap].push(owner);
            gap_below.insert(owner, gap);
        }
        let mut prioritised = prioritised.into_iter();
        gaps.into_iter().flat_map(|gap| gap.into_iter().chain(prioritised.next())).collect()
    }

    /// For each medium, the higher ones that it may overlap.
    fn overlaps(&self, media: &[MediumKey]) -> Vec<BTreeSet<usize>> {
        let mut media_of: BTreeMap<Owner, Vec<usize>> = BTreeMap::new();
        media
            .iter()
            .enumerate()
            .for_each(|(medium, key)| media_of.entry(key.0).or_default().push(medium));
        let meeting = self.nesting.meeting.iter().map(|pair| pair.map(|object| self.owner(object)));
        let mut above = vec![BTreeSet::new(); media.len()];
        for [a, b] in meeting.chain(media_of.keys().map(|&owner| [owner; 2])) {
            for (&a, &b) in
                media_of[&a].iter().flat_map(|a| media_of[&b].iter().map(move |b| (a, b)))
            {
                above[a.max(b)].extend((a != b).then_some(a.min(b)));
            }
        }
        // With ranks enough for all, assume that all overlap, so that a missed overlap is harmless.
        if media.len() <= RANKS as usize {
            above = (0..media.len()).map(|medium| (0..medium).collect()).collect();
        }
        above
    }

    /// Gives each medium the best rank below all that overlap it. Two that overlap a third share
    /// a rank only if they are of one material, since leaving the third must reveal the right one.
    fn share_ranks(&self, media: &[MediumKey]) -> Result<Ranking> {
        let (mut table, mut summaries) = (MediaTable::default(), Vec::<MediumSummary>::new());
        let mut revealed: BTreeMap<(usize, u32), usize> = BTreeMap::new();
        for (&(owner, bubbles), above) in media.iter().zip(self.overlaps(media)) {
            let (name, own_material) = self.name_and_material(owner);
            let material = bubbles.unwrap_or(own_material);
            let name = if bubbles.is_some() {
                format!("{} in {name}", self.materials[material].name)
            } else {
                name.to_owned()
            };
            let best = above.iter().map(|&upper| summaries[upper].rank + 1).max().unwrap_or(0);
            let is_open = |rank: &u32| {
                above.iter().all(|&upper| {
                    revealed.get(&(upper, *rank)).is_none_or(|&other| other == material)
                })
            };
            let rank = (best..RANKS).find(is_open).ok_or_else(|| {
                Error::Invalid(format!(
                    "more than {RANKS} media overlap one another, bubbles included, and `{name}` \
                     is one too many. Objects that share a material with a `priority` count as \
                     one medium: give their material one"
                ))
            })?;
            let number = table.push(rank, self.optics(material));
            for upper in above {
                revealed.insert((upper, rank), material);
                table.overlap(upper as u32 + 1, number);
            }
            summaries.push(MediumSummary {
                name,
                rank,
                priority: self.optics(own_material).priority,
                ior: self.optics(material).ior,
            });
        }
        let numbers: BTreeMap<MediumKey, u32> = media.iter().copied().zip(1..).collect();
        let number = |object: usize| {
            if self.objects[object].is_dielectric { numbers[&self.key(object)] } else { 0 }
        };
        let medium_of = (0..self.objects.len()).map(number).collect();
        Ok(Ranking { table, medium_of, summaries, warnings: Vec::new() })
    }

    fn warnings(&self, places: &BTreeMap<Owner, usize>) -> Vec<String> {
        let Nesting { inside, straddling, .. } = self.nesting;
        let is_free = |object: usize| matches!(self.owner(object), Owner::Object(_));
        let matters = |pair: &&[usize; 2]| {
            pair.iter().any(|&object| is_free(object))
                && pair
                    .iter()
                    .map(|&object| &self.objects[object])
                    .all(|object| object.host.is_none() && !object.is_droplets)
        };
        let names = |pair: [usize; 2]| pair.map(|object| &self.objects[object].name);
        let partial =
            straddling.iter().filter(matters).filter(|&&[a, b]| !inside.contains(&[b, a]));
        let partial: BTreeSet<_> = partial.map(|&[a, b]| [a.min(b), a.max(b)]).collect();
        let partial = partial.into_iter().map(names).map(|[a, b]| {
            format!(
                "`{a}` and `{b}` partly overlap, and without priorities the surfaces of both \
                 count there. Give each material a `priority`: the lower number wins"
            )
        });
        let hidden = inside
            .iter()
            .filter(matters)
            .filter(|&&[a, b]| places[&self.owner(a)] > places[&self.owner(b)]);
        let hidden = hidden.copied().map(names).map(|[inner, outer]| {
            format!(
                "`{inner}` lies inside `{outer}`, but no ranking lets it win there. \
                 Give each material a `priority`: the lower number wins"
            )
        });
        let mut warnings: Vec<String> = partial.chain(hidden).collect();
        if warnings.len() > MOST_WARNINGS {
            let more = warnings.drain(MOST_WARNINGS..).count();
            warnings.push(format!("{more} more pairs of objects overlap without a `priority`"));
        }
        warnings
    }
}

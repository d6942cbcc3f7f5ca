//! Generating the bubbles and droplets of the objects, once all are in place: where a drink's
//! bubbles may go depends on its glass and its ice.

use super::budget::check_generated;
use super::displacement::{Solids, hosts};
use super::error::{At, BuildError, Built};
use super::instances::Instances;
use super::materials::MaterialTable;
use super::prepare::PreparedObject;
use crate::geometry::SphereList;
use crate::progress::Progress;
use crate::scene::{Group, Object, Shape};
use crate::tools::bubbles::{Droplets, condense};
use std::cell::LazyCell;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Something to generate for one copy of one of the builder's objects.
pub struct Job {
    /// The index of the builder's object, and of its copy.
    pub object: usize,
    pub copy: usize,
    /// The index of the placed object after which its results go.
    pub after: usize,
    pub kind: JobKind,
}

/// The indices are those of [`Instances::bodies`].
pub enum JobKind {
    /// One of the object's fillings.
    Bubbles { filling: usize, host: usize },
    /// On all the parts of the copy.
    Droplets { parts: Vec<usize> },
}

/// The objects that each job generates. Their `host` is the job's `after`, until [`insert`].
pub fn generate(
    instances: &Instances,
    prepared: &[PreparedObject],
    materials: &MaterialTable,
    time: f64,
    progress: &dyn Progress,
) -> Built<Vec<Vec<Object>>> {
    let bodies = instances.bodies();
    let solids = LazyCell::new(|| Solids::new(bodies, &materials.used, instances.memo, progress));
    let mut generated = 0;
    let mut run = |&Job { object, copy, after, ref kind }: &Job| match *kind {
        JobKind::Bubbles { filling, host } => {
            let filling = &prepared[object].fillings[filling];
            let others = if filling.starts_on_walls() { solids.displacing(host)? } else { vec![] };
            let contents =
                filling.fill(&bodies[host], after, copy, (&others, time), instances.memo, progress);
            let contents = contents.at("bubbles")?;
            generated += contents.iter().map(|object| object.shape.sphere_count()).sum::<usize>();
            if filling.recipes.iter().any(|recipe| recipe.count == 0) {
                check_generated(generated).at("bubbles")?;
            }
            Ok(contents)
        }
        JobKind::Droplets { ref parts } => {
            let (droplets, material) = prepared[object].droplets.expect("its job implies them");
            let list = droplets_on(parts, droplets, copy, &solids, progress).at("droplets")?;
            let name = format!("{}/droplets", prepared[object].name_of_copy(copy));
            let (shape, frame) = (Shape::Spheres(list), bodies[parts[0]].frame);
            Ok(vec![Object { is_droplets: true, ..Object::new(name, shape, material, frame) }])
        }
    };
    instances.jobs.iter().map(|job| run(job).at_item("objects", job.object)).collect()
}

fn droplets_on(
    parts: &[usize],
    droplets: Droplets,
    copy: usize,
    solids: &Solids,
    progress: &dyn Progress,
) -> Built<SphereList> {
    let bodies = parts.iter().map(|&part| &solids.bodies[part]);
    let middles: Vec<_> = bodies.clone().filter_map(Object::middle_of_plane).collect();
    let shapes = bodies.filter(|body| !body.is_plane).map(|body| &body.shape).chain(&middles);
    let surfaces: Vec<_> = shapes.flat_map(hosts).collect();
    let droplets = Droplets { seed: seed_of_copy(droplets.seed, copy), ..droplets };
    let covering = solids.covering(parts);
    let key = solids.memo.key().with_solids(&surfaces).with(droplets).with_solids(&covering);
    solids
        .memo
        .get(key, || condense(&surfaces, &droplets, &covering, progress))
        .map_err(|why| BuildError::caused_by(why, "ask for fewer or smaller droplets"))
}

/// Puts the contents of each job after its object, and renumbers all that points at objects.
pub fn insert(instances: &mut Instances, contents: Vec<Vec<Object>>, groups: &mut [Group]) {
    let mut contents = instances.jobs.iter().zip(contents).peekable();
    let (mut objects, mut places) = (Vec::new(), Vec::new());
    for (index, object) in std::mem::take(&mut instances.objects).into_iter().enumerate() {
        places.push(objects.len());
        objects.push(object);
        while let Some((_, more)) = contents.next_if(|(job, _)| job.after == index) {
            let renumbered = |it: Object| Object { host: it.host.map(|host| places[host]), ..it };
            objects.extend(more.into_iter().map(renumbered));
        }
    }
    places.push(objects.len());
    instances.objects = objects;
    instances.planes.iter_mut().for_each(|(index, _)| *index = places[*index]);
    for Group { objects, .. } in groups {
        *objects = places[objects.start]..places[objects.end];
    }
}

/// A different seed for each copy. The first keeps `seed`, to match the generator run on its own.
pub fn seed_of_copy(seed: u64, copy: usize) -> u64 {
    if copy == 0 { seed } else { xxh3_64_with_seed(&(copy as u64).to_le_bytes(), seed) }
}

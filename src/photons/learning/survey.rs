//! The first guess at where photons are wanted: wherever the camera's paths go.

use super::log::{Visit, sorted};
use crate::math::{double, single};
use crate::optics::MaterialKind;
use crate::sampling::{Aim, Target};
use crate::world::{World, WorldObject};
use ultraviolet::DVec3;

/// The objects that get targets of their own. Each target costs every photon a little.
const MOST_OBJECTS: usize = 6;
/// Each of the rings around the view is this many times as wide as the last.
const RING_GROWTH: f32 = 8.0;

/// Targets on the objects that may bend or mirror light, around all that the paths met, and in ever
/// wider rings that hold the whole world.
pub fn first_guess(world: &World, visits: &[Visit]) -> Aim {
    let visits = sorted(visits);
    let is_specular = |object: &WorldObject| {
        !matches!(world.materials[object.material].kind, MaterialKind::Diffuse { .. })
    };
    let mut targets = on_objects(world, &visits, is_specular, 0.5);
    let view = shells(&visits, [0.5, 0.9], 0.35);
    let centre = double(view[1].centre);
    let reach = |object: &WorldObject| {
        (object.bounds.centre() - centre).mag() + object.bounds.size().mag() / 2.0
    };
    let farthest = world.objects.iter().map(reach).fold(0.0, f64::max) as f32;
    let mut ring = Target { radius: view[1].radius.max(farthest * 1e-8), weight: 0.2, ..view[1] };
    targets.extend(view);
    loop {
        ring = Target { radius: ring.radius * RING_GROWTH, weight: ring.weight / 2.0, ..ring };
        targets.push(ring);
        if ring.radius >= farthest {
            return Aim::new(targets);
        }
    }
}

/// Targets around the spheres that the paths met.
pub fn clouds(world: &World, visits: &[Visit]) -> Aim {
    let has_spheres =
        |object: &WorldObject| object.is_dielectric && !world.spheres_of(object).is_empty();
    let visits: Vec<Visit> = sorted(visits)
        .into_iter()
        .filter(|visit| has_spheres(&world.objects[visit.object as usize]))
        .collect();
    let all =
        shells(&visits, [0.9], 0.3).map(|target| Target { radius: target.radius * 1.5, ..target });
    Aim::new(on_objects(world, &visits, has_spheres, 0.7).into_iter().chain(all))
}

/// Two targets for each of the objects that matter most, with weights that sum to `share`.
fn on_objects(
    world: &World,
    visits: &[Visit],
    wanted: impl Fn(&WorldObject) -> bool,
    share: f32,
) -> Vec<Target> {
    let by_object = visits.chunk_by(|a, b| a.object == b.object);
    let weigh = |visits: &[Visit]| visits.iter().map(|visit| visit.importance).sum::<f32>().sqrt();
    let mut objects: Vec<(f32, &[Visit])> = by_object
        .filter(|visits| wanted(&world.objects[visits[0].object as usize]))
        .map(|visits| (weigh(visits), visits))
        .collect();
    objects.sort_by(|a, b| b.0.total_cmp(&a.0));
    objects.truncate(MOST_OBJECTS);
    let total: f32 = objects.iter().map(|object| object.0).sum();
    objects
        .into_iter()
        .flat_map(|(weight, visits)| shells(visits, [0.5, 0.95], share * weight / total))
        .collect()
}

/// Spheres about the median of the visits, a little wider than those that hold these shares of
/// them.
fn shells<const N: usize>(visits: &[Visit], shares: [f32; N], weight: f32) -> [Target; N] {
    let centre = DVec3::from([0, 1, 2].map(|axis| quantile(visits, |point| point[axis], 0.5)));
    shares.map(|share| Target {
        centre: single(centre),
        radius: 1.2 * quantile(visits, |point| (point - centre).mag(), share) as f32,
        weight: weight / N as f32,
    })
}

/// The measure below which the visits have this share of their importance, or 0 if there are none.
fn quantile(visits: &[Visit], measure: impl Fn(DVec3) -> f64, share: f32) -> f64 {
    let mut measured: Vec<_> =
        visits.iter().map(|visit| (measure(double(visit.point)), visit.importance)).collect();
    measured.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = share * measured.iter().map(|visit| visit.1).sum::<f32>();
    let reached = measured.iter().find(|visit| {
        left -= visit.1;
        left <= 0.0
    });
    reached.or(measured.last()).map_or(0.0, |visit| visit.0)
}

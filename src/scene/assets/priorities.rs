//! Choosing priorities for the dielectrics of a model, where they overlap.
//!
//! Modellers push a drink a little into its glass, and sink ice into the drink. So a container
//! wins over what floats in it, and that over the liquid. Each role gets the number of the built-in
//! material that usually plays it, and between equal numbers the smaller solid wins as always.

use super::Model;
use crate::geometry::{Mesh, MeshQuery};
use crate::math::Bounds;
use crate::optics::MaterialKind;
use ultraviolet::DVec3;

/// The most triangles of one material that are tested for lying inside another.
const SAMPLES: usize = 256;
/// Steps along a line on which a container's wall is looked for.
const STEPS: u32 = 512;
/// A liquid has at least this share of its surface in the walls of its container.
const LEAST_WETTED: f64 = 0.1;

/// The discriminant is the priority.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum DrinkRole {
    /// Wholly inside a container's own matter, as a bubble in the base of a glass is.
    Inclusion = 1,
    Container = 2,
    Floating = 3,
    Liquid = 4,
    /// Around a whole container, as the water of an ice bucket is.
    Surrounding = 5,
}

/// All the faces of one dielectric material.
struct Body<'a> {
    material: usize,
    query: MeshQuery<'a>,
    bounds: Bounds,
    samples: Vec<DVec3>,
}

/// Sets the priorities that the file did not give, and returns a note that says what was chosen.
/// A model whose dielectrics do not overlap, or that has no container, is left as it is.
pub fn choose(model: &mut Model) -> Option<String> {
    let is_solid = |&index: &usize| {
        let kind = model.materials[index].definition.as_ref().map(|it| &it.kind);
        matches!(kind, Some(MaterialKind::Dielectric(_)))
    };
    let solids: Vec<usize> = (0..model.materials.len()).filter(is_solid).collect();
    if solids.len() < 2 {
        return None;
    }
    let mut triangles = vec![Vec::new(); model.materials.len()];
    (0..).zip(&model.material_of).for_each(|(t, &material)| triangles[material as usize].push(t));
    let body = |&material: &usize| Body::new(&model.mesh, material, &triangles[material]);
    let mut roles = roles(&solids.iter().map(body).collect::<Vec<_>>());
    roles.sort();

    let mut chosen = Vec::new();
    for (role, material) in roles {
        let material = &mut model.materials[material];
        if let Some(definition) = material.definition.as_mut().filter(|it| !it.has_priority)
            && let MaterialKind::Dielectric(optics) = &mut definition.kind
        {
            optics.priority = role as u32;
            chosen.push(format!("`{}` {} ({})", material.name, optics.priority, role.name()));
        }
    }
    (!chosen.is_empty()).then(|| {
        let help = "to choose others, use `materials` in a scene, or `priority` in glTF's `extras`";
        format!("its dielectrics overlap, and were given priorities: {}; {help}", chosen.join(", "))
    })
}

/// The role of each material in or around a container that some other solid cuts into.
fn roles(bodies: &[Body]) -> Vec<(DrinkRole, usize)> {
    let mut roles = vec![None; bodies.len()];
    for (index, container) in bodies.iter().enumerate() {
        let is_near =
            |&other: &usize| other != index && bodies[other].bounds.overlaps(container.bounds);
        let near: Vec<usize> = (0..bodies.len()).filter(is_near).collect();
        let wetted = |other: usize| container.share_of(&bodies[other]);
        let held: Vec<usize> =
            near.iter().copied().filter(|&other| container.holds(&bodies[other])).collect();
        let cuts_in = |&other: &usize| 0.0 < wetted(other) && wetted(other) < 1.0;
        if !held.iter().any(cuts_in)
            || roles[index].is_some_and(|role| role != DrinkRole::Surrounding)
        {
            continue;
        }
        roles[index] = Some(DrinkRole::Container);
        let wettest = held.iter().copied().max_by(|&a, &b| wetted(a).total_cmp(&wetted(b)));
        let liquid = wettest.filter(|&wettest| wetted(wettest) >= LEAST_WETTED);
        for other in near {
            let is_around = bodies[other].bounds.join(container.bounds) == bodies[other].bounds;
            roles[other] = Some(match roles[other] {
                Some(DrinkRole::Container) => DrinkRole::Container,
                _ if wetted(other) == 1.0 => DrinkRole::Inclusion,
                _ if Some(other) == liquid => DrinkRole::Liquid,
                _ if is_around => DrinkRole::Surrounding,
                known => known.unwrap_or(DrinkRole::Floating),
            });
        }
    }
    roles.into_iter().zip(bodies).filter_map(|(role, body)| Some((role?, body.material))).collect()
}

impl<'a> Body<'a> {
    fn new(mesh: &'a Mesh, material: usize, triangles: &[u32]) -> Self {
        let faces = triangles.iter().map(|&triangle| mesh.corners(triangle as usize));
        let spread = faces.clone().step_by(triangles.len().div_ceil(SAMPLES).max(1));
        Self {
            material,
            query: MeshQuery::new(&mesh.positions, &mesh.triangles, triangles.iter().copied()),
            bounds: Bounds::of(faces.flatten()),
            samples: spread.map(|[a, b, c]| (a + b + c) / 3.0).collect(),
        }
    }

    fn contains(&self, point: DVec3) -> bool {
        self.bounds.overlaps(Bounds::of([point])) && self.query.winding(point) != 0
    }

    /// The share of another's surface that lies inside this one.
    fn share_of(&self, other: &Self) -> f64 {
        let inside = other.samples.iter().filter(|&&point| self.contains(point)).count();
        inside as f64 / other.samples.len() as f64
    }

    /// Whether the middle of another, or a point near one of its faces, lies in a hollow of this
    /// one: outside its matter, but with some of that in five of the six directions.
    fn holds(&self, other: &Self) -> bool {
        let (middle, reach) = (other.bounds.centre(), self.bounds.size());
        let is_hollow = |point: DVec3| {
            let is_walled = |&side: &usize| {
                let mut step = DVec3::zero();
                step[side / 2] = reach[side / 2] / f64::from(STEPS) * [1.0, -1.0][side % 2];
                (1..=STEPS).any(|steps| self.contains(point + step * f64::from(steps)))
            };
            !self.contains(point) && (0..6).filter(is_walled).count() >= 5
        };
        let spread = other.samples.iter().step_by(other.samples.len().div_ceil(4));
        is_hollow(middle) || spread.map(|&point| (point + middle) / 2.0).all(is_hollow)
    }
}

impl DrinkRole {
    fn name(self) -> &'static str {
        match self {
            Self::Inclusion => "inside the container's wall",
            Self::Container => "container",
            Self::Floating => "floating",
            Self::Liquid => "liquid",
            Self::Surrounding => "around the container",
        }
    }
}

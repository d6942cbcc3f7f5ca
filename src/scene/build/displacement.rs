//! Which other solids take some of a drink's space, or cover some of an object's surface.

use super::error::Built;
use super::solids::repaired;
use crate::geometry::{BoxTree, Mesh, MeshQuery};
use crate::math::Bounds;
use crate::optics::{Material, MaterialKind};
use crate::progress::Progress;
use crate::scene::assets::Memo;
use crate::scene::{Object, Shape};
use crate::tools::bubbles::Host;
use std::cell::OnceCell;
use ultraviolet::DVec3;

/// The placed objects, ready to be asked for their neighbours.
pub struct Solids<'a> {
    pub bodies: &'a [Object],
    materials: &'a [Material],
    pub memo: &'a Memo,
    progress: &'a dyn Progress,
    bounds: Vec<Bounds>,
    tree: BoxTree,
    /// The closed part of each opaque mesh that has been asked for.
    closed: Vec<OnceCell<Mesh>>,
}

impl<'a> Solids<'a> {
    pub fn new(
        bodies: &'a [Object],
        materials: &'a [Material],
        memo: &'a Memo,
        progress: &'a dyn Progress,
    ) -> Self {
        let bounds: Vec<Bounds> = bodies.iter().map(Object::extent).collect();
        let may_be_solid = |&index: &u32| {
            let body = &bodies[index as usize];
            !body.is_plane && !matches!(materials[body.material].kind, MaterialKind::Thin { .. })
        };
        let solids = (0..bodies.len() as u32).filter(may_be_solid);
        let tree = BoxTree::new(solids, |index| bounds[index as usize]);
        let closed = vec![OnceCell::new(); bodies.len()];
        Self { bodies, materials, memo, progress, bounds, tree, closed }
    }

    /// The solids that win where they overlap a dielectric: those of a lower priority number, or
    /// of the same and no larger. If either is opaque or has no priority, the other solid wins
    /// unless it encloses the dielectric, as a room does.
    pub fn displacing(&self, host: usize) -> Built<Vec<Host<'_>>> {
        let mut solids = Vec::new();
        for other in self.near(&[host]) {
            let is_around = |solid: &Host| encloses(solid, self.bounds[host]);
            match [other, host].map(|index| self.priority(index)) {
                [0, _] | [_, 0] => solids.extend(self.solid(other)?.filter(|it| !is_around(it))),
                _ if self.bodies[other].material == self.bodies[host].material => {}
                [theirs, own] if theirs > own => {}
                [theirs, own] if theirs == own && self.volume(other) > self.volume(host) => {}
                _ => solids.extend(self.solid(other)?),
            }
        }
        Ok(solids)
    }

    /// The dielectrics that may wet some of an object, but for those that all of it lies in.
    pub fn covering(&self, parts: &[usize]) -> Vec<Host<'_>> {
        let whole = parts.iter().map(|&part| self.bounds[part]).fold(Bounds::EMPTY, Bounds::join);
        let others = self.near(parts).into_iter().map(|other| &self.bodies[other]);
        let solids = others.filter(|other| self.materials[other.material].dielectric().is_some());
        solids.flat_map(|solid| hosts(&solid.shape)).filter(|it| !encloses(it, whole)).collect()
    }

    /// The other objects whose boxes overlap one of `own`. They are sorted by name, as the order of
    /// the file must not matter.
    fn near(&self, own: &[usize]) -> Vec<usize> {
        let mut near = Vec::new();
        for region in own.iter().map(|&index| self.bounds[index]) {
            self.tree.near(region, |other| near.push(other as usize));
        }
        let meets =
            |other: usize| own.iter().any(|&it| self.bounds[it].overlaps(self.bounds[other]));
        near.retain(|&other| !own.contains(&other) && meets(other));
        near.sort_by_key(|&other| (&self.bodies[other].name, other));
        near.dedup();
        near
    }

    /// 0 if it has no priority, or is opaque.
    fn priority(&self, index: usize) -> u32 {
        self.materials[self.bodies[index].material].dielectric().map_or(0, |it| it.priority)
    }

    /// The volume of its mesh, or of its largest sphere.
    fn volume(&self, index: usize) -> f64 {
        hosts(&self.bodies[index].shape).map(|solid| solid.volume()).fold(0.0, f64::max)
    }

    /// An object as closed solids. An opaque mesh is repaired when it is first asked for.
    fn solid(&self, index: usize) -> Built<impl Iterator<Item = Host<'_>>> {
        let Object { shape, material, .. } = &self.bodies[index];
        if let (Shape::Mesh { mesh, .. }, None) = (shape, self.materials[*material].dielectric())
            && self.closed[index].get().is_none()
        {
            let solid = repaired(mesh.clone().into(), self.memo, self.progress)?.solid;
            self.closed[index].get_or_init(|| solid.mesh);
        }
        let closed = self.closed[index].get().map(Host::Mesh);
        Ok(hosts(shape).map(move |whole| closed.unwrap_or(whole)))
    }
}

/// A mesh, or each sphere of a list.
pub fn hosts(shape: &Shape) -> impl Iterator<Item = Host<'_>> {
    let count = if let Shape::Spheres(list) = shape { list.spheres.len() } else { 1 };
    (0..count).map(move |index| match shape {
        Shape::Mesh { mesh, .. } => Host::Mesh(mesh),
        Shape::Spheres(list) => {
            let sphere = &list.spheres[index];
            Host::Ball { centre: list.centre(sphere), radius: sphere.radius.into() }
        }
    })
}

/// Whether a solid holds the middle of a box and of each of its faces.
fn encloses(solid: &Host, bounds: Bounds) -> bool {
    let reach =
        [DVec3::unit_x(), DVec3::unit_y(), DVec3::unit_z()].map(|it| it * bounds.size() * 0.499);
    let offsets = reach.into_iter().flat_map(|offset| [offset, -offset]).chain([DVec3::zero()]);
    let mut points = offsets.map(|offset| bounds.centre() + offset);
    let around = solid.bounds();
    match *solid {
        Host::Ball { centre, radius } => points.all(|point| (point - centre).mag() < radius),
        // Most neighbours are too small for it, and need no tree.
        Host::Mesh(_) if !points.clone().all(|it| around.overlaps(Bounds::of([it]))) => false,
        Host::Mesh(mesh) => {
            let all = 0..mesh.triangles.len() as u32;
            let query = MeshQuery::new(&mesh.positions, &mesh.triangles, all);
            points.all(|point| query.winding(point) > 0)
        }
    }
}

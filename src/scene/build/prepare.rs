//! An object checked and divided by material, but not yet repaired, copied or filled.

use super::bubbles::{FillingSpec, droplets};
use super::error::{At, Built};
use super::local::LocalShape;
use super::materials::MaterialTable;
use super::parts::{self, Part};
use super::placement::{Placement, placements};
use super::ranges::{ANGLE, POSITIVE};
use super::shapes;
use crate::progress::Progress;
use crate::scene::ObjectSpec;
use crate::scene::assets::Assets;
use crate::tools::bubbles::Droplets;
use ultraviolet::DVec3;

/// All of an object but its geometry.
pub struct PreparedObject {
    pub name: String,
    /// One for each copy.
    pub placements: Vec<Placement>,
    /// Whether its copies are numbered in their names.
    pub has_copies: bool,
    /// The crease angle, in degrees, for faces without normals.
    pub smooth: Option<f64>,
    /// How far its open sheets are extruded, in the scene's units.
    pub depth: Option<f64>,
    /// Its own scale, without that of a copy.
    pub scale: DVec3,
    /// At most one for each part.
    pub fillings: Vec<FillingSpec>,
    /// With the number of their material.
    pub droplets: Option<(Droplets, usize)>,
}

impl PreparedObject {
    pub fn name_of_copy(&self, copy: usize) -> String {
        if self.has_copies { format!("{}[{}]", self.name, copy + 1) } else { self.name.clone() }
    }

    /// Whether what is generated for it depends on the other objects.
    pub fn needs_neighbours(&self) -> bool {
        self.droplets.is_some() || self.fillings.iter().any(FillingSpec::starts_on_walls)
    }
}

/// An object's geometry. It is kept apart so that the last copy can take it without cloning.
pub struct PreparedShapes {
    pub whole: LocalShape,
    /// The same, divided by material.
    pub parts: Vec<Part>,
}

impl PreparedShapes {
    /// Drops `whole`, so that the parts are the geometry's only owners and need not copy it.
    pub fn into_parts(self) -> Vec<Part> {
        self.parts
    }
}

pub fn prepare(
    spec: ObjectSpec,
    name: String,
    materials: &mut MaterialTable,
    assets: &mut Assets,
    progress: &dyn Progress,
) -> Built<(PreparedObject, PreparedShapes)> {
    ANGLE.check("smooth", spec.smooth)?;
    POSITIVE.check("depth", spec.depth)?;
    let placements = placements(&spec)?;
    let whole = shapes::tessellate(&spec.geometry)?;
    let parts = parts::divide(&spec, &whole, &placements[0], materials, assets, progress)?;
    let fillings = FillingSpec::of(&spec.bubbles, &parts, materials).at("bubbles")?;
    let droplets = spec.droplets.as_ref().map(|spec| droplets(spec, &parts, materials));
    let droplets = droplets.transpose().at("droplets")?.filter(|(droplets, _)| droplets.count > 0);
    let (depth, scale) = (spec.depth, spec.transform.scale);
    let (has_copies, smooth) = (spec.copies.is_some(), spec.smooth);
    let object =
        PreparedObject { name, placements, has_copies, smooth, depth, scale, fillings, droplets };
    Ok((object, PreparedShapes { whole, parts }))
}

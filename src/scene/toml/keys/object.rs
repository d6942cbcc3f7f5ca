//! The keys of an object and of its copies.

use super::bubbles::{BubblesEntry, DropletsEntry};
use super::values::{Angle, Exactly, NonNegative, OneOrMore, Positive, Real, Triple, Vector};
use schemars::JsonSchema;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table under [[objects]]")]
pub struct ObjectEntry {
    /// What messages and `frazil explain` call it.
    pub name: Option<String>,
    /// The kind of shape.
    pub shape: ShapeName,
    /// The name of its material. A mesh without one takes those of its file.
    pub material: Option<String>,
    /// One factor or three, applied first. A negative one mirrors.
    pub scale: Option<Triple<Real>>,
    /// Degrees about x, then y, then z.
    pub rotate: Option<Vector>,
    /// Turns the object's +y toward this point, in place of `rotate`.
    pub look_at: Option<Vector>,
    /// Where the object's origin goes.
    pub position: Option<Vector>,
    /// Repeats the object. Each copy's placement is applied after the object's own.
    pub copies: Option<Vec<CopyEntry>>,
    /// One population of bubbles inside a dielectric, or a list of them.
    pub bubbles: Option<OneOrMore<BubblesEntry>>,
    /// Condensation on its outside.
    pub droplets: Option<DropletsEntry>,
    /// box: the edges along x, y and z. rectangle: those along x and z.
    pub size: Option<OneOrMore<Positive>>,
    /// box, cylinder, lathe: the radius of the edges. Default 0.
    pub rounding: Option<NonNegative>,
    /// box: displaces the surface.
    pub waves: Option<WavesEntry>,
    /// sphere, cylinder: the radius.
    pub radius: Option<Positive>,
    /// cylinder: the length along y.
    pub height: Option<Positive>,
    /// lathe: the outline to turn about y, as [radius, y] points.
    pub profile: Option<Vec<Exactly<Real, 2>>>,
    /// mesh: an .obj, .ply, .stl, .gltf or .glb file. spheres: a .csv, .npy or .ply list of
    /// x, y, z and radius.
    pub file: Option<PathBuf>,
    /// mesh: the scene's material for each material that the file names.
    pub materials: Option<BTreeMap<String, String>>,
    /// mesh: shades smoothly across edges that bend by less than this many degrees.
    pub smooth: Option<Angle>,
    /// rectangle, open mesh: makes a solid that reaches this far behind the front.
    pub depth: Option<Positive>,
    /// false: camera rays pass it. It still gives light, casts shadows and is reflected.
    pub visible: Option<bool>,
    /// true: it shows only the shadows, caustics and reflections of the other objects.
    pub catcher: Option<bool>,
}

impl ObjectEntry {
    /// The keys that every shape takes, beside `shape`.
    pub const KEYS: &[&str] = &[
        "name", "material", "scale", "rotate", "look_at", "position", "copies", "visible",
        "catcher", "droplets",
    ];

    pub fn placement(&self) -> CopyEntry {
        let Self { scale, rotate, look_at, position, .. } = *self;
        CopyEntry { scale, rotate, look_at, position }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ShapeName {
    /// A box centred on its position.
    Box,
    /// A ball.
    Sphere,
    /// A sheet in the xz plane, whose front is +y.
    Rectangle,
    /// A floor in the xz plane with no edge in sight.
    Plane,
    /// A cylinder along y, centred on its position.
    Cylinder,
    /// An outline turned about y, for glassware.
    Lathe,
    /// The triangles of a file.
    Mesh,
    /// The spheres of a list.
    Spheres,
}

impl ShapeName {
    pub fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Box => &["size", "rounding", "waves", "bubbles"],
            Self::Sphere => &["radius", "bubbles"],
            Self::Rectangle => &["size", "depth", "bubbles"],
            Self::Plane => &[],
            Self::Cylinder => &["radius", "height", "rounding", "bubbles"],
            Self::Lathe => &["profile", "rounding", "bubbles"],
            Self::Mesh => &["file", "materials", "smooth", "depth", "bubbles"],
            Self::Spheres => &["file"],
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { position = [1, 0, 0] }")]
pub struct CopyEntry {
    /// One factor or three, applied first. A negative one mirrors.
    pub scale: Option<Triple<Real>>,
    /// Degrees about x, then y, then z.
    pub rotate: Option<Vector>,
    /// Turns the copy's +y toward this point, in place of `rotate`.
    pub look_at: Option<Vector>,
    /// How far the copy is moved.
    pub position: Option<Vector>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table with `height` and `size`")]
pub struct WavesEntry {
    /// How far the surface moves.
    pub height: NonNegative,
    /// The width of a wave.
    pub size: Positive,
    /// Chooses the pattern. Default 0.
    pub seed: Option<u64>,
}

//! The tables and keys of a scene file. The comments on them are the JSON Schema's descriptions.
//!
//! A value that is wrong on its own is refused while it is read. The entries are flat structs,
//! since serde's tagged enums lose the positions of errors, and each kind lists the keys it takes.

mod background;
mod mappable;
mod material;
mod object;
mod stage;
mod values;

pub use background::BackgroundEntry;
pub use mappable::Mappable;
pub use material::{BumpType, MaterialEntry, MaterialType};
pub use object::{BubblesEntry, CopyEntry, ObjectEntry, ProfileName, ShapeName};
pub use stage::{CameraEntry, EnvironmentEntry, LightEntry, LightType, RenderEntry};
pub use values::{Fraction, NonNegative, Positive, Rgb};

use schemars::JsonSchema;
use serde::Deserialize;
use std::collections::BTreeMap;
use values::Whole;

/// The latest version of the format.
pub const VERSION: u64 = 1;

/// A frazil scene. Right-handed, y up, degrees, linear colours, any unit of length.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[schemars(title = "frazil scene", !default)]
pub struct SceneFile {
    /// The version of the scene format.
    pub version: Option<Whole<1, VERSION>>,
    /// The size and quality of the image.
    pub render: RenderEntry,
    /// The view. Left out, it frames the objects.
    pub camera: CameraEntry,
    /// The light from all around. Left out, it is black.
    pub environment: Option<EnvironmentEntry>,
    /// Materials by name. air, glass, ice and water exist already, and may be redefined.
    pub materials: BTreeMap<String, MaterialEntry>,
    /// The things in the scene.
    pub objects: Vec<ObjectEntry>,
    /// Lights with no surface. For a soft light, give an object an emissive material.
    pub lights: Vec<LightEntry>,
}

/// The JSON Schema of scene files, with which editors complete and check them.
pub fn schema() -> serde_json::Value {
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    generator.into_root_schema_for::<SceneFile>().to_value()
}

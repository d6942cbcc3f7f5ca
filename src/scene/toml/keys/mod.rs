//! The tables and keys of a scene file. The comments on them are the JSON Schema's descriptions.
//!
//! A value that is wrong on its own is refused while it is read. The entries are flat structs,
//! since serde's tagged enums lose the positions of errors, and each kind lists the keys it takes.

mod background;
mod bubbles;
mod mappable;
mod material;
mod object;
mod stage;
mod values;

pub use background::BackgroundEntry;
pub use bubbles::{BubblesEntry, DropletsEntry};
pub use mappable::Mappable;
pub use material::{BumpType, MaterialEntry, MaterialType};
pub use object::{CopyEntry, ObjectEntry, ShapeName};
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
    /// The unit of length, to which the built-in materials are converted. Default "cm".
    pub unit: Unit,
    /// The size and quality of the image.
    pub render: RenderEntry,
    /// The view. Left out, it frames the objects.
    pub camera: CameraEntry,
    /// The light from all around. Left out, it is black.
    pub environment: Option<EnvironmentEntry>,
    /// Materials by name. glass, ice, water, beer and others exist already, and may be redefined.
    pub materials: BTreeMap<String, MaterialEntry>,
    /// The things in the scene.
    pub objects: Vec<ObjectEntry>,
    /// Lights with no surface. For a soft light, give an object an emissive material.
    pub lights: Vec<LightEntry>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    /// Millimetres.
    Mm,
    /// Centimetres.
    #[default]
    Cm,
    /// Metres.
    M,
    /// Inches.
    In,
}

impl Unit {
    pub fn centimetres(self) -> f32 {
        match self {
            Self::Mm => 0.1,
            Self::Cm => 1.0,
            Self::M => 100.0,
            Self::In => 2.54,
        }
    }
}

/// The JSON Schema of scene files, with which editors complete and check them.
pub fn schema() -> serde_json::Value {
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    generator.into_root_schema_for::<SceneFile>().to_value()
}

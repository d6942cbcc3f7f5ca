//! A value for which a picture may stand.

use super::values::NonNegative;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserializer, Error, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use std::marker::PhantomData;
use std::path::PathBuf;

#[derive(Debug, JsonSchema)]
#[schemars(untagged, inline)]
pub enum Mappable<T> {
    Value(T),
    Map(MapEntry),
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MapEntry {
    /// A picture that is laid over the texture coordinates.
    pub image: PathBuf,
    /// A factor on the picture. Default 1.
    pub scale: Option<NonNegative>,
}

/// By hand, since serde's untagged enums hide the reason for an error.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Mappable<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(ValueOrMap(PhantomData))
    }
}

struct ValueOrMap<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for ValueOrMap<T> {
    type Value = Mappable<T>;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("a number, or { image = \"FILE\" }")
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Self::Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Self::Value, E> {
        T::deserialize(number.into_deserializer()).map(Mappable::Value)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        T::deserialize(text.into_deserializer()).map(Mappable::Value)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        T::deserialize(SeqAccessDeserializer::new(list)).map(Mappable::Value)
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
        MapEntry::deserialize(MapAccessDeserializer::new(table)).map(Mappable::Map)
    }
}

impl MapEntry {
    pub fn scale(&self) -> f32 {
        self.scale.map_or(1.0, |scale| scale.0 as f32)
    }
}

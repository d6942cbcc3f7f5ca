//! The value of `background`: a colour, a picture or "transparent".

use super::values::{NonNegative, Rgb};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserializer, Error, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use std::borrow::Cow;
use std::fmt;
use std::path::PathBuf;

const TRANSPARENT: &str = "transparent";

#[derive(Debug)]
pub enum BackgroundEntry {
    Transparent,
    Colour(Rgb<NonNegative>),
    Image(PathBuf),
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct BackgroundImage {
    /// A panorama if it is twice as wide as it is high, and otherwise a backplate.
    image: PathBuf,
}

impl<'de> Deserialize<'de> for BackgroundEntry {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(Forms)
    }
}

struct Forms;

fn colour<'de, D: Deserializer<'de>>(input: D) -> Result<BackgroundEntry, D::Error> {
    Rgb::deserialize(input).map(BackgroundEntry::Colour)
}

impl<'de> Visitor<'de> for Forms {
    type Value = BackgroundEntry;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a colour, the name of a picture, or \"transparent\"")
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Self::Value, E> {
        colour(number.into_deserializer())
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Self::Value, E> {
        colour(number.into_deserializer())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        colour(SeqAccessDeserializer::new(list))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
        let BackgroundImage { image } =
            Deserialize::deserialize(MapAccessDeserializer::new(table))?;
        Ok(BackgroundEntry::Image(image))
    }

    /// The name of a picture has an extension, which tells it from the other two.
    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        match text.trim() {
            _ if text.contains('.') => Ok(BackgroundEntry::Image(text.into())),
            word if word.starts_with('#') => colour(word.into_deserializer()),
            word if word.eq_ignore_ascii_case(TRANSPARENT) => Ok(BackgroundEntry::Transparent),
            word => Err(E::unknown_variant(word, &[TRANSPARENT, "#rrggbb", "picture.jpg"])),
        }
    }
}

impl JsonSchema for BackgroundEntry {
    fn schema_name() -> Cow<'static, str> {
        "Background".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [
            { "const": TRANSPARENT },
            generator.subschema_for::<Rgb<NonNegative>>(),
            generator.subschema_for::<BackgroundImage>(),
            { "type": "string" }
        ] })
    }
}

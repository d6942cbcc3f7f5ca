//! A serde deserializer for parsed TOML, whose errors are worded for a scene's author.
//!
//! Serde reports each kind of mistake through its own method of [`de::Error`], with the names that
//! it expected. The `toml` crate's deserializer flattens those to text; this one keeps them, to
//! suggest the nearest spelling. It also lets keywords be written in any case.

use crate::scene::build::BuildError;
use crate::scene::build::ranges::not_allowed;
use crate::scene::spelling;
use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, Expected, IntoDeserializer, Unexpected, Visitor};
use serde::forward_to_deserialize_any;
use std::fmt::Display;
use std::ops::Range;
use toml::Spanned;
use toml::de::DeValue;

/// A mistake in a scene file.
#[derive(Debug, thiserror::Error)]
#[error("{problem}")]
pub struct Mistake {
    pub problem: String,
    pub help: String,
    /// The bytes of the innermost key or value that holds it.
    pub span: Option<Range<usize>>,
}

impl Mistake {
    fn new(problem: impl Display, help: impl Display) -> Self {
        Self { problem: problem.to_string(), help: help.to_string(), span: None }
    }

    fn unknown(what: &str, word: &str, choices: &[&str]) -> Self {
        Self::new(format!("unknown {what} `{word}`"), spelling::advice(word, choices.to_vec()))
    }
}

impl de::Error for Mistake {
    fn custom<T: Display>(problem: T) -> Self {
        Self::new(problem, "compare it with a scene from `frazil new`")
    }

    fn invalid_type(_: Unexpected, wanted: &dyn Expected) -> Self {
        Self::new("wrong kind of value", format!("write {wanted}"))
    }

    fn invalid_value(found: Unexpected, wanted: &dyn Expected) -> Self {
        if let Unexpected::Float(number) = found
            && let BuildError::Value { problem, help, .. } =
                not_allowed(number, &wanted.to_string())
        {
            return Self::new(problem, help);
        }
        Self::new(format!("{found} is not allowed here"), format!("write {wanted}"))
    }

    fn invalid_length(_: usize, wanted: &dyn Expected) -> Self {
        Self::new("wrong number of values", format!("write {wanted}"))
    }

    fn unknown_variant(name: &str, choices: &'static [&'static str]) -> Self {
        Self::unknown("name", name, choices)
    }

    fn unknown_field(key: &str, choices: &'static [&'static str]) -> Self {
        Self::unknown("key", key, choices)
    }

    fn missing_field(key: &'static str) -> Self {
        Self::new(format!("missing key `{key}`"), "add that key to this table")
    }
}

/// Deserializes one key or value of a document.
#[derive(Clone, Copy)]
pub enum Reader<'a> {
    Key(&'a Spanned<toml::de::DeString<'a>>),
    Value(&'a Spanned<DeValue<'a>>),
}

impl<'a> Reader<'a> {
    fn value(self) -> Option<&'a DeValue<'a>> {
        match self {
            Self::Key(_) => None,
            Self::Value(value) => Some(value.get_ref()),
        }
    }

    /// Points a mistake here, unless it already points at something inside.
    fn located<T>(self, result: Result<T, Mistake>) -> Result<T, Mistake> {
        let span = match self {
            Self::Key(key) => key.span(),
            Self::Value(value) => value.span(),
        };
        result.map_err(|mistake| Mistake { span: mistake.span.or(Some(span)), ..mistake })
    }

    fn wrong_kind<T>(self, wanted: &str) -> Result<T, Mistake> {
        self.located(Err(de::Error::invalid_type(Unexpected::Other(""), &wanted)))
    }
}

impl<'de> IntoDeserializer<'de, Mistake> for Reader<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> de::Deserializer<'de> for Reader<'_> {
    type Error = Mistake;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        let value = match self {
            Self::Key(key) => return self.located(visitor.visit_str(key.get_ref())),
            Self::Value(value) => value.get_ref(),
        };
        let too_large = || Mistake::new("this number is too large", "write a smaller one");
        self.located(match value {
            DeValue::String(text) => visitor.visit_str(text),
            DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix())
                .map_or_else(|_| Err(too_large()), |number| visitor.visit_i64(number)),
            DeValue::Float(number) => (number.as_str().parse())
                .map_or_else(|_| Err(too_large()), |number| visitor.visit_f64(number)),
            DeValue::Boolean(flag) => visitor.visit_bool(*flag),
            DeValue::Datetime(_) => {
                Err(de::Error::invalid_type(Unexpected::Other("a date"), &visitor))
            }
            DeValue::Array(items) => {
                SeqDeserializer::new(items.iter().map(Reader::Value)).deserialize_any(visitor)
            }
            DeValue::Table(table) => {
                let pairs = table.iter().map(|(key, it)| (Reader::Key(key), Reader::Value(it)));
                visitor.visit_map(MapDeserializer::new(pairs))
            }
        })
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        self.located(visitor.visit_some(self))
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        let integer = self.value().and_then(DeValue::as_integer);
        match integer.and_then(|it| u64::from_str_radix(it.as_str(), it.radix()).ok()) {
            Some(number) => visitor.visit_u64(number),
            None => self.wrong_kind("a whole number, 0 or more"),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        match self.value() {
            Some(DeValue::Array(_)) => self.deserialize_any(visitor),
            _ => self.wrong_kind("a list: [1, 2, 3] for numbers, [[name]] above tables"),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        keywords: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        match self.value().and_then(DeValue::as_str) {
            Some(word) => self.located(visitor.visit_enum(word.to_lowercase().into_deserializer())),
            None => self.wrong_kind(&format!("one of \"{}\"", keywords.join("\", \""))),
        }
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct newtype_struct tuple tuple_struct map struct identifier ignored_any
    }
}

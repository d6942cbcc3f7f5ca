//! Numbers and lists that cannot hold a bad value.

use crate::optics::Colour;
use crate::scene::build::ranges;
use crate::scene::pictures::srgb_to_linear;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{F64Deserializer, MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Unexpected, Visitor};
use std::borrow::Cow;
use std::marker::PhantomData;
use ultraviolet::DVec3;

/// Implements `JsonSchema` by a schema that is written out wherever the type is used.
macro_rules! inline_schema {
    ([$($generics:tt)*] $type:ty, |$generator:pat_param| $schema:tt) => {
        impl<$($generics)*> JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    };
}

macro_rules! number {
    ($name:ident, $range:expr) => {
        #[derive(Clone, Copy, Debug)]
        pub struct $name(pub f64);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                let accepts = |number| $range.contains(number);
                input.deserialize_any(Number { wanted: $range.wanted, accepts }).map(Self)
            }
        }

        impl From<$name> for f64 {
            fn from(number: $name) -> f64 {
                number.0
            }
        }

        inline_schema!([] $name, |_| {
            "type": "number", "minimum": $range.least, "maximum": $range.most
        });
    };
}

number!(Real, ranges::REAL);
number!(Positive, ranges::POSITIVE);
number!(NonNegative, ranges::NON_NEGATIVE);
number!(Spread, ranges::SPREAD);
number!(Fraction, ranges::FRACTION);
number!(Ior, ranges::IOR);
number!(Abbe, ranges::ABBE);
number!(Anisotropy, ranges::ANISOTROPY);
number!(Noise, ranges::NOISE);
number!(Angle, ranges::ANGLE);
number!(Fov, ranges::FOV);

/// A whole number from `LEAST` to `MOST`, which may be written as 1e6.
#[derive(Clone, Copy, Debug)]
pub struct Whole<const LEAST: u64, const MOST: u64>(pub u32);

impl<'de, const LEAST: u64, const MOST: u64> Deserialize<'de> for Whole<LEAST, MOST> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let wanted = &ranges::whole_numbers(LEAST, MOST);
        let accepts = |x: f64| x.fract() == 0.0 && (LEAST as f64..=MOST as f64).contains(&x);
        input.deserialize_any(Number { wanted, accepts }).map(|number| Self(number as u32))
    }
}

inline_schema!([const LEAST: u64, const MOST: u64] Whole<LEAST, MOST>, |_| {
    "type": "integer", "minimum": LEAST, "maximum": MOST
});

struct Number<'a> {
    wanted: &'a str,
    accepts: fn(f64) -> bool,
}

impl Visitor<'_> for Number<'_> {
    type Value = f64;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(self.wanted)
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<f64, E> {
        self.visit_f64(number as f64)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<f64, E> {
        if (self.accepts)(number) {
            return Ok(number);
        }
        Err(E::invalid_value(Unexpected::Float(number), &self))
    }
}

/// A list of exactly `N` values. A plain array would drop any further ones in silence.
#[derive(Clone, Copy, Debug)]
pub struct Exactly<T, const N: usize>(pub [T; N]);

impl<'de, T: Deserialize<'de>, const N: usize> Deserialize<'de> for Exactly<T, N> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let wrong = |list: Vec<T>| D::Error::invalid_length(list.len(), &&*format!("{N} values"));
        Vec::deserialize(input)?.try_into().map(Self).map_err(wrong)
    }
}

inline_schema!([T: JsonSchema, const N: usize] Exactly<T, N>, |generator| {
    "type": "array", "items": generator.subschema_for::<T>(), "minItems": N, "maxItems": N
});

pub type Vector = Exactly<Real, 3>;

impl From<Vector> for DVec3 {
    fn from(vector: Vector) -> Self {
        vector.0.map(f64::from).into()
    }
}

/// A list, or a number or table that stands for a list of one.
#[derive(Clone, Debug)]
pub struct OneOrMore<T>(pub Vec<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for OneOrMore<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(List(PhantomData)).map(Self)
    }
}

inline_schema!([T: JsonSchema] OneOrMore<T>, |generator| {
    "anyOf": [generator.subschema_for::<T>(), generator.subschema_for::<Vec<T>>()]
});

struct List<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for List<T> {
    type Value = Vec<T>;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("a number, a list or a table, as this key needs, and no text")
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Vec<T>, E> {
        self.visit_f64(number as f64)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Vec<T>, E> {
        Ok(vec![T::deserialize(F64Deserializer::new(number))?])
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Vec<T>, A::Error> {
        Ok(vec![T::deserialize(MapAccessDeserializer::new(table))?])
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Vec<T>, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list))
    }
}

impl<T: Copy> OneOrMore<T> {
    /// `N` values, if there are that many or one to repeat.
    pub fn spread<const N: usize>(&self) -> Option<[T; N]> {
        match self.0[..] {
            [one] => Some([one; N]),
            ref list => list.try_into().ok(),
        }
    }

    fn three<E: Error>(&self) -> Result<[T; 3], E> {
        let wrong = || E::invalid_length(self.0.len(), &"one number or a list of three");
        self.spread().ok_or_else(wrong)
    }
}

/// Three numbers, or one that stands for all three.
#[derive(Clone, Copy, Debug)]
pub struct Triple<T>(pub [T; 3]);

impl<'de, T: Deserialize<'de> + Copy> Deserialize<'de> for Triple<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        OneOrMore::deserialize(input)?.three().map(Self)
    }
}

inline_schema!([T: JsonSchema] Triple<T>, |generator| {
    "anyOf": [generator.subschema_for::<T>(), generator.subschema_for::<Exactly<T, 3>>()]
});

/// A colour: three linear numbers, one for grey, or sRGB text such as "#ff8800".
#[derive(Clone, Copy, Debug)]
pub struct Rgb<T>([T; 3]);

impl<'de, T: Deserialize<'de> + Copy> Deserialize<'de> for Rgb<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        OneOrMore(input.deserialize_any(Channels(List(PhantomData)))?).three().map(Self)
    }
}

inline_schema!([T: JsonSchema] Rgb<T>, |generator| {
    "anyOf": [
        generator.subschema_for::<Triple<T>>(),
        { "type": "string", "pattern": "^#([0-9a-fA-F]{3}){1,2}$" }
    ]
});

impl<T: Into<f64>> Rgb<T> {
    pub fn colour(self) -> Colour {
        self.0.map(|channel| channel.into() as f32)
    }
}

struct Channels<T>(List<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Channels<T> {
    type Value = Vec<T>;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("a colour: [r, g, b], one number for grey, or \"#rrggbb\"")
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Vec<T>, E> {
        self.0.visit_i64(number)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Vec<T>, E> {
        self.0.visit_f64(number)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Vec<T>, A::Error> {
        self.0.visit_seq(list)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Vec<T>, E> {
        let digits = text.trim().strip_prefix('#').unwrap_or_default().chars();
        let levels = match digits.map(|digit| digit.to_digit(16)).collect::<Option<Vec<_>>>() {
            Some(digits) if digits.len() == 3 => digits.iter().map(|digit| digit * 17).collect(),
            Some(digits) if digits.len() == 6 => {
                digits.chunks(2).map(|pair| pair[0] * 16 + pair[1]).collect::<Vec<_>>()
            }
            _ => return Err(E::invalid_value(Unexpected::Str(text), &self)),
        };
        let linear = |level| f64::from(srgb_to_linear(level as u16 * 257).min(1.0));
        levels
            .into_iter()
            .map(|level| T::deserialize(F64Deserializer::new(linear(level))))
            .collect()
    }
}

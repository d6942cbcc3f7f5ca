//! The text of a scene, and errors that point into it.

use super::format::{SceneFile, VERSION};
use super::wording;
use crate::error::{Error, Result};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::Deserialize;
use std::fmt::Display;
use std::ops::Range;
use std::path::Path;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

/// A scene's text, and what errors call it.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub label: &'a Path,
    pub text: &'a str,
}

/// Parsed TOML in which each value knows its position.
pub struct Document<'a> {
    source: Source<'a>,
    root: Spanned<DeValue<'a>>,
}

/// A value in a document, at which to point when it turns out to be wrong.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    source: Source<'a>,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Source<'a> {
    pub fn parse(self) -> Result<Document<'a>> {
        let cure =
            "write each `key = value` once, with text in quotes, lists in [ ] and a point in 1.5";
        let table = DeTable::parse(self.text)
            .map_err(|why| self.error(why.span().unwrap_or_default(), why.message(), cure))?;
        let mut root = Spanned::new(table.span(), DeValue::Table(table.into_inner()));
        lower_keywords(root.get_mut());
        Ok(Document { source: self, root })
    }

    fn error(self, span: Range<usize>, fault: &str, cure: &str) -> Error {
        let span =
            self.text.floor_char_boundary(span.start)..self.text.ceil_char_boundary(span.end);
        let line = self.text[..span.start].matches('\n').count() + 1;
        let snippet = Snippet::source(self.text).annotation(AnnotationKind::Primary.span(span));
        let report =
            Group::with_level(Level::ERROR).element(snippet).element(Level::HELP.message(cure));
        Error::at_line(
            self.label,
            line,
            format!("{fault}\n{}", Renderer::plain().render(&[report])),
        )
    }
}

/// Lets the names of types, shapes and profiles be written in any case.
fn lower_keywords(value: &mut DeValue) {
    match value {
        DeValue::Array(items) => items.iter_mut().for_each(|item| lower_keywords(item.get_mut())),
        DeValue::Table(table) => {
            // The `materials` of an object map the user's own names.
            let is_object = table.contains_key("file");
            for (key, value) in table.iter_mut() {
                match (key.get_ref().as_ref(), value.get_mut()) {
                    ("type" | "shape" | "profile", DeValue::String(word)) => {
                        *word = word.to_lowercase().into()
                    }
                    ("materials", _) if is_object => {}
                    (_, inner) => lower_keywords(inner),
                }
            }
        }
        _ => {}
    }
}

impl Document<'_> {
    pub fn root(&self) -> Place<'_> {
        Place { source: self.source, value: &self.root }
    }

    /// The version is judged first, since a later one may bring keys that this one lacks.
    pub fn read(&self) -> Result<SceneFile> {
        let place = self.root().key("version");
        if let Ok(version) = u64::deserialize(ValueDeserializer::from(place.value.clone()))
            && version > VERSION
        {
            let fault =
                format!("this scene is of version {version}, and frazil reads up to {VERSION}");
            return Err(place.error(fault, "install a newer frazil"));
        }
        SceneFile::deserialize(ValueDeserializer::from(self.root.clone())).map_err(|why| {
            let (fault, cure) = wording::fault_and_cure(why.message());
            self.source.error(why.span().unwrap_or_default(), &fault, &cure)
        })
    }
}

impl<'a> Place<'a> {
    /// The value of a key, or this table if it lacks the key.
    pub fn key(self, key: &str) -> Self {
        Self { value: self.value.get_ref().get(key).unwrap_or(self.value), ..self }
    }

    /// An item of a list, or this value if it stands for a list of one.
    pub fn item(self, index: usize) -> Self {
        Self { value: self.value.get_ref().get(index).unwrap_or(self.value), ..self }
    }

    /// The value, if it is a string.
    pub fn text(self) -> &'a str {
        self.value.get_ref().as_str().unwrap_or_default()
    }

    pub fn error(self, fault: impl Display, cure: impl Display) -> Error {
        self.source.error(self.value.span(), &fault.to_string(), &cure.to_string())
    }

    /// Points here for an error that this value led to. An interruption is nobody's fault.
    pub fn blame(self, error: Error, cure: &str) -> Error {
        match error {
            Error::Cancelled => error,
            _ => self.error(error, cure),
        }
    }

    /// The value of a key that this table must have.
    pub fn needs<T>(self, value: Option<T>, key: &str, example: &str) -> Result<T> {
        value.ok_or_else(|| {
            self.error(
                format!("missing key `{key}`"),
                format!("add a line such as `{key} = {example}`"),
            )
        })
    }

    /// Refuses any key but `tag`, which gives the kind of this table, and the kind's own `keys`.
    pub fn takes_only(self, tag: &str, keys: &[&str]) -> Result<()> {
        let given = self.value.get_ref().as_table().into_iter().flat_map(|table| table.keys());
        let mut strays =
            given.filter(|key| key.get_ref() != tag && !keys.contains(&&**key.get_ref()));
        strays.next().map_or(Ok(()), |key| {
            let kind = self.key(tag).text();
            let fault = format!("`{}` does not belong to the {tag} `{kind}`", key.get_ref());
            let cure = format!("remove it; `{kind}` takes `{}`", keys.join("`, `"));
            Err(self.source.error(key.span(), &fault, &cure))
        })
    }

    /// Refuses a table that has both keys.
    pub fn not_both(self, first: &str, second: &str) -> Result<()> {
        let has = |key: &str| self.value.get_ref().get(key).is_some();
        if has(first) && has(second) {
            let fault = format!("`{first}` and `{second}` cannot be used together");
            return Err(self.key(second).error(fault, "remove one of them"));
        }
        Ok(())
    }
}

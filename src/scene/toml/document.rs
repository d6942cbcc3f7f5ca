//! The text of a scene, and errors that point into it.

use super::attachments::{Attachment, Attachments};
use super::deserializer::Reader;
use super::keys::{SceneFile, VERSION};
use super::overrides::Override;
use crate::error::{Error, Result};
use crate::scene::build::{BuildError, KeyStep};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::Deserialize;
use std::fmt::Display;
use std::ops::Range;
use std::path::Path;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// A scene's text, and what errors call it.
#[derive(Clone, Copy)]
pub struct SceneText<'a> {
    pub label: &'a Path,
    pub text: &'a str,
    pub overrides: &'a [Override],
    pub attachments: &'a Attachments,
}

/// Parsed TOML in which each value knows its position.
pub struct Document<'a> {
    source: SceneText<'a>,
    root: Spanned<DeValue<'a>>,
}

/// A value in a document. It knows its position, so that an error can show its line.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    source: SceneText<'a>,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> SceneText<'a> {
    pub fn new(label: &'a Path, text: &'a str) -> Self {
        static NONE: Attachments = Attachments::new();
        Self { label, text, overrides: &[], attachments: &NONE }
    }

    pub fn parse(self) -> Result<Document<'a>> {
        let table = DeTable::parse(self.text).map_err(|why| {
            let span = why.span().unwrap_or_default();
            let before = &self.text[..self.text.floor_char_boundary(span.start)];
            let help = if before.rsplit('\n').next().is_some_and(|line| line.contains('\\')) {
                "write a path with / or in 'single quotes': \
                 in double quotes a backslash is an escape"
            } else {
                "write each `key = value` once, \
                 with text in quotes, lists in [ ] and a point in 1.5"
            };
            self.error(span, why.message(), help)
        })?;
        let mut root = Spanned::new(table.span(), DeValue::Table(table.into_inner()));
        self.apply_overrides(&mut root)?;
        Ok(Document { source: self, root })
    }

    pub(super) fn error(self, span: Range<usize>, problem: &str, help: &str) -> Error {
        let setting = self.overrides.iter().rfind(|setting| setting.start <= span.start);
        let (text, start) = setting.map_or((self.text, 0), |it| (&it.text, it.start));
        let span =
            text.floor_char_boundary(span.start - start)..text.ceil_char_boundary(span.end - start);
        let line = text[..span.start].matches('\n').count() + 1;
        let snippet = Snippet::source(text).annotation(AnnotationKind::Primary.span(span));
        let report =
            Group::with_level(Level::ERROR).element(snippet).element(Level::HELP.message(help));
        let message = format!("{problem}\n{}", Renderer::plain().render(&[report]));
        match setting {
            Some(_) => Error::Invalid(format!("--set: {message}")),
            None => Error::at_line(self.label, line, message),
        }
    }
}

impl Document<'_> {
    pub fn root(&self) -> Node<'_> {
        Node { source: self.source, value: &self.root }
    }

    /// The version is checked first, since a later format may have keys that this one lacks.
    pub fn read(&self) -> Result<SceneFile> {
        let node = self.root().key("version");
        if let Ok(version) = u64::deserialize(Reader::Value(node.value))
            && version > VERSION
        {
            let problem =
                format!("this scene is of version {version}, and frazil reads up to {VERSION}");
            return Err(node.error(problem, "install a newer frazil"));
        }
        SceneFile::deserialize(Reader::Value(&self.root))
            .map_err(|why| self.source.error(why.span.unwrap_or_default(), &why.problem, &why.help))
    }
}

impl<'a> Node<'a> {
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

    /// What is in memory under the file name that this value gives, alone or as `{ image = NAME }`.
    pub fn attachment(self) -> Option<&'a Attachment> {
        self.source.attachments.get(self.key("image").text())
    }

    pub fn error(self, problem: impl Display, help: impl Display) -> Error {
        self.source.error(self.value.span(), &problem.to_string(), &help.to_string())
    }

    /// Points here for an error that this value led to.
    pub fn blame(self, error: Error, help: &str) -> Error {
        self.locate(BuildError::caused_by(error, help))
    }

    /// Points at the value that the builder refused, by its path from here.
    pub fn locate(self, error: BuildError) -> Error {
        let follow = |node: Self, step: &KeyStep| match step {
            KeyStep::Key(key) => node.key(key),
            KeyStep::Index(index) => node.item(*index),
        };
        match error {
            BuildError::Value { path, problem, help } => {
                path.iter().fold(self, follow).error(problem, help)
            }
            BuildError::Other(error) => error,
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
            let kind = self.key(tag).text().to_lowercase();
            let problem = format!("`{}` does not belong to the {tag} `{kind}`", key.get_ref());
            let help = format!("remove it; `{kind}` takes `{}`", keys.join("`, `"));
            Err(self.source.error(key.span(), &problem, &help))
        })
    }

    /// Refuses a table that has both keys.
    pub fn not_both(self, first: &str, second: &str) -> Result<()> {
        let has = |key: &str| self.value.get_ref().get(key).is_some();
        if has(first) && has(second) {
            let problem = format!("`{first}` and `{second}` cannot be used together");
            return Err(self.key(second).error(problem, "remove one of them"));
        }
        Ok(())
    }
}

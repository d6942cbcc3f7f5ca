//! `--set KEY=VALUE`: changing a parsed scene before it is read, so that an override is checked
//! exactly as a line of the file is.
//!
//! Each override is parsed as if it stood after the end of the file, so an error's position tells
//! whether the file or an override is at fault, and which.

use super::document::SceneText;
use crate::error::Result;
use crate::scene::spelling;
use std::ops::Range;
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

type Key<'a> = Spanned<DeString<'a>>;
type Value<'a> = Spanned<DeValue<'a>>;

pub struct Override {
    /// As the user gave it.
    pub text: String,
    /// Its position, past the end of the file.
    pub start: usize,
    /// Its key and its value, each as a line of TOML that is indented to its position.
    key_line: String,
    value_line: String,
}

impl Override {
    /// Positions the overrides one after another, after a file of `length` bytes.
    pub fn after(length: usize, texts: &[String]) -> Vec<Self> {
        let mut next = length + 2;
        let place = |text: &String| {
            let (start, (key, value)) = (next, text.split_once('=').unwrap_or((text, "")));
            next += text.len() + 2;
            // `list[0]` stands for `list.0`.
            let dotted = key.replace('[', ".").replace(']', " ");
            let key_line = format!("{}{dotted}=0", " ".repeat(start));
            let value_line = format!("{}v={value}", " ".repeat(start + key.len() - 1));
            Self { text: text.clone(), start, key_line, value_line }
        };
        texts.iter().map(place).collect()
    }

    fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    fn keys(&self) -> Option<Vec<Key<'_>>> {
        let (mut keys, mut value) =
            (Vec::new(), DeValue::Table(DeTable::parse(&self.key_line).ok()?.into_inner()));
        while let DeValue::Table(table) = value {
            let (key, inner) = table.into_iter().next()?;
            keys.push(key);
            value = inner.into_inner();
        }
        Some(keys)
    }

    /// `None` if it is empty. A shell strips quotes, so a bare word that is not TOML is text.
    fn value(&self) -> Result<Option<Value<'_>>, String> {
        let text = self.text.split_once('=').ok_or("there is no `=`")?.1.trim();
        match DeTable::parse(&self.value_line) {
            _ if text.is_empty() => Ok(None),
            Ok(line) => Ok(line.into_inner().remove("v")),
            Err(why) if text.starts_with(['[', '{', '"', '\'']) => Err(why.message().into()),
            Err(_) => Ok(Some(Spanned::new(self.span(), DeValue::String(text.into())))),
        }
    }
}

impl<'a> SceneText<'a> {
    pub(super) fn apply_overrides(self, root: &mut Value<'a>) -> Result<()> {
        for setting in self.overrides {
            let help = "write KEY=VALUE, as in camera.fov=20 or 'objects.cube.rotate=[0, 30, 0]'";
            let malformed = |problem: &str| self.error(setting.span(), problem, help);
            let value = setting.value().map_err(|problem| malformed(&problem))?;
            let keys = setting.keys().ok_or_else(|| malformed("this is not a key"))?;
            self.assign(root, &keys, value)?;
        }
        Ok(())
    }

    /// Puts `value` at the end of `keys`, making tables on the way. `None` removes the key.
    fn assign(
        self,
        node: &mut Value<'a>,
        keys: &[Key<'a>],
        value: Option<Value<'a>>,
    ) -> Result<()> {
        let Some((key, rest)) = keys.split_first() else {
            value.into_iter().for_each(|value| *node = value);
            return Ok(());
        };
        let removes = rest.is_empty() && value.is_none();
        let child = match node.get_mut() {
            DeValue::Table(table) if value.is_none() && !table.contains_key(key) => {
                let help =
                    spelling::advice(key.get_ref(), table.keys().map(|key| &**key.get_ref()));
                return Err(self.error(key.span(), "there is no such key to remove", &help));
            }
            DeValue::Table(table) if removes => {
                table.remove(key);
                return Ok(());
            }
            DeValue::Table(table) => {
                let empty = Spanned::new(key.span(), DeValue::Table(DeTable::new()));
                table.entry(key.clone()).or_insert(empty)
            }
            DeValue::Array(items) => {
                let index = self.find_item(items, key)?;
                if removes {
                    let others = items.iter().cloned().enumerate();
                    *items = others.filter(|(at, _)| *at != index).map(|(_, item)| item).collect();
                    return Ok(());
                }
                &mut items.as_mut()[index]
            }
            _ => {
                let problem = format!("`{}` is inside a value that is not a table", key.get_ref());
                return Err(self.error(key.span(), &problem, "set that whole value"));
            }
        };
        self.assign(child, rest, value)
    }

    /// The item of a list that has this `name`, or else this index.
    fn find_item(self, items: &[Value], key: &Key) -> Result<usize> {
        let names: Vec<_> =
            items.iter().map(|item| item.get_ref().get("name")?.get_ref().as_str()).collect();
        let wanted: &str = key.get_ref();
        let by_index = || wanted.parse().ok().filter(|&index| index < items.len());
        names.iter().position(|&name| name == Some(wanted)).or_else(by_index).ok_or_else(|| {
            let mut help =
                format!("give a `name`, or an index below {}, counting from 0", items.len());
            if names.iter().any(Option::is_some) {
                help = spelling::advice(wanted, names.iter().flatten().copied());
            }
            self.error(key.span(), &format!("this list has no item `{wanted}`"), &help)
        })
    }
}

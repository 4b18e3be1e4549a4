//! A client's file as JSON with comments, or as TOML: its value, and edits that keep its layout.

use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item, TableLike};

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Json,
    Toml,
}

/// Comments and trailing commas are common in these files. Any other slip is one that the client rejects too.
fn options(is_strict: bool) -> ParseOptions {
    ParseOptions {
        allow_comments: true,
        allow_trailing_commas: !is_strict,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    }
}

impl Syntax {
    pub fn of(file: &Path) -> Self {
        if file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml")) {
            Self::Toml
        } else {
            Self::Json
        }
    }

    /// The error names the place and quotes nothing, since a line may hold a token.
    pub fn parse(self, text: &str) -> Result<Value, String> {
        let value = match self {
            Self::Json => jsonc_parser::parse_to_serde_value::<Option<Value>>(text, &options(false))
                .map_err(|error| format!("is not valid JSON: {error}"))?
                .unwrap_or(json!({})),
            Self::Toml => toml_edit::de::from_str(text).map_err(|error| {
                let line = error
                    .span()
                    .and_then(|span| text.get(..span.start))
                    .map_or(1, |before| before.matches('\n').count() + 1);
                format!("is not valid TOML: {} on line {line}", error.message().trim())
            })?,
        };
        if value.is_object() { Ok(value) } else { Err("must hold one object".into()) }
    }

    pub fn has_trailing_comma(self, text: &str) -> bool {
        self == Self::Json
            && jsonc_parser::parse_to_serde_value::<Option<Value>>(text, &options(true)).is_err()
    }

    /// The text of the value at `path`, comments included. Only JSON entries are ever taken out.
    pub fn source(self, text: &str, path: &[String]) -> Option<String> {
        let root = CstRootNode::parse(text, &options(false)).ok()?.object_value()?;
        Some(path.iter().try_fold(root, |object, key| object.object_value(key))?.to_string())
    }

    pub fn set_source(self, text: &str, path: &[String], source: &str) -> Option<String> {
        let marker = json!("\u{fdd0}");
        Some(self.set(text, path, Some(&marker))?.replacen(&marker.to_string(), source, 1))
            .filter(|text| self.parse(text).is_ok())
    }

    /// Sets the value at `path`, or removes it. `None` when something on the way is not an object.
    pub fn set(self, text: &str, path: &[String], value: Option<&Value>) -> Option<String> {
        let (key, parents) = path.split_last()?;
        if self == Self::Toml {
            let mut document: DocumentMut = text.parse().ok()?;
            set_toml(document.as_table_mut(), path, value)?;
            return Some(document.to_string());
        }
        let root = CstRootNode::parse(text, &options(false)).ok()?;
        let object = parents
            .iter()
            .try_fold(root.object_value_or_create()?, |object, key| object.object_value_or_create(key))?;
        match (object.get(key), value) {
            (Some(property), Some(value)) => property.set_value(to_cst(value)),
            (Some(property), None) => property.remove(),
            (None, Some(value)) => drop(object.append(key, to_cst(value))),
            (None, None) => {}
        }
        Some(root.to_string())
    }
}

fn to_cst(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_cst).collect()),
        Value::Object(entries) => {
            CstInputValue::Object(entries.iter().map(|(key, value)| (key.clone(), to_cst(value))).collect())
        }
    }
}

fn set_toml(table: &mut dyn TableLike, path: &[String], value: Option<&Value>) -> Option<()> {
    match (path, value) {
        ([key], None) => drop(table.remove(key)),
        ([key], Some(value)) => {
            let mut new = serde::Serialize::serialize(value, toml_edit::ser::ValueSerializer::new()).ok()?;
            match table.get_mut(key).and_then(Item::as_value_mut) {
                Some(old) => {
                    *new.decor_mut() = old.decor().clone();
                    *old = new;
                }
                None => drop(
                    table.insert(key, Item::Value(new).into_table().map_or_else(|item| item, Item::Table)),
                ),
            }
        }
        ([key, rest @ ..], _) => {
            let mut unwritten = toml_edit::Table::new();
            unwritten.set_implicit(true);
            set_toml(table.entry(key).or_insert(Item::Table(unwritten)).as_table_like_mut()?, rest, value)?;
        }
        ([], _) => {}
    }
    Some(())
}

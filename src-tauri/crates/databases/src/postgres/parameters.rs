//! Sends parameters as text, which PostgreSQL reads as whichever type their place needs.

use std::error::Error;

use pegboard_api::Result;
use serde_json::Value;
use tokio_postgres::types::private::BytesMut;
use tokio_postgres::types::{Format, IsNull, Kind, ToSql, Type, to_sql_checked};

use crate::script_types::ScriptType;
use crate::statement::Parameter;

/// The type that the value would have as a literal.
pub fn type_of(parameter: &Parameter) -> Type {
    match parameter.script_type {
        Some(ScriptType::Decimal) => Type::NUMERIC,
        Some(ScriptType::DateTime) => Type::TIMESTAMP,
        Some(ScriptType::DateTimeWithZone) => Type::TIMESTAMPTZ,
        None => type_of_json(parameter),
    }
}

fn type_of_json(parameter: &Parameter) -> Type {
    match &parameter.value {
        Value::Bool(_) => Type::BOOL,
        Value::Number(number) => match number.as_i64() {
            Some(integer) if i32::try_from(integer).is_ok() => Type::INT4,
            Some(_) => Type::INT8,
            None => Type::NUMERIC,
        },
        Value::Array(_) | Value::Object(_) if parameter.is_tested => Type::JSON,
        _ if parameter.is_tested => Type::TEXT,
        _ => Type::UNKNOWN,
    }
}

#[derive(Debug)]
pub struct Text(Option<String>);

/// `kind` is the type that the server inferred.
pub fn bound(parameter: &Parameter, kind: &Type) -> Result<Text> {
    let is_json = [Type::JSON, Type::JSONB].contains(kind);
    Ok(Text(match &parameter.value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        Value::Array(items) if matches!(kind.kind(), Kind::Array(_)) => Some(array(items)),
        Value::Array(_) | Value::Object(_) if !is_json => {
            return Err(parameter
                .not_single()
                .hint("Use a list as in id = ANY(:ids), and a dict as :name::jsonb."));
        }
        other => Some(other.to_string()),
    }))
}

fn array(items: &[Value]) -> String {
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
    let element = |item: &Value| match item {
        Value::Null => "NULL".into(),
        Value::Array(inner) => array(inner),
        Value::String(text) => quoted(text),
        other => quoted(&other.to_string()),
    };
    format!("{{{}}}", Vec::from_iter(items.iter().map(element)).join(","))
}

impl ToSql for Text {
    fn to_sql(&self, _: &Type, out: &mut BytesMut) -> Result<IsNull, Box<dyn Error + Sync + Send>> {
        let Some(text) = &self.0 else { return Ok(IsNull::Yes) };
        out.extend_from_slice(text.as_bytes());
        Ok(IsNull::No)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    fn encode_format(&self, _: &Type) -> Format {
        Format::Text
    }

    to_sql_checked!();
}

//! Reading JSON that others wrote, where a value of the wrong shape counts as empty.

use serde_json::Value;

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map(Vec::as_slice).unwrap_or_default()
}

pub fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}

/// A lone text counts as a list of one.
pub fn strings(list: &Value) -> impl Iterator<Item = &str> {
    items(list).iter().chain([list]).filter_map(Value::as_str)
}

/// A string as it is, nothing for null, and anything else as JSON.
pub fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// An integer beyond 64 bits is exact only in the text that it came in.
pub fn may_be_rounded(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(may_be_rounded),
        Value::Object(entries) => entries.values().any(may_be_rounded),
        _ => value.is_f64() && value.as_f64().is_some_and(|number| number.abs() >= i64::MAX as f64),
    }
}

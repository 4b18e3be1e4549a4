//! Runtime expressions, alone and inside texts. They are read from one JSON value, the scope.

use serde_json::{Map, Value};

use crate::body::{essence, is_json};
use crate::{entries, items, text};

const ROOTS: [&str; 11] = [
    "url",
    "method",
    "statusCode",
    "request",
    "response",
    "inputs",
    "outputs",
    "steps",
    "workflows",
    "sourceDescriptions",
    "components",
];

pub fn is_expression(text: &str) -> bool {
    text.strip_prefix('$')
        .and_then(|rest| rest.split(['.', '#', '[']).next())
        .is_some_and(|root| ROOTS.contains(&root))
}

/// Null where it leads nowhere.
pub fn evaluate<'a>(expression: &str, scope: &'a Value) -> &'a Value {
    let (path, pointer) = expression
        .trim()
        .trim_start_matches('$')
        .split_once('#')
        .unwrap_or((expression.trim().trim_start_matches('$'), ""));
    let path = if path.starts_with("request.header.") || path.starts_with("response.header.") {
        path.to_lowercase()
    } else {
        path.into()
    };
    let (path, mut value) = (path.replace('[', ".").replace(']', ""), scope);
    let mut rest = path.as_str();
    while !rest.is_empty() {
        // A name may hold dots, so the longest that exists wins.
        let ends = rest.match_indices('.').map(|(at, _)| at).take(20).chain([rest.len()]);
        let found = ends
            .filter_map(|end| {
                Some((
                    end,
                    value.get(&rest[..end]).or_else(|| value.get(rest[..end].parse::<usize>().ok()?))?,
                ))
            })
            .last();
        let Some((end, inner)) = found else { return &Value::Null };
        (value, rest) = (inner, rest.get(end + 1..).unwrap_or_default());
    }
    value.pointer(pointer).unwrap_or(&Value::Null)
}

/// Each stretch of plain text, and the `{$expression}` that follows it.
fn pieces(mut template: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    std::iter::from_fn(move || {
        let found = template.split_once("{$").and_then(|(before, rest)| Some((before, rest.find('}')?)));
        let (before, expression, rest) = match found {
            _ if template.is_empty() => return None,
            Some((before, length)) => (
                before,
                Some(&template[before.len() + 1..][..=length]),
                &template[before.len() + length + 3..],
            ),
            None => (template, None, ""),
        };
        template = rest;
        Some((before, expression))
    })
}

/// Every expression in a value.
pub fn mentioned(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) if is_expression(text) => vec![text],
        Value::String(text) => pieces(text).filter_map(|(_, expression)| expression).collect(),
        _ => items(value).iter().chain(entries(value).map(|(_, entry)| entry)).flat_map(mentioned).collect(),
    }
}

pub fn interpolate(template: &str, scope: &Value, escape: impl Fn(&str) -> String) -> String {
    pieces(template)
        .map(|(before, expression)| {
            before.to_owned()
                + &expression.map(|each| escape(&text(evaluate(each, scope)))).unwrap_or_default()
        })
        .collect()
}

/// A key whose expression leads nowhere is left out.
pub fn fill(value: &Value, scope: &Value) -> Value {
    match value {
        Value::String(text) if is_expression(text) => evaluate(text, scope).clone(),
        Value::String(text) => match pieces(text).next() {
            Some(("", Some(only)))
                if only.len() + 2 == text.len()
                    && let whole @ (Value::Array(_) | Value::Object(_)) = evaluate(only, scope) =>
            {
                whole.clone()
            }
            _ => interpolate(text, scope, str::to_owned).into(),
        },
        Value::Array(values) => values.iter().map(|each| fill(each, scope)).collect(),
        Value::Object(fields) => {
            let filled = fields.iter().map(|(key, each)| (key.clone(), fill(each, scope)));
            Map::from_iter(filled.filter(|(key, each)| !each.is_null() || fields[key].is_null())).into()
        }
        other => other.clone(),
    }
}

/// A payload that is written as text is filled so that a value cannot change its structure.
pub fn fill_payload(payload: &Value, content_type: &str, scope: &Value) -> Result<Value, String> {
    let Some(template) = payload.as_str().filter(|text| !is_expression(text)) else {
        return Ok(fill(payload, scope));
    };
    if is_json(content_type) || content_type.is_empty() && template.trim_start().starts_with(['{', '[']) {
        // An expression that stands where a value would becomes a string that is only that expression.
        let (mut quoted, mut is_in_string, mut is_escaped) = (String::new(), false, false);
        for (before, expression) in pieces(template) {
            for c in before.chars() {
                is_in_string ^= c == '"' && !is_escaped;
                is_escaped = c == '\\' && !is_escaped;
            }
            quoted += before;
            quoted.extend(expression.map(|each| {
                if is_in_string { format!("{{{each}}}") } else { Value::from(each).to_string() }
            }));
        }
        return serde_json::from_str(&quoted)
            .map(|parsed| fill(&parsed, scope))
            .map_err(|error| format!("its payload is not JSON: {error}"));
    }
    let essence = essence(content_type);
    let escape = |value: &str| match essence.as_str() {
        "application/x-www-form-urlencoded" => crate::styles::escape(value),
        xml if xml.ends_with("xml") => value
            .chars()
            .map(|c| if "&<>\"'".contains(c) { format!("&#{};", c as u32) } else { c.into() })
            .collect(),
        _ => value.into(),
    };
    Ok(interpolate(template, scope, escape).into())
}

#[test]
fn a_value_cannot_change_a_payload_and_no_text_panics() {
    use serde_json::json;
    let mut random = fastrand::Rng::with_seed(3);
    let parts = ["\"", "\\", "{$", "}", "inputs", "$inputs.a", ".", "#/", "[0]", "é", ",", "{"];
    for _ in 0..3000 {
        let text: String = (0..random.usize(..7)).map(|_| parts[random.usize(..parts.len())]).collect();
        let scope = json!({"inputs": {"a": text, "b.c": [1]}});
        let template = json!(r#"{"in": "\"<{$inputs.a}>", "out": {$inputs.a}, "n": {$inputs.b.c[0]}}"#);
        assert_eq!(
            fill_payload(&template, "application/json", &scope),
            Ok(json!({"in": format!("\"<{text}>"), "out": text, "n": 1}))
        );
        fill_payload(&json!(text), "application/json", &scope).ok();
        fill(&json!(text), &scope);
    }
}

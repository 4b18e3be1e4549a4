//! The functions of JMESPath.

use std::cmp::Ordering;

use jmespath::ast::Ast;
use pegboard_api::{Error, Result};

use super::data::{Data, Members};
use super::evaluation::{Evaluation, order, text_bytes};
use super::number::Number;

/// How each is called, for the error when it is called otherwise.
const SIGNATURES: [&str; 26] = [
    "abs(number)",
    "avg(numbers)",
    "ceil(number)",
    "contains(array or string, value)",
    "ends_with(string, string)",
    "floor(number)",
    "join(string, strings)",
    "keys(object)",
    "length(string, array or object)",
    "map(&expression, array)",
    "max(numbers or strings)",
    "max_by(array, &expression of numbers or strings)",
    "merge(object, ...)",
    "min(numbers or strings)",
    "min_by(array, &expression of numbers or strings)",
    "not_null(value, ...)",
    "reverse(array or string)",
    "sort(numbers or strings)",
    "sort_by(array, &expression of numbers or strings)",
    "starts_with(string, string)",
    "sum(numbers)",
    "to_array(value)",
    "to_number(value)",
    "to_string(value)",
    "type(value)",
    "values(object)",
];

pub fn call(evaluation: &mut Evaluation, name: &str, arguments: &[Ast], data: &Data) -> Result<Data> {
    let mut values = Vec::new();
    let mut expression = None;
    for (place, argument) in arguments.iter().enumerate() {
        match (name, place, argument) {
            ("map", 0, Ast::Expref { ast, .. })
            | ("sort_by" | "min_by" | "max_by", 1, Ast::Expref { ast, .. }) => {
                expression = Some(ast);
            }
            _ => values.push(evaluation.evaluate(argument, data)?),
        }
    }
    // These look at a part of their argument only.
    if !matches!(name, "length" | "type" | "not_null" | "to_array") {
        for value in &values {
            spend_on(evaluation, value)?;
        }
    }
    let result = match (expression, &values[..]) {
        (Some(expression), [Data::Array(items)]) => {
            let mapped = evaluation.map(expression, items)?;
            if name == "map" {
                Some(Data::Array(mapped.into()))
            } else {
                spend_on_items(evaluation, &mapped)?;
                by_order(name.trim_end_matches("_by"), items, &mapped)
            }
        }
        (Some(_), _) => None,
        (None, _) => apply(evaluation, name, &values)?,
    };
    result.ok_or_else(|| misuse(name, &values))
}

/// Pays for one pass over an argument.
fn spend_on(evaluation: &mut Evaluation, value: &Data) -> Result<()> {
    match value {
        Data::Array(items) => spend_on_items(evaluation, items),
        Data::Object(members) => members.keys().try_for_each(|key| evaluation.spend_on_text(key.len())),
        _ => evaluation.spend_on_text(text_bytes(value)),
    }
}

fn spend_on_items(evaluation: &mut Evaluation, items: &[Data]) -> Result<()> {
    items.iter().try_for_each(|item| evaluation.spend_on_text(text_bytes(item)))
}

/// None if no function of that name takes such values.
fn apply(evaluation: &mut Evaluation, name: &str, values: &[Data]) -> Result<Option<Data>> {
    let count = |count: usize| Data::Number(Number::from_integer(count as i128));
    Ok(Some(match (name, values) {
        ("abs", [Data::Number(number)]) => Data::Number(number.abs()),
        ("ceil", [Data::Number(number)]) => Data::Number(number.rounded(f64::ceil)?),
        ("floor", [Data::Number(number)]) => Data::Number(number.rounded(f64::floor)?),
        ("avg", [Data::Array(items)]) if items.is_empty() => Data::Null,
        ("avg", [Data::Array(items)]) => {
            let Some(total) = sum(items)? else { return Ok(None) };
            Data::Number(Number::from_float(total.to_float() / items.len() as f64)?)
        }
        ("sum", [Data::Array(items)]) => return Ok(sum(items)?.map(Data::Number)),
        ("min" | "max" | "sort", [Data::Array(items)]) => return Ok(by_order(name, items, items)),
        ("contains", [Data::Array(items), wanted]) => Data::Bool(contains(evaluation, items, wanted)?),
        ("contains", [Data::Text(text), Data::Text(part)]) => Data::Bool(text.contains(&**part)),
        ("contains", [Data::Text(_), _]) => Data::Bool(false),
        ("starts_with", [Data::Text(text), Data::Text(start)]) => Data::Bool(text.starts_with(&**start)),
        ("ends_with", [Data::Text(text), Data::Text(end)]) => Data::Bool(text.ends_with(&**end)),
        ("join", [Data::Text(glue), Data::Array(items)]) => {
            evaluation.spend_on_text(glue.len().saturating_mul(items.len()))?;
            return Ok(join(glue, items));
        }
        ("keys", [Data::Object(members)]) => Data::Array(members.keys().cloned().map(Data::Text).collect()),
        ("values", [Data::Object(members)]) => Data::Array(members.values().cloned().collect()),
        ("merge", [_, ..]) => return Ok(merge(values)),
        ("length", [Data::Text(text)]) => {
            evaluation.spend_on_text(text.len())?;
            count(text.chars().count())
        }
        ("length", [Data::Array(items)]) => count(items.len()),
        ("length", [Data::Object(members)]) => count(members.len()),
        ("reverse", [Data::Text(text)]) => Data::Text(String::from_iter(text.chars().rev()).into()),
        ("reverse", [Data::Array(items)]) => Data::Array(items.iter().rev().cloned().collect()),
        ("not_null", [_, ..]) => {
            values.iter().find(|value| !matches!(value, Data::Null)).cloned().unwrap_or(Data::Null)
        }
        ("to_array", [same @ Data::Array(_)])
        | ("to_number", [same @ Data::Number(_)])
        | ("to_string", [same @ Data::Text(_)]) => same.clone(),
        ("to_array", [_]) => Data::Array(values.into()),
        ("to_number", [Data::Text(text)]) => to_number(text).map_or(Data::Null, Data::Number),
        ("to_number", [_]) => Data::Null,
        ("to_string", [value]) => {
            let json = value.to_compact_json()?;
            evaluation.spend_on_text(json.len())?;
            Data::Text(json.into())
        }
        ("type", [value]) => Data::Text(value.type_name().into()),
        _ => return Ok(None),
    }))
}

/// `min`, `max` or `sort` of `items` by their `keys`. None unless those are all numbers or all texts.
fn by_order(name: &str, items: &[Data], keys: &[Data]) -> Option<Data> {
    let has_order = keys.iter().all(|key| matches!(key, Data::Number(_)))
        || keys.iter().all(|key| matches!(key, Data::Text(_)));
    if !has_order {
        return None;
    }
    let compare = |left: &usize, right: &usize| order(&keys[*left], &keys[*right]).unwrap_or(Ordering::Equal);
    let item = |place: usize| items[place].clone();
    let mut places = Vec::from_iter(0..items.len());
    Some(match name {
        "min" => places.into_iter().min_by(compare).map_or(Data::Null, item),
        // Of equal ones, `max_by` takes the last, and Python the first.
        "max" => places.into_iter().rev().max_by(compare).map_or(Data::Null, item),
        _ => {
            places.sort_by(compare);
            Data::Array(places.into_iter().map(item).collect())
        }
    })
}

fn sum(items: &[Data]) -> Result<Option<Number>> {
    let mut numbers = Vec::new();
    for item in items {
        let Data::Number(number) = item else { return Ok(None) };
        numbers.push(number);
    }
    Number::sum(&numbers).map(Some)
}

fn contains(evaluation: &mut Evaluation, items: &[Data], wanted: &Data) -> Result<bool> {
    for item in items {
        if evaluation.are_equal(item, wanted)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn join(glue: &str, items: &[Data]) -> Option<Data> {
    let mut texts = Vec::new();
    for item in items {
        let Data::Text(text) = item else { return None };
        texts.push(&**text);
    }
    Some(Data::Text(texts.join(glue).into()))
}

fn merge(objects: &[Data]) -> Option<Data> {
    let mut merged = Members::new();
    for object in objects {
        let Data::Object(members) = object else { return None };
        merged.extend(Members::clone(members));
    }
    Some(Data::Object(merged.into()))
}

/// As Python reads it, so `007` and `+1.5` are numbers too.
fn to_number(text: &str) -> Option<Number> {
    let text = text.trim();
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Number::from_float(text.parse().ok()?).ok();
    }
    let sign = if text.starts_with('-') { "-" } else { "" };
    Some(match digits.trim_start_matches('0') {
        "" => Number::from_integer(0),
        significant => Number::from_token(&format!("{sign}{significant}")),
    })
}

fn misuse(name: &str, values: &[Data]) -> Error {
    let name_in = |signature: &'static str| signature.split('(').next().unwrap_or_default();
    let Some(signature) = SIGNATURES.into_iter().find(|signature| name_in(signature) == name) else {
        return Error::invalid(format!("JMESPath has no function {name}"))
            .suggest(name, SIGNATURES.map(name_in));
    };
    let given = Vec::from_iter(values.iter().map(Data::type_name)).join(", ");
    Error::invalid(format!("{name} cannot take what it was given ({given})"))
        .hint(format!("It is called as {signature}."))
}

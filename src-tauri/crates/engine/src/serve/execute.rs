//! One call from a command line or an HTTP request, where values come as text.

use crate::run::call::{Call, call_alone};
use crate::run::{Run, Snapshot};
use crate::sources::HasOperation;
use crate::sources::catalog::LOAD_TIMEOUT;
use pegboard_tools::{Output, Tool, pick_key};
use std::sync::Arc;
use std::time::Duration;

use pegboard_api::text::fold;
use pegboard_api::{Error, ErrorCode, ExecuteRequest, Result};
use pegboard_openapi::Location;
use serde_json::{Map, Value, json};

fn allows(schema: &Value, kind: &str) -> bool {
    let mut choices = ["anyOf", "oneOf"].into_iter().flat_map(|key| schema[key].as_array()).flatten();
    schema["type"] == kind
        || schema["type"].as_array().is_some_and(|kinds| kinds.contains(&json!(kind)))
        || choices.any(|choice| allows(choice, kind))
}

/// A text stays one where its parameter takes texts. A list may be JSON, or have commas.
fn typed(value: Value, schema: &Value) -> Value {
    let Value::String(text) = &value else { return value };
    let is_a_choice = schema["enum"].as_array().is_some_and(|choices| choices.contains(&value));
    match serde_json::from_str(text) {
        Ok(list @ Value::Array(_)) if allows(schema, "array") => list,
        Ok(map @ Value::Object(_)) if allows(schema, "object") && schema["format"] != "binary" => map,
        _ if allows(schema, "string") || is_a_choice => value,
        _ if allows(schema, "array") => {
            text.split(',').map(|item| typed(item.into(), &schema["items"])).collect()
        }
        parsed => parsed.unwrap_or(value),
    }
}

fn arguments(
    tool: &Tool,
    in_path: &[String],
    ExecuteRequest { mut flags, body, .. }: ExecuteRequest,
) -> Result<Map<String, Value>> {
    let parameters = &tool.parameters().all;
    let places = match tool.operation() {
        Some(operation) => Vec::from_iter(
            operation
                .parameters
                .iter()
                .filter(|each| each.location == Location::Path)
                .map(|each| &each.argument),
        ),
        None => tool.parameters().required_first().map(|each| &each.name).collect(),
    };
    let named = |key: String| match pick_key(
        &key,
        parameters.iter().map(|each| [each.name.as_str(), &each.call_as]),
        key != "body",
    )[..]
    {
        [at] => (parameters[at].name.clone(), &parameters[at].schema),
        _ => (key, &Value::Null),
    };
    // In `--force 7`, the command line could not know that the flag takes no value.
    let mut in_path = in_path.to_vec();
    for (key, value) in &mut flags {
        let schema = named(key.clone()).1;
        if let Some(word) =
            value.as_str().filter(|word| schema["type"] == "boolean" && !["true", "false"].contains(word))
            && in_path.len() < places.len()
        {
            in_path.push(word.into());
            *value = true.into();
        }
    }
    if let Some(extra) = in_path.get(places.len()) {
        return Err(Error::invalid(format!("{} has no place for the value {extra}", tool.name))
            .hint(format!("Signature: {}", tool.signature())));
    }
    let mut grouped = indexmap::IndexMap::<String, (Vec<Value>, &Value)>::new();
    for (key, value) in places.into_iter().cloned().zip(in_path.iter().map(|word| json!(word))).chain(flags) {
        let (name, schema) = named(key);
        if let Some(text) = value.as_str().filter(|text| {
            name == "body" && !allows(schema, "string") && text.trim_start().starts_with(['{', '['])
        }) {
            serde_json::from_str::<Value>(text)
                .map_err(|error| Error::invalid(format!("The body is not JSON: {error}")))?;
        }
        grouped.entry(name).or_insert((Vec::new(), schema)).0.push(value);
    }
    let joined = |(name, (mut values, schema)): (String, (Vec<Value>, &Value))| match values.len() {
        1 => (name, typed(values.remove(0), schema)),
        _ => (name, values.into_iter().map(|value| typed(value, &schema["items"])).collect()),
    };
    let mut arguments = Map::from_iter(grouped.into_iter().map(joined));
    // For a tool without a body, a body holds its arguments.
    let stray =
        parameters.iter().all(|each| each.name != "body").then(|| arguments.shift_remove("body")).flatten();
    match (body.or(stray), tool.operation().and_then(|operation| operation.body_argument())) {
        (Some(body), Some(name)) => drop(arguments.insert(name.into(), body)),
        (Some(Value::Object(fields)), None) => arguments.extend(fields),
        (Some(_), None) => {
            return Err(Error::invalid(format!(
                "The body for {} must be a JSON object of its arguments",
                tool.name
            )));
        }
        (None, _) => {}
    }
    Ok(arguments)
}

/// Whether a word that names a pack that gives way is also a user's name for a tool.
async fn is_bare_name(run: &Run, snapshot: &Snapshot, word: &str) -> bool {
    snapshot.registry.first_named(word).is_some_and(|pack| pack.gives_way())
        && !run.resolve(snapshot, word).await.is_err_and(|error| error.code == ErrorCode::NotFound)
}

/// The tool that the first words name, the name to call it by, and the other words.
async fn named_by<'w>(
    run: &Run,
    snapshot: &Snapshot,
    words: &'w [String],
) -> Result<(Arc<Tool>, String, &'w [String])> {
    let (name, rest) = match words {
        _ if words.first().is_none_or(String::is_empty) => {
            return Err(Error::new(ErrorCode::MissingParameters, "Name a tool"));
        }
        [first, rest @ ..] if is_bare_name(run, snapshot, first).await => (first.clone(), rest),
        [pack, group, rest @ ..] if let Some(named) = snapshot.registry.packs_named(pack).last() => {
            let is_it =
                |tool: &&Arc<Tool>| match (tool.operation(), rest.first().map(|command| fold(command))) {
                    (Some(operation), Some(command)) => {
                        fold(&operation.group) == fold(group)
                            && [&operation.command]
                                .into_iter()
                                .chain(&operation.aliases)
                                .any(|own| fold(own) == command)
                    }
                    (None, Some(command)) => {
                        fold(pack) == fold(group) && fold(&tool.definition.name) == command
                    }
                    (_, None) => false,
                };
            match named.tools().all.iter().find(is_it) {
                Some(tool) => (tool.name.clone(), &rest[1..]),
                None if let Some(command) = rest.first()
                    && named
                        .tools()
                        .all
                        .iter()
                        .filter_map(|tool| tool.operation())
                        .any(|each| fold(&each.group) == fold(group))
                    && named.tools().find(group)?.is_none() =>
                {
                    let in_view = run.gate(snapshot).tools(named);
                    return Err(Error::not_found(format!("{pack} {group} has no command named {command}"))
                        .suggest(
                            command,
                            in_view
                                .iter()
                                .filter_map(|tool| tool.operation())
                                .map(|each| each.command.as_str()),
                        )
                        .hint("`pegboard catalog list` shows them."));
                }
                None => (format!("{pack}:{group}"), rest),
            }
        }
        _ => (words[0].clone(), &words[1..]),
    };
    Ok((run.resolve_to_call(snapshot, &name).await?.1, name, rest))
}

/// With `whole_reply`, an operation gives `{status, headers, body}` whatever its status.
pub async fn execute_one(
    run: &Run,
    request: ExecuteRequest,
    whole_reply: bool,
) -> Result<(Arc<Tool>, Output)> {
    let words = request.words.clone();
    let first = words.first().map_or("", String::as_str);
    let snapshot = run.snapshot_for(first).await;
    futures::future::join_all(
        snapshot
            .registry
            .packs_named(first)
            .iter()
            .map(|pack| pack.source.learn_tools(run.client(), LOAD_TIMEOUT)),
    )
    .await;
    let (tool, name, in_path) = named_by(run, &snapshot, &words).await?;
    let dry_run = request.dry_run;
    // A tool that is forbidden is refused, whatever is wrong with its arguments.
    let arguments = arguments(&tool, in_path, request)
        .or_else(|error| run.gate(&snapshot).refusal(&tool).map(|_| Map::new()).ok_or(error))?;
    let call = Call { dry_run, raw: whole_reply && tool.operation().is_some(), ..Call::new(name, arguments) };
    let limit = Duration::from_secs_f64(snapshot.config().security.limits.wall_seconds);
    call_alone(run, &tool, call, run.client().gone(), limit).await.map(|output| (tool, output))
}

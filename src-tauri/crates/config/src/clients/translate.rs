//! One entry of a client's file as a Pegboard server.

use serde_json::{Map, Value, json};

use super::table::{Client, Variables};

pub struct Translation {
    pub definition: Map<String, Value>,
    pub notes: Vec<String>,
}

const PROJECT_VARIABLE: &str = "${workspaceFolder}";

/// Rewrites a client's variables as ours. What the client takes literally stays literal.
fn variables(text: &str, style: Variables) -> String {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let (is_editor, is_shell) =
        (matches!(style, Variables::Editor | Variables::Any), style == Variables::Shell);
    let (mut output, mut rest) = (String::new(), text);
    while let Some(first) = rest.chars().next() {
        let inside = |opening: &str| rest.strip_prefix(opening)?.split_once('}');
        let found = match (inside("${"), inside("{env:")) {
            (Some((name, after)), _) => match name.split_once(':') {
                Some(("env", name)) if is_editor => Some(format!("${{{name}}}")),
                Some(("input", name)) if is_editor => {
                    Some(format!("${{keyring:{}}}", name.replace(|c| !is_name(c) && c != '-', "_")))
                }
                None if is_editor && name == "userHome" => {
                    Some(if cfg!(windows) { "${USERPROFILE}" } else { "${HOME}" }.into())
                }
                None if is_editor && ["workspaceFolder", "workspaceRoot"].contains(&name) => {
                    Some(PROJECT_VARIABLE.into())
                }
                None if is_editor && ["pathSeparator", "/"].contains(&name) => {
                    Some(std::path::MAIN_SEPARATOR.into())
                }
                _ if is_shell || matches!(style, Variables::Braces | Variables::Any) => {
                    Some(format!("${{{name}}}"))
                }
                _ => None,
            }
            .map(|ours| (ours, after)),
            (_, Some((name, after))) if matches!(style, Variables::Bare | Variables::Any) => {
                Some((format!("${{{name}}}"), after))
            }
            _ if is_shell
                && first == '$'
                && rest[1..].starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') =>
            {
                let (name, after) =
                    rest[1..].split_at(rest[1..].find(|c| !is_name(c)).unwrap_or(rest.len() - 1));
                Some((format!("${{{name}}}"), after))
            }
            _ => None,
        };
        let literal = || match rest.strip_prefix("${") {
            Some(after) => ("$${".into(), after),
            None => (first.into(), &rest[first.len_utf8()..]),
        };
        let (piece, after) = found.unwrap_or_else(literal);
        output += &piece;
        rest = after;
    }
    output
}

fn with_variables(value: &Value, style: Variables) -> Value {
    match value {
        Value::String(text) => variables(text, style).into(),
        Value::Array(items) => items.iter().map(|item| with_variables(item, style)).collect(),
        Value::Object(entries) => {
            let set = entries.iter().filter(|(_, value)| !value.is_null());
            set.map(|(key, value)| (key.clone(), with_variables(value, style))).collect()
        }
        other => other.clone(),
    }
}

pub fn is_on(entry: &Value) -> bool {
    entry["disabled"] != true && entry["enabled"] != false
}

/// The error is why it cannot be imported.
pub fn translate(client: &Client, entry: &Value) -> Result<Translation, &'static str> {
    let entry = with_variables(entry, client.variables);
    // Cline may nest the keys under `transport`, and older Zed under `command`.
    let get = |keys: &[&str]| {
        let places = [&entry, &entry["transport"], &entry["command"]];
        places
            .iter()
            .flat_map(|place| keys.iter().filter_map(|key| place.get(key)))
            .find(|value| !value.is_null())
            .cloned()
            .unwrap_or_default()
    };
    let (mut command, mut args) = (get(&["command"]), get(&["args"]));
    match &mut command {
        Value::Array(words) if !words.is_empty() => (command, args) = (words.remove(0), words.clone().into()),
        Value::Object(nested) => command = nested.get("path").cloned().unwrap_or_default(),
        _ => {}
    }
    let url = get(&["httpUrl", "serverUrl", "url"]);
    let kind = [get(&["type"]), get(&["transport"]), get(&["transportType"])]
        .into_iter()
        .find_map(|kind| kind.as_str().map(str::to_lowercase));
    let is_remote = url.is_string()
        && (!command.is_string() || kind.as_deref().is_some_and(|kind| !["stdio", "local"].contains(&kind)));
    let reference = |name: &Value| name.as_str().map(|name| format!("${{{name}}}"));
    let mut server = match is_remote {
        true => {
            let mut headers = get(&["headers", "http_headers"]).as_object().cloned().unwrap_or_default();
            let from_variables = get(&["env_http_headers"]).as_object().cloned().unwrap_or_default();
            headers
                .extend(from_variables.into_iter().map(|(header, name)| (header, json!(reference(&name)))));
            let oauth = get(&["oauth"]);
            let auth = match reference(&get(&["bearer_token_env_var"])) {
                Some(token) => json!({"type": "bearer", "token": token}),
                None if oauth["clientId"].is_string() => json!({
                    "type": "oauth",
                    "client_id": oauth["clientId"],
                    "client_secret": oauth["clientSecret"],
                    "callback_port": oauth["callbackPort"],
                }),
                None => Some(get(&["auth"])).filter(|auth| auth["type"].is_string()).unwrap_or_default(),
            };
            // An address without a type falls back from one transport to the other.
            let is_sse = kind.as_deref().map_or(client.id == "cline", |kind| kind == "sse");
            json!({"type": is_sse.then_some("sse"), "url": url, "headers": headers, "auth": auth})
        }
        false if command.is_string() => {
            let passed_on = get(&["env_vars"]).as_array().cloned().unwrap_or_default();
            let mut env = Map::from_iter(
                passed_on
                    .iter()
                    .filter_map(Value::as_str)
                    .map(|name| (name.into(), json!(format!("${{{name}:-}}")))),
            );
            env.extend(get(&["env", "environment"]).as_object().cloned().unwrap_or_default());
            json!({"command": command, "args": args, "env": env, "cwd": get(&["cwd"])})
        }
        false if entry.get("settings").is_some() => {
            return Err("it belongs to an extension, so it has no command of its own");
        }
        false => return Err("it has no command and no url"),
    };
    if !is_remote && server.to_string().contains(PROJECT_VARIABLE) {
        server["scope"] = "project".into();
    }
    // A file of unknown origin may count in either unit, and nobody waits a thousand seconds.
    let unit =
        |timeout: f64| if client.id.is_empty() && timeout >= 1000.0 { 1000.0 } else { client.timeout_unit };
    let timeout = get(&["timeout"]).as_f64().map(|timeout| timeout / unit(timeout));
    server["timeout"] =
        json!(get(&["tool_timeout_sec"]).as_f64().or(timeout).filter(|seconds| *seconds > 0.0));
    server["startup_timeout"] = get(&["startup_timeout_sec"]);
    server["disabled_tools"] = get(&["disabled_tools", "excludeTools", "disabledTools"]);
    server["enabled"] = is_on(&entry).into();

    let notes = [
        (&["envFile"][..], "Its envFile is not read: add those variables to its `env`."),
        (
            &["headersHelper"],
            "Its headersHelper is a command, which is not run: add its headers to `headers`.",
        ),
        (
            &["enabled_tools", "includeTools"],
            "Its list of allowed tools does not carry over: switch the others off in Packs.",
        ),
    ];
    let notes = notes.into_iter().filter(|(keys, _)| !get(keys).is_null()).map(|(_, note)| note.into());
    let text = server.to_string();
    let unknown = ["${workspaceFolderBasename", "${config:", "${command:", "{file:"]
        .into_iter()
        .filter(|form| text.contains(form));
    let notes = notes
        .chain(unknown.map(|form| format!("Pegboard does not know {form}…}}: write the value in its place.")))
        .chain(
            get(&["env", "environment"])
                .is_array()
                .then(|| "Its env is a list, which is not read: write it as a map.".into()),
        )
        .collect();
    Ok(Translation { definition: without_nulls(server), notes })
}

fn without_nulls(server: Value) -> Map<String, Value> {
    let entries = if let Value::Object(entries) = server { entries } else { Map::new() };
    let trim = |(key, value): (String, Value)| {
        if value.is_object() { (key, without_nulls(value).into()) } else { (key, value) }
    };
    entries.into_iter().map(trim).filter(|(_, value)| !value.is_null()).collect()
}

#[test]
fn variables_mean_to_us_what_they_meant_to_the_client() {
    let text = "${env:A} ${B:-c} $D_1/x {env:E} ${input:api key} ${workspaceFolder} é$";
    for (style, expected) in [
        (Variables::Editor, "${A} $${B:-c} $D_1/x {env:E} ${keyring:api_key} ${workspaceFolder} é$"),
        (Variables::Shell, "${env:A} ${B:-c} ${D_1}/x {env:E} ${input:api key} ${workspaceFolder} é$"),
        (Variables::Bare, "$${env:A} $${B:-c} $D_1/x ${E} $${input:api key} $${workspaceFolder} é$"),
    ] {
        assert_eq!(variables(text, style), expected);
    }
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..2000 {
        let pieces = ["${", "}", "A", "env:", "é", "{", "$ "];
        let text = String::from_iter((0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]));
        variables(&text, Variables::Shell);
        assert_eq!(crate::variables::expand(&variables(&text, Variables::None), &mut |_| None), Ok(text));
    }
}

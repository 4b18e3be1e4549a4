//! `catalog list`, `tool`, `explain`, `call`, `workflow run` and `audit`.

use std::ffi::OsString;

use pegboard_api::json::{items, text};
use pegboard_api::{
    AuditFilter, ChangeAcceptance, Client, Error, ExecuteRequest, NoParams, Result, ToolName, Transport,
};
use pegboard_ipc::Paths;
use serde_json::{Value, json};

use crate::arguments::{Format, ToolCommand};
use crate::engine::{api, require_config};
use crate::output::{say, show, table};

pub enum Inspection {
    Catalog,
    Schema(String),
    Explain(String),
}

fn catalog_table(catalog: &Value) -> String {
    let row = |tool: &Value| {
        let marks = [("readOnly", "reads"), ("destructive", "destructive"), ("requiresApproval", "asks")];
        let marks = marks.into_iter().filter(|(key, _)| tool["safety"][key] == true).map(|(_, word)| word);
        let pack = text(&tool["name"]).split('.').next().unwrap_or_default().to_owned();
        let words =
            [pack, text(&tool["group"]), text(&tool["command"])].into_iter().filter(|word| !word.is_empty());
        [
            text(&tool["id"]),
            Vec::from_iter(words).join(" "),
            Vec::from_iter(marks).join(", "),
            if tool["allowed"] == true { "yes" } else { "no" }.into(),
        ]
    };
    let tools = items(&catalog["catalog"]["tools"]).iter().map(row);
    let sources = items(&catalog["catalog"]["sources"]).iter().filter(|source| source["problem"].is_string());
    let problems = String::from_iter(
        sources.map(|source| format!("\n{}: {}", text(&source["id"]), text(&source["problem"]))),
    );
    let workflows = items(&catalog["catalog"]["workflows"]).iter();
    let workflows = String::from_iter(workflows.map(|each| {
        format!(
            "\nWorkflow {}:{} {}",
            text(&each["serviceId"]),
            text(&each["workflowId"]),
            text(&each["summary"])
        )
    }));
    format!(
        "{}{workflows}{problems}\nView: {}",
        table([["ID", "CALL", "SAFETY", "ALLOWED"].map(String::from)].into_iter().chain(tools)),
        text(&catalog["view"]["name"])
    )
}

pub async fn inspect(paths: &Paths, what: Inspection, is_embedded: bool, format: Format) -> Result<()> {
    async fn ask(client: Client<impl Transport>, what: Inspection) -> Result<Value> {
        match what {
            Inspection::Catalog => client.catalog(NoParams {}).await,
            Inspection::Schema(name) => client.tool_schema(ToolName { name }).await,
            Inspection::Explain(name) => client.explain_tool(ToolName { name }).await,
        }
    }
    require_config(paths)?;
    let value = match is_embedded {
        true => ask(Client(pegboard_engine::Embedded::new(paths.clone())?), what).await?,
        false => ask(api(paths).await?.0, what).await?,
    };
    show(&value, format, || {
        if value["catalog"].is_object() { catalog_table(&value) } else { format!("{value:#}") }
    })
}

pub async fn tool(paths: &Paths, command: ToolCommand, format: Format) -> Result<()> {
    let ids = match command {
        ToolCommand::Schema { id, embedded } => {
            return inspect(paths, Inspection::Schema(id), embedded.embedded, format).await;
        }
        ToolCommand::Changes => Vec::new(),
        ToolCommand::Accept { ids } => ids,
    };
    let (client, _) = api(paths).await?;
    let changes = client.list_tool_changes(NoParams {}).await?;
    if ids.is_empty() {
        let diffs = Vec::from_iter(changes.iter().map(|change| {
            format!("{}{}\n{}", change.id, if change.is_blocked { " (blocked)" } else { "" }, change.diff)
        }));
        return show(&changes, format, || {
            if diffs.is_empty() { "No tool has changed.".into() } else { diffs.join("\n") }
        });
    }
    for id in ids {
        let is_meant = |change: &&pegboard_api::ToolChange| {
            [&change.id, &change.name].contains(&&id)
                || id.strip_suffix('*').is_some_and(|start| change.id.starts_with(start))
        };
        if !changes.iter().any(|change| is_meant(&change)) {
            return Err(Error::not_found(format!("No changed tool has the id {id}"))
                .hint("`pegboard tool changes` lists them."));
        }
        for change in changes.iter().filter(is_meant) {
            client
                .accept_tool_change(ChangeAcceptance { id: change.id.clone(), hash: change.hash.clone() })
                .await?;
            say(format!("Accepted {}.", change.id))?;
        }
    }
    Ok(())
}

/// `call` takes every word after it, so Pegboard's own flags move to the front. After `--` all are the tool's.
pub fn hoist_own_flags(mut words: Vec<OsString>, taken: usize) -> Vec<OsString> {
    let mut rest = words.split_off(words.len() - taken).into_iter();
    let mut kept = Vec::new();
    while let Some(word) = rest.next() {
        let text = word.to_string_lossy().into_owned();
        match text.split('=').next().unwrap_or_default() {
            "--" => kept.extend(rest.by_ref()),
            "--dry-run" => words.push(word),
            "--format" | "--config" | "-c" | "--secrets" | "-s" | "--profile" | "--agent-profile"
            | "--mode" => {
                words.extend([word].into_iter().chain(rest.by_ref().take(usize::from(!text.contains('=')))))
            }
            _ => kept.push(word),
        }
    }
    [words, kept].concat()
}

fn read_argument(text: &str) -> Result<String> {
    let read = match (text, text.strip_prefix('@')) {
        ("-", _) => std::io::read_to_string(std::io::stdin()),
        (_, Some(file)) => std::fs::read_to_string(file),
        _ => return Ok(text.into()),
    };
    read.map(|text| text.trim_start_matches('\u{feff}').into())
        .map_err(|error| Error::invalid(format!("{text} cannot be read: {error}")))
}

/// Words, and `--name value`, `--name=value` or a bare `--name`, which is true.
fn split_flags(all: Vec<String>) -> Result<ExecuteRequest> {
    let (mut request, mut all) = (ExecuteRequest::default(), all.into_iter().peekable());
    while let Some(word) = all.next() {
        let Some(flag) = word.strip_prefix("--") else {
            request.words.push(word);
            continue;
        };
        let (name, value) = flag.split_once('=').map_or_else(
            || (flag, all.next_if(|next| !next.starts_with("--"))),
            |(name, value)| (name, Some(value.into())),
        );
        let value = if ["body", "inputs"].contains(&name) {
            value.as_deref().map(read_argument).transpose()?
        } else {
            value
        };
        request.flags.push((name.into(), value.map_or(true.into(), Value::from)));
    }
    Ok(request)
}

async fn execute(paths: &Paths, request: ExecuteRequest, format: Format) -> Result<()> {
    let (client, events) = api(paths).await?;
    let done =
        crate::run::follow(&client, events, client.execute(request)).await.map_err(|error| {
            match error.details.clone() {
                Some(details) => error.hint(format!("Details: {details}")),
                None => error,
            }
        })?;
    let value: Value = serde_json::from_str(&done.json).unwrap_or_else(|_| done.json.as_str().into());
    if format == Format::Json || pegboard_api::json::may_be_rounded(&value) {
        return say(done.json);
    }
    show(&value, format, || {
        let rows = value.as_array().or_else(|| {
            value
                .as_object()?
                .values()
                .find_map(Value::as_array)
                .filter(|_| done.default_fields.iter().all(|field| value.get(field).is_none()))
        });
        let cells = |row: &Value| {
            Vec::from_iter(
                done.default_fields
                    .iter()
                    .map(|field| text(field.split('.').fold(row, |value, key| &value[key]))),
            )
        };
        match &value {
            Value::String(text) => text.clone(),
            _ if done.default_fields.is_empty()
                || value["method"].is_string() && value["url"].is_string() =>
            {
                format!("{value:#}")
            }
            _ => table(
                [done.default_fields.clone()]
                    .into_iter()
                    .chain(rows.map_or(std::slice::from_ref(&value), Vec::as_slice).iter().map(cells)),
            ),
        }
    })
}

pub async fn call(paths: &Paths, words: Vec<String>, dry_run: bool, format: Format) -> Result<()> {
    execute(paths, ExecuteRequest { dry_run, ..split_flags(words)? }, format).await
}

pub async fn workflow(
    paths: &Paths,
    id: String,
    pairs: Vec<String>,
    whole: Option<String>,
    format: Format,
) -> Result<()> {
    let whole = whole.map(|text| read_argument(&text)).transpose()?;
    let mut inputs: serde_json::Map<_, _> = serde_json::from_str(whole.as_deref().unwrap_or("{}"))
        .map_err(|error| Error::invalid(format!("--inputs must be a JSON object: {error}")))?;
    for pair in pairs {
        let (name, value) = pair
            .split_once('=')
            .ok_or_else(|| Error::invalid(format!("--input takes NAME=VALUE, not {pair}")))?;
        inputs.insert(name.into(), value.into());
    }
    let flags = vec![("name".into(), json!(id)), ("inputs".into(), inputs.into())];
    execute(
        paths,
        ExecuteRequest { words: vec!["ot:workflow".into()], flags, ..ExecuteRequest::default() },
        format,
    )
    .await
}

pub async fn audit(paths: &Paths, filter: AuditFilter, format: Format) -> Result<()> {
    let events = api(paths).await?.0.audit(filter).await?;
    let rows = events.iter().cloned().map(|event| {
        let status = event.status_code.map_or(event.status, |code| code.to_string());
        let latency = format!("{:.1}", event.latency_ms);
        [
            event.time,
            event.client,
            event.profile.unwrap_or_default(),
            event.tool_id,
            event.decision,
            status,
            latency,
            event.reason.unwrap_or_default(),
        ]
        // A client chooses its own name, and could forge a row with it.
        .map(|cell| cell.replace(char::is_control, " "))
    });
    show(&events, format, || {
        table(
            [["TIME", "CLIENT", "PROFILE", "TOOL", "DECISION", "STATUS", "MS", "REASON"].map(String::from)]
                .into_iter()
                .chain(rows),
        )
    })
}

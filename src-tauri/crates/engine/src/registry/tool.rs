//! One tool, and the tools of one pack.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use pegboard_api::text::{clip, fold};
use pegboard_api::{Result, Safety};
use pegboard_openapi::Operation;
use pegboard_upstream::{ToolDefinition, ToolList};
use serde_json::json;

use super::schema::Parameters;
use super::{Pack, ambiguous, naming};
use crate::stats::estimate_tokens;

#[derive(Default)]
pub struct Tool {
    /// As Python code calls it: `pack.tool`.
    pub name: String,
    /// The pack's original name.
    pub pack: String,
    /// Its source's label.
    pub source: String,
    /// What policy calls it: `pack:tool` in original names, then in Python spellings, and as code calls it.
    pub ids: Vec<String>,
    pub definition: ToolDefinition,
    pub operation: Option<Arc<Operation>>,
    /// For a tool of another Pegboard, its name there.
    pub route: Option<String>,
    /// The list that it came from.
    pub listed_in: ToolList,
    pub fingerprint: OnceLock<String>,
    pub(super) parameters: OnceLock<Parameters>,
    pub(super) validator: OnceLock<Option<jsonschema::Validator>>,
}

impl Tool {
    /// What policy needs of something that is no tool.
    pub fn named(name: String, ids: Vec<String>) -> Self {
        Self { name, ids, ..Self::default() }
    }

    pub fn is_a_servers(&self) -> bool {
        self.source.starts_with("mcp:")
    }

    pub fn parameters(&self) -> &Parameters {
        self.parameters.get_or_init(|| Parameters::of(&self.definition.input_schema))
    }

    /// It only carries other calls, which are checked and recorded in their own right.
    pub fn is_relay(&self) -> bool {
        ["ot.call", "ot.parallel", "ot.workflow", "node.route"].contains(&self.name.as_str())
    }

    /// A tool of the Pegboard whose `run` this is. That one has many names for it, so policy here knows it as `run`.
    pub fn routed(&self, name: &str) -> Self {
        Self {
            name: format!(
                "{}.{}",
                self.name.split('.').next().unwrap_or_default(),
                name.trim_start_matches(crate::tree::SCHEME).replace('/', ".")
            ),
            pack: self.pack.clone(),
            source: self.source.clone(),
            ids: self.ids.clone(),
            definition: ToolDefinition {
                name: self.definition.name.clone(),
                description: "A tool of another Pegboard; node.handshake gives its schema.".into(),
                input_schema: json!({}),
                ..Default::default()
            },
            route: Some(name.into()),
            listed_in: self.listed_in.clone(),
            fingerprint: self.fingerprint().clone().into(),
            ..Self::default()
        }
    }

    pub fn bare_name(&self) -> &str {
        self.name.split_once('.').map_or(&self.name, |(_, tool)| tool)
    }

    /// The first paragraph of its description, on one line.
    pub fn summary(&self) -> String {
        let paragraph = self.definition.description.trim().lines().take_while(|line| !line.trim().is_empty());
        clip(&paragraph.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" "), 200).into_owned()
    }

    pub fn safety(&self) -> Safety {
        let hint = |key: &str| self.definition.annotations.as_ref()?.get(key)?.as_bool();
        Safety {
            read_only: hint("readOnlyHint"),
            destructive: hint("destructiveHint"),
            idempotent: hint("idempotentHint"),
            requires_approval: hint("requiresApproval"),
        }
    }

    #[cfg(test)]
    pub(super) fn with_schema(input_schema: serde_json::Value) -> Self {
        let definition = ToolDefinition { name: "t".into(), input_schema, ..Default::default() };
        Self { name: "p.t".into(), definition, ..Self::default() }
    }
}

pub struct ToolSet {
    /// Sorted by name.
    pub all: Vec<Arc<Tool>>,
    by_folded_name: HashMap<String, Vec<usize>>,
    prefix: String,
    definition_tokens: OnceLock<i64>,
}

impl ToolSet {
    pub(super) fn new(pack: &Pack, definitions: &ToolList) -> Self {
        let operations = Vec::from_iter(definitions.iter().map(|tool| pack.source.operation(&tool.name)));
        let wanted = definitions
            .iter()
            .zip(&operations)
            .map(|(tool, operation)| operation.as_ref().map_or(&tool.name, |each| &each.spelling).as_str());
        let spellings = naming::spellings(wanted, |_| false);
        let tool =
            |((definition, spelling), operation): ((&ToolDefinition, String), &Option<Arc<Operation>>)| {
                let name = format!("{}.{spelling}", pack.call_as);
                let mut ids = vec![
                    format!("{}:{}", pack.name, definition.name),
                    format!("{}:{spelling}", pack.call_as),
                    name.clone(),
                    format!("{}:{spelling}", pack.name),
                    format!("{}:{}", pack.call_as, definition.name),
                ];
                if let Some(Operation { operation_id, method, path, .. }) = operation.as_deref() {
                    ids.extend(operation_id.is_none().then(|| format!("{}:{method}:{path}", pack.name)));
                }
                Arc::new(Tool {
                    ids: indexmap::IndexSet::<String>::from_iter(ids).into_iter().collect(),
                    operation: operation.clone(),
                    listed_in: definitions.clone(),
                    name,
                    pack: pack.name.clone(),
                    source: pack.source.label(),
                    definition: definition.clone(),
                    ..Tool::default()
                })
            };
        let mut all: Vec<_> = definitions.iter().zip(spellings).zip(&operations).map(tool).collect();
        all.sort_by(|a, b| a.name.cmp(&b.name));
        let by_folded_name = naming::fold_index(all.iter().map(|tool| {
            let aliases = tool.operation.iter().flat_map(|operation| &operation.aliases).map(String::as_str);
            [&tool.definition.name, tool.bare_name()].into_iter().chain(aliases)
        }));
        let prefix = pack.server.as_ref().map(|server| server.config.tool_prefix.clone()).unwrap_or_default();
        Self { all, by_folded_name, prefix, definition_tokens: OnceLock::new() }
    }

    /// By its exact name, else ignoring case, `_` and `-`, else with the server's `tool_prefix`, else as `method:path`.
    pub fn find(&self, name: &str) -> Result<Option<Arc<Tool>>> {
        let loose = [name.to_owned(), format!("{}{name}", self.prefix)]
            .into_iter()
            .find_map(|name| self.by_folded_name.get(&fold(&name)));
        let matches: Vec<_> = loose.into_iter().flatten().map(|at| &self.all[*at]).collect();
        match (
            matches
                .iter()
                .find(|tool| tool.definition.name == name)
                .or_else(|| matches.iter().find(|tool| tool.bare_name() == name)),
            &matches[..],
        ) {
            (Some(tool), _) | (None, [tool]) => Ok(Some(Arc::clone(tool))),
            (None, []) => Ok(name.split_once(':').and_then(|(method, path)| {
                let is_it = |operation: &Arc<Operation>| {
                    operation.path == path && operation.method.eq_ignore_ascii_case(method)
                };
                self.all.iter().find(|tool| tool.operation.as_ref().is_some_and(is_it)).cloned()
            })),
            (None, several) => Err(ambiguous(name, several.iter().map(|tool| tool.name.as_str()))),
        }
    }

    /// What a client would load if the server were attached to it directly.
    pub fn definition_tokens(&self) -> i64 {
        let listed = |tool: &Arc<Tool>| {
            let ToolDefinition { name, description, input_schema, .. } = &tool.definition;
            estimate_tokens(
                &json!({"name": name, "description": description, "inputSchema": input_schema}).to_string(),
            )
        };
        *self.definition_tokens.get_or_init(|| self.all.iter().map(listed).sum())
    }
}

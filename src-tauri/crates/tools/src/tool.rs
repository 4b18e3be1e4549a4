//! One tool.

use std::sync::OnceLock;

use pegboard_api::Safety;
use pegboard_api::text::clip;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::schema::Parameters;
use crate::{Endpoint, ToolDefinition, ToolList, Traits};

/// No tool has this as its Python name.
const INSTRUCTIONS: &str = "(instructions)";
/// Marks a hash of `Tool::pinned_text`. One without it is of `Tool::first_pinned_text`.
pub const PIN_FORMAT: &str = "2-";
/// What the first release's packs have gained since.
const LATER_FUNCTIONS: &str = "file.slice_batch ground.dev ground.docs ground.reddit mem.ask mem.context mem.decay \
    mem.flush mem.index mem.inspect mem.query mem.read_batch mem.refresh mem.reindex mem.restore mem.slice \
    mem.slice_batch mem.snap mem.stale mem.stats mem.toc mem.update_batch mem.write_batch package.models";

/// What a server has besides tools. Rules know them as two more tools, `<server>:resources` and `<server>:prompts`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Offer {
    Resources,
    Prompts,
}

impl Offer {
    /// Also the name of the MCP capability.
    pub fn name(self) -> &'static str {
        match self {
            Self::Resources => "resources",
            Self::Prompts => "prompts",
        }
    }
}

/// A tool never changes once it is made. A new listing makes new ones.
#[derive(Default)]
pub struct Tool {
    /// As Python code calls it: `pack.tool`.
    pub name: String,
    /// The pack's original name.
    pub pack: String,
    /// Its source's label.
    pub source: String,
    pub traits: Traits,
    pub is_offer: bool,
    /// What policy calls it: `pack:tool` in original names, then in Python spellings, and as code calls it.
    pub ids: Vec<String>,
    pub definition: ToolDefinition,
    pub endpoint: Option<Endpoint>,
    /// For a tool of another Pegboard, its name there.
    pub route: Option<String>,
    /// The list that it came from.
    pub listed_in: ToolList,
    pub(crate) fingerprint: OnceLock<String>,
    pub(crate) parameters: OnceLock<Parameters>,
    pub(crate) validator: OnceLock<Option<jsonschema::Validator>>,
}

impl Tool {
    pub(crate) fn for_offer(pack: &str, call_as: &str, offer: Offer) -> Self {
        let name = offer.name();
        Self {
            name: format!("{call_as}.{name}"),
            pack: pack.into(),
            traits: Traits { is_attached: true, is_pinned: false, is_mcp: true },
            is_offer: true,
            ids: vec![format!("{pack}:{name}"), format!("{call_as}:{name}")],
            definition: ToolDefinition {
                name: name.into(),
                annotations: Some(json!({"readOnlyHint": true})),
                ..ToolDefinition::default()
            },
            ..Self::default()
        }
    }

    pub(crate) fn for_instructions(pack: &str, call_as: &str, text: String, traits: Traits) -> Self {
        Self {
            name: format!("{call_as}.{INSTRUCTIONS}"),
            pack: pack.into(),
            traits,
            ids: vec![format!("{pack}:{INSTRUCTIONS}")],
            definition: ToolDefinition {
                name: INSTRUCTIONS.into(),
                description: text,
                ..ToolDefinition::default()
            },
            ..Self::default()
        }
    }

    pub fn is_instructions(&self) -> bool {
        self.bare_name() == INSTRUCTIONS
    }

    /// Every client keeps the `ot` functions that only read, or it could not even ask for help.
    /// A relay changes nothing itself, and what it carries is judged in its own right.
    pub fn is_always_in_view(&self) -> bool {
        self.pack_call_as() == "ot" && (self.is_relay() || self.safety().read_only == Some(true))
    }

    /// `pack:tool` in their original names, as the audit log and the pins have it.
    pub fn id(&self) -> &str {
        self.ids.first().map_or("", String::as_str)
    }

    /// As errors and the audit log give it. Code cannot call an offer, so that goes by its id.
    pub fn shown_name(&self) -> &str {
        if self.is_offer { self.id() } else { &self.name }
    }

    /// Its pack, as code calls it.
    pub fn pack_call_as(&self) -> &str {
        self.name.split('.').next().unwrap_or_default()
    }

    /// What a pin covers, laid out for a diff: all that a model reads, and where a call goes. Stored hashes depend on it.
    pub fn pinned_text(&self) -> String {
        let mut text = self.first_pinned_text();
        text += &format!("\nCalled as: {}\n", self.bare_name());
        if let Some(title) = self.definition.extras.get("title") {
            text += &format!("Title: {title}\n");
        }
        if let Some(endpoint) = &self.endpoint {
            text += &format!("Sent to: {}\n", endpoint.destination);
        }
        text
    }

    /// What a pin of version 0.1.0 covers.
    fn first_pinned_text(&self) -> String {
        let ToolDefinition { name, description, input_schema, output_schema, annotations, .. } =
            &self.definition;
        let mut schemas =
            json!({"inputSchema": input_schema, "outputSchema": output_schema, "annotations": annotations});
        schemas.sort_all_objects();
        let request = self.request_line().map(|line| format!(" ({line})")).unwrap_or_default();
        format!("{name}{request}\n\n{description}\n\n{schemas:#}\n")
    }

    pub fn fingerprint(&self) -> &String {
        self.fingerprint
            .get_or_init(|| format!("{PIN_FORMAT}{}", hex::encode(Sha256::digest(self.pinned_text()))))
    }

    /// Whether the fields that a pin covers are as they were when it was made.
    pub fn matches_pin(&self, hash: &str) -> bool {
        if hash.starts_with(PIN_FORMAT) {
            hash == self.fingerprint()
        } else {
            hash == hex::encode(Sha256::digest(self.first_pinned_text()))
        }
    }

    /// Such as `GET /tickets`.
    pub fn request_line(&self) -> Option<String> {
        self.endpoint.as_ref().map(|endpoint| format!("{} {}", endpoint.method, endpoint.path))
    }

    pub fn parameters(&self) -> &Parameters {
        self.parameters.get_or_init(|| Parameters::of(&self.definition.input_schema))
    }

    /// It only carries other calls, which are checked and recorded in their own right.
    pub fn is_relay(&self) -> bool {
        ["ot.call", "ot.parallel", "ot.workflow", "node.route"].contains(&self.name.as_str())
    }

    /// A built-in tool that came after the first release. It is never meant by a bare name, which may be the user's
    /// name for a tool whose server is off just now.
    pub fn gives_way(&self) -> bool {
        !self.traits.is_attached
            && (pegboard_config::packs::gives_way(&self.pack)
                || LATER_FUNCTIONS.split_whitespace().any(|name| name == self.name))
    }

    /// The tool of its pack that does the same work, and whose restrictions hold for this one too.
    pub fn namesake(&self) -> Option<&'static str> {
        if self.traits.is_attached {
            return None;
        }
        Some(match self.name.split_once('.')? {
            ("shell", "start") => "run",
            ("ground", "dev" | "docs" | "reddit") => "search",
            ("mem", "ask" | "context" | "query" | "read_batch" | "slice" | "slice_batch" | "toc") => "read",
            ("mem", "index" | "restore" | "write_batch") => "write",
            ("mem", "refresh" | "update_batch") => "update",
            ("mem", "snap") => "export",
            _ => return None,
        })
    }

    /// It only reads or ends a job that its own client started.
    pub fn follows_job(&self) -> bool {
        !self.traits.is_attached && ["shell.output", "shell.stop"].contains(&self.name.as_str())
    }

    /// A tool of the Pegboard whose `run` this is. That one has many names for it, so policy here knows it as `run`.
    pub fn routed(&self, name: &str) -> Self {
        let path = name.trim_start_matches("o://");
        Self {
            name: format!("{}.{}", self.pack_call_as(), path.replace('/', ".")),
            pack: self.pack.clone(),
            source: self.source.clone(),
            traits: self.traits,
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
    pub(crate) fn with_schema(input_schema: serde_json::Value) -> Self {
        let definition = ToolDefinition { name: "t".into(), input_schema, ..Default::default() };
        Self { name: "p.t".into(), definition, ..Self::default() }
    }
}

//! `tools.<pack>`, for the built-in packs. Each has a struct of its own settings, beside those that all share.

pub mod db;
pub mod files;
pub mod mem;
pub mod models;
pub mod web;

use std::path::Path;

use pegboard_api::{Diagnostic, Error};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::Config;
use crate::conform::{Conformer, boolean};
use crate::node::Node;

/// What becomes of a built-in pack when a pack of the user's has its name.
#[derive(Clone, Copy, PartialEq)]
enum OnClash {
    KeepsName,
    /// It came after the first release, so the user's may be the older one.
    GivesWay,
}

struct BuiltInPack {
    name: &'static str,
    on_clash: OnClash,
    schema: fn() -> Value,
}

const fn pack<Own: JsonSchema>(name: &'static str, on_clash: OnClash) -> BuiltInPack {
    BuiltInPack { name, on_clash, schema: crate::schema::strict::<Section<Own>> }
}

const BUILT_IN: [BuiltInPack; 20] = [
    pack::<web::Brave>("brave", OnClash::KeepsName),
    pack::<web::Context7>("context7", OnClash::GivesWay),
    pack::<files::SizeLimit>("convert", OnClash::GivesWay),
    pack::<db::Db>("db", OnClash::GivesWay),
    pack::<files::SizeLimit>("excel", OnClash::GivesWay),
    pack::<files::File>("file", OnClash::KeepsName),
    pack::<web::Ground>("ground", OnClash::KeepsName),
    pack::<web::Image>("image", OnClash::KeepsName),
    pack::<mem::Mem>("mem", OnClash::KeepsName),
    pack::<models::Ctx>("ot_context", OnClash::GivesWay),
    pack::<files::SizeLimit>("ot_forge", OnClash::KeepsName),
    pack::<models::Llm>("ot_llm", OnClash::GivesWay),
    pack::<NoSettings>("ot_timer", OnClash::GivesWay),
    pack::<web::Package>("package", OnClash::KeepsName),
    pack::<files::SizeLimit>("ripgrep", OnClash::KeepsName),
    pack::<NoSettings>("shell", OnClash::KeepsName),
    pack::<web::Tavily>("tavily", OnClash::GivesWay),
    pack::<NoSettings>("util", OnClash::KeepsName),
    pack::<web::Web>("web", OnClash::KeepsName),
    pack::<web::Webfetch>("webfetch", OnClash::KeepsName),
];

fn built_in(name: &str) -> Option<&'static BuiltInPack> {
    BUILT_IN.iter().find(|pack| pack.name == name)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|pack| pack.name)
}

/// Whether a built-in pack has this name whatever the user attaches.
pub fn keeps_name(name: &str) -> bool {
    built_in(name).is_some_and(|pack| pack.on_clash == OnClash::KeepsName)
}

/// Whether a built-in pack has this name until the user gives it to something else.
pub fn gives_way(name: &str) -> bool {
    built_in(name).is_some_and(|pack| pack.on_clash == OnClash::GivesWay)
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct Section<Own> {
    enabled: Option<bool>,
    parent: Option<String>,
    #[schemars(range(min = 0.001, max = 1e9))]
    timeout: Option<f64>,
    #[serde(flatten)]
    own: Own,
}

#[derive(Deserialize, JsonSchema)]
struct NoSettings {}

/// One pack's section. It holds only that pack's own keys, each of the right type.
#[derive(Debug, Default, Clone)]
pub struct PackSettings(Map<String, Value>);

impl PackSettings {
    /// `section` has its variables filled in. A pack that is not built in has only the shared keys.
    pub fn read(pack: &str, section: &Value) -> Result<Self, String> {
        if section.is_null() {
            return Ok(Self::default());
        }
        let schema =
            built_in(pack).map_or_else(crate::schema::strict::<Section<NoSettings>>, |own| (own.schema)());
        let mut conformer = Conformer::default();
        let value = Node::parse(&section.to_string(), Path::new(""))
            .and_then(|node| conformer.conform(&node, &schema, &format!("tools.{pack}")));
        let Value::Object(mut keys) = value.map_err(|problem| problem.message)? else {
            return Ok(Self::default());
        };
        // The other packs' sections are checked with the config. These may belong to a user's pack, so they are checked here.
        if gives_way(pack)
            && let Some(misspelt) = conformer.doubts.into_iter().find(|doubt| doubt.message.ends_with('?'))
        {
            return Err(misspelt.message);
        }
        // As `${NAME:-}` leaves it.
        keys.retain(|_, value| value.as_str().is_none_or(|text| !text.trim().is_empty()));
        Ok(Self(keys))
    }

    /// As the pack's own struct.
    pub fn own<T: DeserializeOwned>(&self) -> pegboard_api::Result<T> {
        T::deserialize(&self.0).map_err(Error::internal)
    }

    /// Gives `key` this value unless the user stated one.
    pub fn or(mut self, key: &str, value: Option<impl Into<Value>>) -> Self {
        if let Some(value) = value {
            self.0.entry(key).or_insert(value.into());
        }
        self
    }

    pub fn timeout(&self) -> Option<f64> {
        self.0.get("timeout")?.as_f64()
    }

    pub fn base_url(&self) -> Option<&str> {
        self.0.get("base_url")?.as_str()
    }

    pub fn api_key(&self) -> Option<&str> {
        self.0.get("api_key")?.as_str()
    }

    pub fn max_file_size(&self) -> Option<u64> {
        self.0.get("max_file_size")?.as_u64()
    }
}

impl Config {
    pub fn is_pack_enabled(&self, pack: &str) -> bool {
        let switch = self.tools.packs.get(pack).and_then(|section| section.get("enabled"));
        match switch.filter(|switch| !switch.is_null()).map(Value::to_string) {
            // A variable is filled in with the pack's other settings.
            Some(text) if !text.contains("${") => boolean(text.trim_matches('"')) == Some(true),
            _ => true,
        }
    }
}

/// OneTool's packs have many more keys, so an unknown one is reported only where it is near one of ours.
pub(crate) fn problems(tools: &Node, doubts: &mut Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    for (pack, section) in tools.entries().filter(|(pack, _)| keeps_name(pack)) {
        problems.extend(problems_of_section(pack, section, doubts));
    }
    problems
}

fn problems_of_section(pack: &str, section: &Node, doubts: &mut Vec<Diagnostic>) -> Vec<Diagnostic> {
    let Some(schema) = built_in(pack).map(|own| (own.schema)()) else { return Vec::new() };
    let mut problems = Vec::new();
    let mut conformer = Conformer::default();
    let mut literal = section.clone();
    for (key, entry) in section.entries() {
        if schema["properties"].get(key).is_none() && FIRST_KEYS.contains(&key.as_str()) {
            let message = format!("`tools.{pack}.{key}` has no effect: it is a setting of another pack");
            problems.push(entry.place.warning(message));
            literal.take(key);
        } else if entry.to_value().to_string().contains("${") {
            literal.take(key);
        }
    }
    problems.extend(conformer.conform(&literal, &schema, &format!("tools.{pack}")).err());
    doubts.extend(conformer.doubts.into_iter().filter(|doubt| doubt.message.ends_with('?')));
    // OneTool's users rely on it to hide files, so it must not be passed over in silence.
    if let Some(patterns) = section.get("exclude_patterns").filter(|_| pack == "file") {
        let message = "`tools.file.exclude_patterns` has no effect: to hide files from a client, set \
            PEGBOARD_DENY_PATHS in its pegboard entry";
        problems.push(patterns.place.warning(message));
    }
    if let Some(confine) = section.get("confine") {
        let message =
            format!("`tools.{pack}.confine` has no effect: only servers and Python packs can be confined");
        doubts.push(confine.place.error(message));
    }
    problems.extend(conformer.warnings.into_iter().filter(|warning| warning.message.ends_with('?')));
    problems
}

/// The first release took these under every pack, so a misplaced one only gives a warning.
const FIRST_KEYS: [&str; 8] =
    ["allow_private", "allowed_dirs", "api", "api_key", "base_url", "max_file_size", "max_length", "model"];

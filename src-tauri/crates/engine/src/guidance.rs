//! Skill manifests: when to use a tool, and how.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use pegboard_api::Guidance;
use pegboard_config::Config;
use pegboard_config::variables::resolve_path;

use crate::registry::Tool;
use crate::services::read_file;
use crate::snapshot::Snapshot;

/// By a tool's id or Python name.
pub type Guide = HashMap<String, Guidance>;

pub fn manifests(config: &Config, folder: &Path) -> Vec<PathBuf> {
    let of_services =
        config.services.values().filter(|service| service.enabled).flat_map(|service| &service.skills);
    config.skills.iter().chain(of_services).map(|file| resolve_path(file, folder)).collect()
}

/// Blocks.
pub fn read(file: &Path) -> Result<Guide, String> {
    if file.metadata().is_ok_and(|found| found.len() > 8 << 20) {
        return Err("The skill manifest is over the limit of 8 MB".into());
    }
    let manifest = pegboard_openapi::parse_shallow(&read_file(file).map_err(|error| error.message)?);
    let stated = manifest.and_then(|manifest| {
        manifest.get("toolGuidance").cloned().ok_or_else(|| "it has no `toolGuidance`".into())
    });
    let guide = stated.and_then(|stated| {
        serde_json::from_value(stated).map_err(|error| {
            format!("{error}; each tool takes lists named whenToUse, avoidWhen and examples")
        })
    });
    guide.map_err(|cause| format!("The skill manifest cannot be used: {cause}"))
}

impl Snapshot {
    pub fn guidance(&self, tool: &Tool) -> Option<&Guidance> {
        tool.ids.iter().find_map(|id| self.guide.get(id))
    }
}

/// As Markdown list items.
pub fn lines(guidance: &Guidance) -> Vec<String> {
    let examples =
        guidance.examples.iter().map(|example| format!("- {}: `{}`", example.goal, example.command));
    let when = guidance.when_to_use.iter().map(|text| format!("- Use when: {text}"));
    when.chain(guidance.avoid_when.iter().map(|text| format!("- Avoid when: {text}")))
        .chain(examples)
        .collect()
}

//! The settings of the packs that work on files.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Default, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct File {
    pub allowed_dirs: Vec<String>,
    pub max_file_size: Option<u64>,
}

/// For a pack that only reads or writes files, within `tools.file.allowed_dirs`.
#[derive(Debug, Default, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SizeLimit {
    pub max_file_size: Option<u64>,
}

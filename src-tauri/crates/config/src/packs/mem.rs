//! The settings of the `mem` pack.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Default, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Mem {
    pub max_file_size: Option<u64>,
}

//! The settings of the `db` pack.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Default, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Db {
    pub max_chars: Option<usize>,
}

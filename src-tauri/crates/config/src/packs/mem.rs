//! The settings of the `mem` pack.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Default, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Mem {
    pub max_file_size: Option<u64>,
    /// The days after which `mem.decay` halves a note's relevance. The default is 30.
    #[schemars(range(min = 0.001))]
    pub decay_half_life_days: Option<f64>,
    /// The default `limit` of `mem.search`.
    pub search_limit: Option<usize>,
    /// The default `extract` of `mem.search`.
    pub search_extract: Option<usize>,
    /// The only tags that a note may be given. Empty allows all.
    pub tags_whitelist: Vec<String>,
    /// Regular expressions. What matches one is stored as `[REDACTED]`.
    pub redaction_patterns: Vec<String>,
    /// Where `pegboard import` looks for OneTool's notes. The default is `mem.db` beside the config.
    pub db_path: Option<String>,
}

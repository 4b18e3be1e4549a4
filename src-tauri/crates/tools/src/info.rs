//! The `info` argument of the tools that describe things.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// How much to say.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Info {
    Min,
    #[default]
    Default,
    Full,
}

/// How much to say; `list` is the same as `min`.
#[derive(Default, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum InfoOrList {
    List,
    Min,
    #[default]
    Default,
    Full,
}

impl From<InfoOrList> for Info {
    fn from(info: InfoOrList) -> Self {
        match info {
            InfoOrList::List | InfoOrList::Min => Self::Min,
            InfoOrList::Default => Self::Default,
            InfoOrList::Full => Self::Full,
        }
    }
}

impl Info {
    /// The fields of `min`, and of the higher levels up to this one. A `min` that is only a name is dropped by them.
    pub fn select(self, min: Value, default: impl FnOnce() -> Value, full: impl FnOnce() -> Value) -> Value {
        if self == Self::Min {
            return min;
        }
        let levels = [Some(min), Some(default()), (self == Self::Full).then(full)].into_iter().flatten();
        Value::Object(
            levels
                .filter_map(|level| if let Value::Object(fields) = level { Some(fields) } else { None })
                .flatten()
                .collect(),
        )
    }
}

//! Tools as data: their names, arguments, signatures and addresses, and the rules that say who may call them.
//!
//! Nothing here does I/O, waits or calls a tool, so all of it is tested from tables.

mod absent;
mod addresses;
mod arguments;
pub mod built_in;
mod conditions;
mod definition;
mod gate;
mod info;
mod listing;
mod naming;
mod output;
mod pack;
mod pins;
mod policy;
mod project;
mod registry;
mod rule_matches;
mod schema;
mod selection;
mod shape;
mod signature;
#[cfg(test)]
mod tests;
mod tokens;
mod tool;
mod tool_set;

pub use absent::absent_pack;
pub use addresses::{SCHEME, last_step};
pub use conditions::{CallFacts, Rule, rule_for_call};
pub use definition::{ToolDefinition, ToolList};
pub use gate::{ActiveProfile, Gate, Scope, Viewer, forbidden};
pub use info::{Info, InfoOrList};
pub use listing::{Endpoint, Listing, Traits};
pub use naming::{ambiguous, is_reserved, pick_key, python_name};
pub use output::{Output, Texts};
pub use pack::Pack;
pub use pins::{PinStatus, PinnedHashes};
pub use policy::{Consent, Policy};
pub use project::{Project, ProjectFolder};
pub use registry::{Parents, Registry};
pub use rule_matches::RuleCounter;
pub use selection::{CAPABILITY_PACKS, Selection};
pub use shape::Shape;
pub use tokens::{estimate_tokens, media_tokens, result_tokens};
pub use tool::{Offer, PIN_FORMAT, Tool};
pub use tool_set::ToolSet;

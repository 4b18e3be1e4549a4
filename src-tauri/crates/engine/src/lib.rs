//! The engine of one config: the registry, the call path, runs, and the MCP and API servers over them.

mod api;
mod call;
mod client;
mod doctor;
mod engine;
mod host;
mod logging;
mod mcp;
mod model;
mod ot;
mod redact;
mod registry;
mod reply;
mod run;
mod search;
mod snapshot;
mod snippets;
mod stats;

use engine::Engine;
pub use host::{Hosted, create_starter_config, host};
pub use model::fetch_model;
pub use run::sibling_program;
pub use snapshot::check_files;

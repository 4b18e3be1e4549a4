//! The engine of one config, in layers. Each uses only those below it:
//!
//! - `host`: the lock, start and stop
//! - `serve`: the ways in, which are MCP, the API, HTTP and chats
//! - `reload`: from the config's files to a snapshot
//! - `sources`: whatever has tools
//! - `run`: a command's life, and the one path that every call takes
//! - `state`: parts that each own their data

mod host;
mod reload;
mod run;
mod serve;
mod sources;
mod state;

pub use host::{Embedded, Hosted, host, host_on_demand};
pub use reload::{check_files, config_in_force, create_starter_config};
pub use serve::import;
pub use serve::onetool_notes::NotesOffer;
pub use state::{check_profile, fetch_model};

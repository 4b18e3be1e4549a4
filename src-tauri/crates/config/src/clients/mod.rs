//! The files of AI clients: reading their servers, and adding Pegboard to them. Nothing in them is ever run.

mod candidates;
mod client;
mod connect;
mod differences;
mod document;
mod entry;
mod identity;
mod import;
mod listing;
mod locations;
mod login;
mod merge;
mod one_liners;
mod rules;
mod table;
mod tokens;
mod translate;
mod variables;
mod working_folder;
mod yaml;

pub use client::Client;
pub use connect::{Connector, DENIED_PATHS_VARIABLE, DENIED_TOOLS_VARIABLE, Plan, Wishes};
pub use import::{Found, find, parse_servers};
pub use locations::follow_environment;
pub use rules::name_in_rules;
pub use table::{CLIENTS, client};
pub use tokens::{
    is_password_name, is_sensitive, is_setting, masked_target, replace_tokens, secret_references, within_text,
};

/// The name of our own entry in a client's file.
const ENTRY: &str = "pegboard";

/// A server as the config holds it.
type Definition = serde_json::Map<String, serde_json::Value>;
/// Reads the secret store.
pub type Lookup<'a> = &'a dyn Fn(&str) -> Option<String>;

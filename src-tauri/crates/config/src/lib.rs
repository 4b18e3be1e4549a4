//! The config: its model, how files become one, and edits that keep what the user wrote.
//!
//! Loading never fails outright. It returns what it could read together with diagnostics.

mod catalog;
mod chat;
pub mod clients;
mod confine;
mod conform;
pub mod edit;
mod load;
mod model;
mod node;
pub mod ocli;
mod pack_confinement;
pub mod packs;
mod restrictions;
pub mod rules;
mod schema;
mod secrets;
mod sections;
pub mod variables;
pub mod words;

pub use catalog::{EnableServers, Expose, OnToolChange, Profile, Service};
pub use chat::{ChatConfig, Protocol, ProviderConfig};
pub use clients::parse_servers;
pub use confine::Confine;
pub use load::{Loaded, ServerOrigin, Sources, is_bundled_snippet, load, load_copy, load_draft};
pub use model::*;
pub use packs::PackSettings;
pub use schema::editor_schema;
pub use secrets::{Secrets, SecretsFile, load_secrets};

/// What a first start and `pegboard init` write.
pub const STARTER: &str = include_str!("../bundled/starter.yaml");

#[cfg(test)]
mod tests;

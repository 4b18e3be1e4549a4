//! The files of AI clients: reading their servers, and adding Pegboard to them. Nothing in them is ever run.

mod candidates;
mod connect;
mod document;
mod identity;
mod import;
mod table;
mod tokens;
mod translate;

pub use connect::{Connector, Plan};
pub use import::{Found, find};
pub use table::{CLIENTS, Client, client};
pub use tokens::{is_sensitive, secret_references};

/// The name of our own entry in a client's file.
const ENTRY: &str = "pegboard";

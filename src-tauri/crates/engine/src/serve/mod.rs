//! The ways in. Each turns a request into a run, or into a question to the state, and sends the answer back.

pub mod api;
pub mod chat;
mod doctor;
mod execute;
pub mod http;
pub mod import;
mod install;
pub mod mcp;
pub mod onetool_notes;
mod origin;

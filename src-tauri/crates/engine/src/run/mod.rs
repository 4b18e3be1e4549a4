//! A command's life: its script, the one path that its calls take, and its reply.
//!
//! This layer says what a source of tools must do (`ToolSource`) and what a reload must do (`Reload`).
//! The layers above provide both.

mod back_channel;
pub mod background;
pub mod call;
mod command;
mod control;
mod engine;
mod execution;
mod ledger;
mod membership;
pub mod prompts;
pub mod reply;
mod savings;
mod script;
mod setting;
mod snapshot;
pub mod snippets;
mod source;
#[cfg(test)]
pub mod testing;
mod variables;
mod view;

pub use back_channel::{BackChannel, ServerCall, Signal};
pub use engine::{Engine, Reload};
pub use execution::{EventSink, Run, RunEvent};
pub use membership::Membership;
pub use setting::Setting;
pub use snapshot::{Readiness, Snapshot};
pub use source::{Gate, Invocation, Pack, Provenance, Registry, ToolSource};
pub use variables::VariablesOf;
pub use view::instructions_of;

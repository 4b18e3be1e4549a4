//! One client's timers, which the engine keeps from run to run.

use std::time::Instant;

use indexmap::IndexMap;
use serde::Serialize;

#[derive(Default)]
pub struct Timers {
    pub(crate) running: IndexMap<String, Timer>,
    pub(crate) stored: IndexMap<String, Reading>,
}

pub(crate) struct Timer {
    /// Setting the clock does not change this.
    pub since: Instant,
    pub started_at: String,
}

#[derive(Clone, Serialize)]
pub(crate) struct Reading {
    pub name: String,
    pub elapsed_seconds: f64,
    pub elapsed_formatted: String,
    pub started_at: String,
}

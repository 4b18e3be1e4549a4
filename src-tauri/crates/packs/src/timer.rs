//! The `ot_timer` pack.

use std::time::Instant;

use indexmap::IndexMap;
use pegboard_api::text::clip;
use pegboard_api::{Error, Result};
use serde_json::{Map, Value, json};

use crate::timer_state::{Reading, Timer};
use crate::tool::tools;
use crate::{Context, Pack, arguments};

/// For running timers, and again for stored readings.
const MAX_ENTRIES: usize = 1000;
const MAX_NAME_BYTES: usize = 200;

pub fn pack() -> Pack {
    let tools = tools!["start" Reads Start, "elapsed" Reads Elapsed, "list" Reads List, "clear" Reads Clear];
    Pack { is_external: false, ..Pack::new("ot_timer", "Time steps across runs", tools) }
}

arguments! {
    /// Start a stopwatch, or set it back to zero. It lasts across this client's runs.
    ///
    /// Returns: {status, name, started_at}
    ///
    /// Example: `ot_timer.start(name='build')`
    struct Start {
        #[serde(default = "default_name")]
        name: String,
    }

    /// Read a stopwatch, which goes on.
    ///
    /// Returns: {name, elapsed_seconds, elapsed_formatted, started_at}
    ///
    /// Example: `ot_timer.elapsed(name='build', store_as='compiled')`
    struct Elapsed {
        #[serde(default = "default_name")]
        name: String,
        /// Keep the reading under this key, for ot_timer.list
        store_as: Option<String>,
    }

    /// Show this client's stopwatches and kept readings.
    ///
    /// Returns: {stored, active}, each a dict by name
    ///
    /// Example: `ot_timer.list()`
    struct List {}

    /// Drop this client's stopwatches.
    ///
    /// Returns: {status, timers_removed, results_removed}
    ///
    /// Example: `ot_timer.clear(results=True)`
    struct Clear {
        /// Drop the kept readings too
        #[serde(default)]
        results: bool,
    }
}

fn default_name() -> String {
    "_default".into()
}

fn insert<T>(entries: &mut IndexMap<String, T>, name: String, entry: T, noun: &str) -> Result<()> {
    if name.len() > MAX_NAME_BYTES {
        return Err(Error::limit(format!("The name is over the limit of {MAX_NAME_BYTES} bytes"))
            .hint("Choose a shorter one."));
    }
    if entries.len() >= MAX_ENTRIES && !entries.contains_key(&name) {
        return Err(Error::limit(format!("This client has {MAX_ENTRIES} {noun}, which is the limit"))
            .hint("Use a name again, or call ot_timer.clear(results=True)."));
    }
    entries.insert(name, entry);
    Ok(())
}

fn in_words(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.1}ms", seconds * 1000.0) } else { format!("{seconds:.3}s") }
}

impl Start {
    async fn call(self, context: &Context<'_>) -> Result<Value> {
        let started_at = jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%S%.6f+00:00").to_string();
        let reply = json!({"status": "started", "name": self.name, "started_at": started_at});
        let timer = Timer { since: Instant::now(), started_at };
        insert(&mut context.host.timers().lock().running, self.name, timer, "timers")?;
        Ok(reply)
    }
}

impl Elapsed {
    async fn call(self, context: &Context<'_>) -> Result<Reading> {
        let mut timers = context.host.timers().lock();
        let timer = timers.running.get(&self.name).ok_or_else(|| {
            Error::not_found(format!("No timer is named {}", clip(&self.name, MAX_NAME_BYTES)))
                .suggest(&self.name, timers.running.keys().map(String::as_str))
                .hint("Call ot_timer.start first. A timer ends with the client that started it.")
        })?;
        let elapsed_seconds = timer.since.elapsed().as_micros() as f64 / 1e6;
        let reading = Reading {
            name: self.name,
            elapsed_seconds,
            elapsed_formatted: in_words(elapsed_seconds),
            started_at: timer.started_at.clone(),
        };
        if let Some(key) = self.store_as {
            insert(&mut timers.stored, key, reading.clone(), "stored readings")?;
        }
        Ok(reading)
    }
}

impl List {
    async fn call(self, context: &Context<'_>) -> Result<Value> {
        let timers = context.host.timers().lock();
        let describe =
            |(name, timer): (&String, &Timer)| (name.clone(), json!({"started_at": timer.started_at}));
        let active = Map::from_iter(timers.running.iter().map(describe));
        Ok(json!({"stored": timers.stored, "active": active}))
    }
}

impl Clear {
    async fn call(self, context: &Context<'_>) -> Result<Value> {
        let mut timers = context.host.timers().lock();
        let running = std::mem::take(&mut timers.running);
        let stored = if self.results { std::mem::take(&mut timers.stored) } else { IndexMap::new() };
        Ok(json!({"status": "cleared", "timers_removed": running.len(), "results_removed": stored.len()}))
    }
}

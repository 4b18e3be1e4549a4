//! The result store as `ot_context` sees it, and that pack's settings.

use parking_lot::{Mutex, MutexGuard};
use pegboard_api::{EngineEvent, Error, ErrorCode, PackKind, Result, ResultRow};
use pegboard_config::PackSettings;
use pegboard_packs::stored_texts::{HandleNotes, StoredTexts, check_size, is_json};
use pegboard_store::{Extended, StoredResult, now_ms, unfolded_handle};
use pegboard_tools::Tool;
use serde_json::{Map, Value};

use crate::run::call::CallContext;
use crate::run::{Registry, Run, reply};
use crate::sources::Launcher;

/// Two appends to one text must not lose one of them.
static APPENDING: Mutex<()> = Mutex::new(());

/// `tools.ot_context`, and over it `tools.ctx`, unless that is the section of a user's own pack.
pub fn ctx_settings(launcher: &mut Launcher, registry: &Registry) -> Result<PackSettings> {
    let mut packs = registry.packs.iter();
    let is_users = packs.any(|pack| pack.name == "ctx" && pack.source.kind() != PackKind::BuiltIn);
    if is_users || !launcher.config.tools.packs.contains_key("ctx") {
        return launcher.settings("ot_context");
    }
    if !launcher.config.is_pack_enabled("ctx") {
        return Err(Error::unavailable("The pack ot_context is disabled")
            .hint("The user can switch it on with tools.ctx.enabled."));
    }
    let broken = |cause: String| {
        Error::new(ErrorCode::NotConfigured, cause)
            .hint("Its settings are in tools.ot_context and tools.ctx.")
    };
    let mut merged = Map::new();
    for name in ["ot_context", "ctx"] {
        if let Value::Object(section) = launcher.section(name).map_err(broken)? {
            merged.extend(section);
        }
    }
    PackSettings::read("ot_context", &merged.into()).map_err(broken)
}

pub async fn lend<'a>(
    context: CallContext<'a>,
    (tool, arguments): (&Tool, &Map<String, Value>),
) -> Result<Box<dyn StoredTexts + 'a>> {
    let run = context.whole_run();
    let snapshot = run.engine().snapshot();
    let ot = snapshot.registry.pack_called("ot");
    let result_tool = ot.and_then(|pack| pack.tools().find("result").ok().flatten());
    let result_tool = result_tool.ok_or_else(|| Error::internal("There is no ot.result"))?;
    context.judge_as_tool(tool, arguments, &result_tool, arguments).await?;
    Ok(Box::new(OfClient(run)))
}

struct OfClient<'a>(&'a Run);

impl OfClient<'_> {
    fn open(&self, handle: &str) -> Result<StoredResult> {
        self.0.engine().stored_result(self.0.client(), handle)
    }

    fn open_to_change(&self, handle: &str) -> Result<StoredResult> {
        let stored = self.open(handle)?;
        if !self.notes().is_own(&stored.handle) {
            return Err(Error::new(
                ErrorCode::NotAuthorized,
                "Only the client that stored a text can change it",
            )
            .hint("ctx.write(content={'handle': ...}) makes a copy of your own."));
        }
        Ok(stored)
    }

    fn announce(&self) {
        self.0.engine().announce(EngineEvent::ResultsChanged);
    }
}

impl StoredTexts for OfClient<'_> {
    fn read(&self, handle: &str) -> Result<String> {
        let stored = self.open(handle)?;
        check_size(stored.size_bytes)?;
        self.0.ledger().is_external |= stored.is_external;
        stored.text()
    }

    fn row(&self, handle: &str) -> Result<ResultRow> {
        let stored = self.open(handle)?;
        let engine = self.0.engine();
        let rows = engine.store()?.results(engine.retention(), now_ms())?;
        let row = rows.into_iter().find(|row| row.handle == stored.handle);
        let mut row =
            row.ok_or_else(|| Error::not_found(format!("The result {} has expired", stored.handle)))?;
        // A handle gives the text, and not the script that another client ran.
        if !self.notes().is_own(&row.handle) {
            row.command.clear();
        }
        self.0.ledger().is_external |= stored.is_external;
        Ok(row)
    }

    fn own_rows(&self) -> Result<Vec<ResultRow>> {
        let engine = self.0.engine();
        let mut own = Vec::new();
        for row in engine.store()?.results(engine.retention(), now_ms())? {
            if !self.notes().is_own(&row.handle) {
                continue;
            }
            // The client may have another profile by now.
            let Ok(stored) = self.open(&row.handle) else { continue };
            self.0.ledger().is_external |= stored.is_external;
            own.push(row);
        }
        Ok(own)
    }

    fn write(&self, mut text: String, source: &str) -> Result<String> {
        let redactor = self.0.engine().redactor();
        let is_json = is_json(&text);
        if is_json {
            redactor.json(&mut text);
            text = reply::indent(&text);
        } else {
            redactor.in_place(&mut text);
        }
        check_size(text.len() as u64)?;
        Ok(reply::save(self.0, source, &text, is_json, None)?.handle)
    }

    fn append(&self, handle: &str, addition: &str) -> Result<()> {
        let _alone = APPENDING.lock();
        let engine = self.0.engine();
        let stored = self.open_to_change(handle)?;
        let addition = engine.redactor().text(addition);
        check_size(stored.size_bytes + addition.len() as u64 + 1)?;
        let mut text = stored.text()?;
        // A crash may have left a part of an addition behind.
        text.truncate(text.floor_char_boundary(stored.size_bytes as usize));
        if !text.is_empty() {
            text.push('\n');
        }
        text.push_str(&addition);
        let is_external = stored.is_external || self.0.ledger().is_external;
        let extended = Extended { text: &text, is_json: is_json(&text), is_external };
        engine.store()?.extend_result(&stored, extended, engine.retention(), now_ms())?;
        self.announce();
        Ok(())
    }

    fn delete(&self, handle: &str) -> Result<()> {
        let store = self.0.engine().store()?;
        store.delete(self.open_to_change(handle)?)?;
        if let Ok(unfolded) = self.open(&unfolded_handle(handle)) {
            store.delete(unfolded)?;
        }
        self.notes().forget(handle);
        self.announce();
        Ok(())
    }

    fn notes(&self) -> MutexGuard<'_, HandleNotes> {
        self.0.client().belongings().handles.lock()
    }
}

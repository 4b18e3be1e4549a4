//! `ot.stats`.

use crate::run::Run;
use crate::run::call::CallContext;
use crate::sources::built_in::PackContext;
use crate::state::stats::{self, Period, Summary};
use pegboard_api::{Error, ErrorCode, Result};
use pegboard_packs::Context;
use pegboard_tools::{Output, forbidden};
use tokio::task::block_in_place;

use pegboard_tools::{InfoOrList, arguments};

arguments! {
    /// Count calls and errors, and estimate the tokens and time saved.
    ///
    /// Returns: {total_calls, total_runs, error_count, success_rate, total_duration_ms, context_saved, time_saved_ms,
    /// tools}
    ///
    /// Example: `ot.stats(period='week')`
    pub struct Stats {
        #[serde(default)]
        period: Period,
        /// Only tools with this in their name
        #[serde(default)]
        tool: String,
        /// An .html file inside the project to write a report to
        #[serde(default)]
        output: String,
        #[serde(default)]
        info: InfoOrList,
    }
}

impl Stats {
    pub async fn call(self, run: &Run) -> Result<Output> {
        let engine = run.engine();
        let summary = block_in_place(|| {
            Summary::read(engine.history(), engine.snapshot().config(), self.period, &self.tool)
        })?;
        let mut figures = summary.to_json(self.info.into());
        if !self.output.is_empty() {
            let saved = save(run, self.output, stats::report(&summary)?).await;
            let elsewhere = "The user can save the report anywhere with `pegboard stats --html FILE`.";
            figures["html_report"] = saved.map_err(|error| error.hint(elsewhere))?.into();
        }
        Ok(figures.into())
    }
}

async fn save(run: &Run, path: String, report: String) -> Result<String> {
    let snapshot = run.engine().snapshot();
    let (_, write) = run.resolve(&snapshot, "file:write").await?;
    if let Some(reason) = run.gate(&snapshot).refusal(&write) {
        return Err(forbidden("Writing a file", &reason));
    }
    let host = PackContext::new(CallContext::without_call(run), None);
    let context = Context { host: &host, pack: "file", settings: Default::default() };
    context
        .change_files(move |files| {
            let place = files.guard.find(&path)?;
            let extension = place.real.extension().unwrap_or_default();
            if !extension.eq_ignore_ascii_case("html") && !extension.eq_ignore_ascii_case("htm") {
                let message = format!("{path} cannot be written: a report's name ends in .html");
                return Err(Error::new(ErrorCode::NotAuthorized, message));
            }
            files.permit(&place).and_then(|()| place.create_folder())?;
            place.replace(report.as_bytes()).map(|()| place.real.display().to_string())
        })
        .await
}

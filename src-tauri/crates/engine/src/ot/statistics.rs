//! `ot.stats`, and the guard on where code may put its report.

use std::io::Write;
use std::path::{Component, Path, PathBuf};

use pegboard_api::{Error, ErrorCode, Result};
use pegboard_config::variables::resolve_path;
use tokio::task::block_in_place;

use super::{Builtin, Info, arguments};
use crate::registry::Output;
use crate::run::Run;
use crate::stats::{self, Period};

arguments! {
    /// Count calls and errors, and estimate the tokens and time saved.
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
        info: Info,
    }
}

impl Builtin for Stats {
    const NAME: &str = "stats";
    const RETURNS: &str = "{total_calls, total_runs, error_count, success_rate, total_duration_ms, context_saved, time_saved_ms, tools}";
    const EXAMPLE: &str = "ot.stats(period='week')";

    async fn call(self, run: &Run) -> Result<Output> {
        block_in_place(|| {
            let summary = run.engine.summary(self.period, &self.tool)?;
            let mut figures = summary.to_json(self.info);
            if !self.output.is_empty() {
                let path = inside_project(run.client.project.as_deref(), &self.output)?;
                let failed = |error| {
                    Error::new(ErrorCode::Storage, format!("{} cannot be written: {error}", path.display()))
                };
                let folder = path.parent().unwrap_or(&path);
                let mut draft = std::fs::create_dir_all(folder)
                    .and_then(|()| tempfile::NamedTempFile::new_in(folder))
                    .map_err(failed)?;
                draft.write_all(stats::report(&summary)?.as_bytes()).map_err(failed)?;
                draft.persist(&path).map_err(|error| failed(error.error))?;
                figures["html_report"] = path.display().to_string().into();
            }
            Ok(figures.into())
        })
    }
}

/// The real path of an HTML file inside the project, and outside its hidden folders, which hold settings and Git's files.
fn inside_project(project: Option<&Path>, output: &str) -> Result<PathBuf> {
    let refuse = |why: &str| {
        Error::new(ErrorCode::NotAuthorized, format!("{output} cannot be written: {why}"))
            .hint("The user can save the report anywhere with `pegboard stats --html FILE`.")
    };
    let home = dunce::canonicalize(pegboard_config::variables::expand_home("~")).ok();
    let project = project.filter(|project| project.parent().is_some() && Some(*project) != home.as_deref());
    let project = project.ok_or_else(|| {
        refuse(
            "this client has no project, since it was started in the root or home folder; OT_CWD names one",
        )
    })?;
    let wanted = resolve_path(output, project);
    let existing = wanted.ancestors().find(|path| path.symlink_metadata().is_ok());
    let real = existing.and_then(|existing| {
        Some(dunce::canonicalize(existing).ok()?.join(wanted.strip_prefix(existing).ok()?))
    });
    let real: PathBuf = real.ok_or_else(|| refuse("it leads through a broken link"))?.components().collect();
    let is_plain =
        |part| matches!(part, Component::Normal(name) if !name.as_encoded_bytes().starts_with(b"."));
    if !real.strip_prefix(project).is_ok_and(|inside| inside.components().all(is_plain)) {
        return Err(refuse(&format!(
            "it is outside the project {}, or in a hidden folder",
            project.display()
        )));
    }
    let is_html = real.extension().is_some_and(|extension| {
        extension.eq_ignore_ascii_case("html") || extension.eq_ignore_ascii_case("htm")
    });
    if is_html { Ok(real) } else { Err(refuse("a report's name ends in .html")) }
}

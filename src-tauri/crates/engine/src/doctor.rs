//! Everything that is wrong now.

use pegboard_api::{Finding, PackKind, ServerState, Severity};

use crate::Engine;

impl Engine {
    /// Blocks while a reload is under way.
    pub(crate) fn findings(&self) -> Vec<Finding> {
        let (snapshot, mut findings) = (self.snapshot(), Vec::new());
        let mut note = |subject: &str, severity, message: String| {
            findings.push(Finding {
                subject: subject.into(),
                severity,
                message: self.redactor.text(&message).into_owned(),
            });
        };
        for diagnostic in &snapshot.diagnostics {
            note("config", Some(diagnostic.severity), diagnostic.to_string());
        }
        match (snapshot.applied, snapshot.diagnostics.is_empty()) {
            (false, _) => note(
                "config",
                Some(Severity::Warning),
                "The last good config stays in force until that is fixed".into(),
            ),
            (true, true) => note("config", None, self.paths.config.display().to_string()),
            (true, false) => {}
        }
        for name in self.inputs.lock().variables.conflicts() {
            let message = format!(
                "A client has another value for {name} than the engine, whose value stays. Set it in the secrets file, or run `pegboard stop`."
            );
            note("environment", Some(Severity::Warning), message);
        }
        for (pack, server) in snapshot.registry.servers() {
            let (status, subject) = (server.upstream.status(), format!("server {}", pack.name));
            match (status.state, status.error) {
                (ServerState::Connected, _) => {
                    note(&subject, None, format!("connected, {} tools", server.upstream.known().tools.len()))
                }
                (ServerState::NeedsLogin, _) => note(
                    &subject,
                    Some(Severity::Error),
                    format!("needs a login: run `pegboard server login {}`", pack.name),
                ),
                (_, Some(error)) => {
                    let log = server.upstream.stderr();
                    note(
                        &subject,
                        Some(Severity::Error),
                        format!(
                            "{error}\n{}",
                            pegboard_api::text::clip_start(&self.redactor.text(&log), 500)
                        )
                        .trim()
                        .into(),
                    );
                }
                (state, None) => note(&subject, None, state.to_string()),
            }
            for warning in &server.upstream.known().warnings {
                note(&subject, Some(Severity::Warning), warning.clone());
            }
        }
        let is_checked = |pack: &&crate::registry::Pack| pack.server.is_none() && snapshot.is_enabled(pack);
        for pack in snapshot.registry.packs.iter().filter(is_checked) {
            let (subject, is_users) =
                (format!("pack {}", pack.name), pack.source.kind() != PackKind::BuiltIn);
            // Nobody has to use a built-in pack.
            let severity = is_users.then_some(Severity::Error);
            let (needs, problem) = (pack.source.needs(self), pack.source.problem());
            needs.iter().for_each(|need| note(&subject, severity, need.to_string()));
            let warnings =
                snapshot.registry.service_of(pack).map(|service| service.warnings()).unwrap_or_default();
            warnings.into_iter().for_each(|warning| note(&subject, Some(Severity::Warning), warning));
            match problem {
                Some(problem) => note(&subject, Some(Severity::Error), problem),
                None if is_users && needs.is_empty() => {
                    note(&subject, None, format!("{} tools", pack.tools().all.len()))
                }
                None => {}
            }
        }
        for tool in self.changed_tools() {
            note(
                "tools",
                Some(Severity::Warning),
                format!("{} has changed; `pegboard tool changes` shows how", tool.ids[0]),
            );
        }
        let search = self.search_status();
        let advice = if search.mode == "lexical" {
            "by words; `pegboard model fetch` adds meaning"
        } else {
            "by words and meaning"
        };
        note("search", None, advice.into());
        for (subject, trouble) in self.troubles.lock().clone() {
            note(
                subject,
                Some(if subject == "store" { Severity::Error } else { Severity::Warning }),
                trouble,
            );
        }
        findings
    }
}

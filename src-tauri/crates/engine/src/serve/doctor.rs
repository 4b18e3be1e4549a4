//! Everything that is wrong now.

use indexmap::IndexMap;
use pegboard_api::text::clip_start;
use pegboard_api::{Finding, ServerState, Severity};
use pegboard_config::Config;
use pegboard_confine::Support;
use pegboard_tools::{Rule, RuleCounter};

use crate::run::{Engine, Snapshot};
use crate::sources::{PackSource, Servers};
use crate::state::Client;

/// The subjects of background problems that mean lost records or refused calls.
const GRAVE_PROBLEMS: [&str; 4] = ["store", "history", "journal", "profiles"];

#[derive(Default)]
struct Findings(Vec<Finding>);

impl Findings {
    fn add(&mut self, subject: &str, severity: Option<Severity>, message: impl ToString) {
        self.0.push(Finding { subject: subject.into(), severity, message: message.to_string() });
    }

    fn note(&mut self, subject: &str, message: impl ToString) {
        self.add(subject, None, message);
    }

    fn warn(&mut self, subject: &str, message: impl ToString) {
        self.add(subject, Some(Severity::Warning), message);
    }

    fn fail(&mut self, subject: &str, message: impl ToString) {
        self.add(subject, Some(Severity::Error), message);
    }
}

/// Blocks.
pub fn findings(engine: &Engine, client: &Client) -> Vec<Finding> {
    // A write that fails shows among the problems.
    engine.history().flush();
    let snapshot = engine.snapshot();
    let mut found = Findings::default();
    check_config(engine, &snapshot, &mut found);
    check_rules(&snapshot, &mut found);
    check_secrets(engine, &snapshot, &mut found);
    check_servers(engine, &snapshot, &mut found);
    check_confinement(engine, &snapshot, &mut found);
    for (server, difference) in
        super::import::differences(engine.paths(), client.project().get().main_folder())
    {
        found.warn(&format!("server {server}"), difference);
    }
    check_other_packs(engine, client, &snapshot, &mut found);
    check_notes(engine, &snapshot, &mut found);
    for tool in engine.changed_tools() {
        found.warn("tools", format!("{} has changed; `pegboard tool changes` shows how", tool.id()));
    }
    let is_lexical = engine.search().status(&snapshot.corpus()).mode == "lexical";
    found.note(
        "search",
        if is_lexical { "by words; `pegboard model fetch` adds meaning" } else { "by words and meaning" },
    );
    for (subject, problem) in engine.problems().all() {
        let severity = if GRAVE_PROBLEMS.contains(&subject) { Severity::Error } else { Severity::Warning };
        found.add(subject, Some(severity), problem);
    }
    found.0
}

fn check_config(engine: &Engine, snapshot: &Snapshot, found: &mut Findings) {
    for diagnostic in &snapshot.diagnostics {
        found.add("config", Some(diagnostic.severity), diagnostic);
    }
    if snapshot.is_locked {
        found.warn(
            "config",
            "No good config is known, so only the ot functions that read work until that is fixed",
        );
    } else if !snapshot.applied {
        found.warn("config", "The last good config stays in force until that is fixed");
    } else if snapshot.diagnostics.is_empty() {
        found.note("config", engine.paths().config.display());
    }
}

fn rule_lists(config: &Config) -> Vec<(String, &[String])> {
    let policy = &config.policy;
    let mut lists = vec![
        ("policy.deny".to_owned(), &policy.deny[..]),
        ("policy.approval_required".to_owned(), &policy.approval_required),
        ("policy.approved".to_owned(), &policy.approved),
    ];
    for (name, profile) in &config.profiles {
        lists.push((format!("profiles.{name}.allow"), profile.allow.as_deref().unwrap_or_default()));
        lists.push((format!("profiles.{name}.deny"), &profile.deny));
    }
    lists
}

fn check_rules(snapshot: &Snapshot, found: &mut Findings) {
    let counter = RuleCounter::new(snapshot.policy());
    for (list, rules) in rule_lists(snapshot.config()) {
        let is_about_approval = list.starts_with("policy.approv");
        let allows = list == "policy.approved" || list.ends_with(".allow");
        let effect = if allows { "allows nothing" } else { "holds for every call of its tool" };
        for rule in rules {
            let flaw = match is_about_approval {
                true => counter.flaw_in_conditions(rule),
                false => {
                    Rule::read(rule).has_conditions().then(|| "only rules of approval take brackets".into())
                }
            };
            if let Some(flaw) = flaw {
                found.warn("rules", format!("`{rule}` in {list} {effect}, because {flaw}"));
            }
        }
    }
    let mut check = |list: &str, shown: &str, rule: &str| {
        let matched = counter.describe(rule);
        if matched.count == Some(0) {
            let nearest = matched.nearest.join(" or ");
            let advice =
                if nearest.is_empty() { String::new() } else { format!(". Did you mean {nearest}?") };
            found.warn("rules", format!("`{shown}` in {list} matches no tool{advice}"));
        }
    };
    for (list, rules) in rule_lists(snapshot.config()) {
        rules.iter().for_each(|rule| check(&list, rule, rule));
    }
    for (name, server) in &snapshot.config().servers {
        let lists = [
            ("disabled_tools", &server.disabled_tools[..]),
            ("enabled_tools", server.enabled_tools.as_deref().unwrap_or_default()),
            ("ask_tools", &server.ask_tools),
        ];
        for (list, rules) in lists {
            for rule in rules {
                check(
                    &format!("servers.{name}.{list}"),
                    rule,
                    &format!("{}:{rule}", glob::Pattern::escape(name)),
                );
            }
        }
    }
}

fn check_secrets(engine: &Engine, snapshot: &Snapshot, found: &mut Findings) {
    for name in engine.environment().variables().conflicts() {
        let advice = "Set it in the secrets file, or run `pegboard stop`.";
        found.warn(
            "environment",
            format!("A client has another value for {name} than the engine, whose value stays. {advice}"),
        );
    }
    let consequence = "so it is masked only where it stands in a command line or an address. If it is a secret, choose another.";
    for name in snapshot.secrets.unmaskable() {
        found.warn("secrets", format!("The value of {name} reads as an ordinary word, {consequence}"));
    }
    for name in engine.redactor().names_that_hold_secrets() {
        found.warn("secrets", format!("A secret is a part of the name {name}, {consequence}"));
    }
    if let Some(problem) = engine.environment().vault().problem() {
        found.fail("secrets", problem);
    }
}

fn check_notes(engine: &Engine, snapshot: &Snapshot, found: &mut Findings) {
    // A store that cannot be opened has a finding of its own.
    let Ok(store) = engine.store() else { return };
    match super::onetool_notes::reminder(engine.paths(), snapshot.config(), store) {
        Ok(Some(reminder)) => found.warn("notes", reminder),
        Ok(None) => {}
        Err(problem) => found.warn("notes", problem),
    }
}

fn check_servers(engine: &Engine, snapshot: &Snapshot, found: &mut Findings) {
    for (pack, server) in snapshot.registry.servers() {
        let subject = format!("server {}", pack.name);
        let upstream = server.shared();
        let status = upstream.status();
        match (status.state, status.error) {
            (ServerState::Connected, _) => {
                found.note(&subject, format!("connected, {} tools", upstream.known().tools.len()))
            }
            (ServerState::NeedsLogin, _) => {
                found.fail(&subject, format!("needs a login: run `pegboard server login {}`", pack.name));
            }
            (_, Some(error)) => {
                // It is masked before it is cut, which could split a secret.
                let stderr = engine.redactor().text(&upstream.stderr()).into_owned();
                found.fail(&subject, format!("{error}\n{}", clip_start(&stderr, 500)).trim());
            }
            (state, None) => found.note(&subject, state),
        }
        for warning in &upstream.known().warnings {
            found.warn(&subject, warning);
        }
    }
}

fn check_confinement(engine: &Engine, snapshot: &Snapshot, found: &mut Findings) {
    let subject = "confinement";
    let confined = Vec::from_iter(
        snapshot
            .registry
            .packs
            .iter()
            .filter_map(|pack| Some((&pack.name, pack.source.upstream()?.confinement()?))),
    );
    let support = match Support::detect() {
        Ok(support) => support,
        Err(cause) => return found.add(subject, (!confined.is_empty()).then_some(Severity::Error), cause),
    };
    if let Some(problem) = support.problem() {
        found.note(subject, format!("none: {problem}"));
        for (name, _) in confined.iter().filter(|(_, confinement)| confinement.is_optional) {
            found.warn(subject, format!("{name} runs unconfined, as its `confine.optional` allows"));
        }
        return;
    }
    found.note(subject, support.layers().join(", "));
    let guarded = engine.oversight().guarded();
    let mut open = IndexMap::<String, Vec<&str>>::new();
    for (name, confinement) in &confined {
        for sentence in support.left_open(confinement, &guarded) {
            open.entry(sentence).or_default().push(name);
        }
    }
    for (sentence, names) in open {
        found.note(subject, format!("open to {}: {sentence}", names.join(", ")));
    }
}

fn check_other_packs(engine: &Engine, client: &Client, snapshot: &Snapshot, found: &mut Findings) {
    for pack in
        snapshot.registry.packs.iter().filter(|pack| pack.server().is_none() && snapshot.is_enabled(pack))
    {
        let subject = format!("pack {}", pack.name);
        let is_users = pack.source.traits().is_attached;
        let needs = engine.needs_of(client, pack);
        for need in &needs {
            // Nobody has to use a built-in pack.
            found.add(&subject, is_users.then_some(Severity::Error), need);
        }
        for warning in pack.source.warnings() {
            found.warn(&subject, warning);
        }
        match pack.source.problem() {
            Some(problem) => found.fail(&subject, problem),
            None if is_users && needs.is_empty() => {
                found.note(&subject, format!("{} tools", pack.tools().all.len()))
            }
            None => {}
        }
    }
}

//! A client's rules about its own tools, such as its shell and its file reader. `run` has the same powers, and is not covered.

use indexmap::IndexSet;
use pegboard_api::json::{entries, items};
use serde_json::Value;

use super::limits::Decision;
use super::others::opencode_decision;
use super::settings::Settings;
use super::{claude, texts};
use crate::clients::ENTRY;
use crate::clients::client::Rulebook;
use crate::rules::first_match;

/// Clients' names for their own tools, in lower case, and the rules for Pegboard's tools that do the same.
const COUNTERPARTS: [(&str, &str); 5] = [
    ("bash powershell run_shell_command shelltool", "shell:*"),
    ("webfetch web_fetch", "webfetch:* tavily:extract*"),
    ("websearch google_web_search web_search", "brave:* ground:* web:search tavily:search* tavily:research"),
    (
        "edit write write_file replace",
        "file:write file:edit file:copy file:move file:delete ot_forge:install_skills ot_forge:create_ext",
    ),
    ("read read_file readfiletool", "file:* ripgrep:* mem:write"),
];

const OPENCODE_TOOLS: [&str; 5] = ["bash", "webfetch", "websearch", "edit", "read"];
/// Any other key of a Gemini policy narrows it.
const WHOLE_POLICY_KEYS: [&str; 5] = ["toolName", "decision", "priority", "denyMessage", "name"];

#[derive(Default)]
pub struct OwnToolRules {
    pub denied_tools: IndexSet<String>,
    /// Globs of files that Pegboard's file tools must not reach.
    pub denied_paths: IndexSet<String>,
    /// The rules that those two stand for, as the client writes them.
    pub carried: IndexSet<String>,
    pub left_behind: IndexSet<String>,
    /// Rules that keep the client from calling `run` freely, whatever else allows it.
    pub against_run: IndexSet<String>,
    /// A rule already lets it call `run` without asking.
    pub allows_run: bool,
    /// It starts only the servers on a list, which lacks ours.
    pub lacks_our_server: bool,
}

impl OwnToolRules {
    pub fn of(settings: &Settings) -> Self {
        let mut rules = Self::default();
        for root in settings.about(None).roots() {
            match settings.client.rulebook {
                Rulebook::Claude | Rulebook::Qwen | Rulebook::Gemini => {
                    rules.read_lists(root);
                    rules.read_rules_about_run(root);
                    rules.read_gemini(root);
                }
                Rulebook::Opencode => rules.read_opencode(root),
                Rulebook::Codex => rules.read_codex(root),
                _ => {}
            }
        }
        rules
    }

    fn read_lists(&mut self, root: &Value) {
        let lists = [
            (&root["permissions"]["deny"], Decision::Deny),
            (&root["permissions"]["ask"], Decision::Ask),
            (&root["tools"]["exclude"], Decision::Deny),
            (&root["tools"]["confirmationRequired"], Decision::Ask),
        ];
        for (list, decision) in lists {
            for rule in texts(list).filter(|rule| !rule.starts_with("mcp_")) {
                let (tool, subject) = split_rule(rule);
                self.add(rule, tool, subject, decision);
            }
        }
    }

    fn read_rules_about_run(&mut self, root: &Value) {
        let names_run = |rule: &&str| first_match(&claude::globs_of(rule, ENTRY), "run").is_some();
        for verb in ["deny", "ask"] {
            let rules = texts(&root["permissions"][verb]).filter(names_run);
            self.against_run.extend(rules.map(|rule| format!("{verb} {rule}")));
        }
        self.allows_run |= texts(&root["permissions"]["allow"]).any(|rule| names_run(&rule));
        if texts(&root["mcp"]["excluded"]).any(|name| name == ENTRY) {
            self.against_run.insert("mcp.excluded".into());
        }
        let allowed = &root["mcp"]["allowed"];
        self.lacks_our_server |= allowed.is_array() && texts(allowed).all(|name| name != ENTRY);
    }

    /// `tools.core` lists the only tools that it has, and each file of policies has a list of `rule`.
    fn read_gemini(&mut self, root: &Value) {
        let core = &root["tools"]["core"];
        for (names, rules) in COUNTERPARTS.iter().filter(|_| core.is_array()) {
            let listed =
                Vec::from_iter(texts(core).filter(|rule| counterparts(split_rule(rule).0) == Some(rules)));
            if listed.is_empty() {
                let tool = names.split(' ').next().unwrap_or_default();
                self.add("what is not in tools.core", tool, "*", Decision::Deny);
            } else if listed.iter().all(|rule| split_rule(rule).1 != "*") {
                self.left_behind.insert(format!("only {} in tools.core", listed.join(", ")));
            }
        }
        for policy in items(&root["rule"]).iter().filter(|policy| policy["mcpName"].is_null()) {
            let decision = Decision::named(policy["decision"].as_str().unwrap_or_default());
            let is_whole = entries(policy).all(|(key, _)| WHOLE_POLICY_KEYS.contains(&key.as_str()));
            let implied = policy["toolName"].is_null().then_some("run_shell_command");
            for tool in texts(&policy["toolName"]).chain(implied).filter(|tool| !tool.starts_with("mcp_")) {
                // A tool with no counterpart is named as left behind.
                self.add(tool, if is_whole { tool } else { "" }, "*", decision);
            }
        }
    }

    fn read_opencode(&mut self, root: &Value) {
        let for_all =
            if root["permission"].is_string() { &root["permission"] } else { &root["permission"]["*"] };
        for tool in OPENCODE_TOOLS.into_iter().filter(|tool| root["permission"].get(tool).is_none()) {
            self.add("*", tool, "*", opencode_decision(for_all));
        }
        let is_own =
            |(tool, _): &(&String, &Value)| counterparts(tool).is_some() || *tool == "external_directory";
        for (tool, _) in entries(&root["tools"]).filter(is_own).filter(|(_, is_on)| **is_on == false) {
            self.add(tool, tool, "*", Decision::Deny);
        }
        for (tool, action) in entries(&root["permission"]).filter(is_own) {
            // A list of exceptions to a denial does not carry over, so the denial holds whole.
            self.add(tool, tool, "*", opencode_decision(action));
            for (subject, action) in entries(action).filter(|(subject, _)| *subject != "*") {
                self.add(&format!("{tool}({subject})"), tool, subject, opencode_decision(action));
            }
        }
    }

    fn read_codex(&mut self, root: &Value) {
        if let Some(mode) = root["sandbox_mode"].as_str().filter(|mode| *mode != "danger-full-access") {
            self.left_behind.insert(format!("its {mode} sandbox"));
        }
    }

    fn add(&mut self, rule: &str, tool: &str, subject: &str, decision: Decision) {
        let is_whole = ["*", "**"].contains(&subject);
        let is_reader = ["read", "read_file"].contains(&tool.to_lowercase().as_str());
        match (decision, counterparts(tool)) {
            (Decision::Allow, _) => return,
            (Decision::Deny, Some(tools)) if is_whole => {
                self.denied_tools.extend(tools.split(' ').map(String::from))
            }
            (Decision::Deny, _) if is_reader && is_usable(&path_glob(subject)) => {
                self.denied_paths.insert(path_glob(subject));
            }
            _ => {
                let verb = if decision == Decision::Deny { "deny" } else { "ask" };
                self.left_behind.insert(format!("{verb} {rule}"));
                return;
            }
        }
        self.carried.insert(format!("deny {rule}"));
    }
}

/// A rule is `Tool` or `Tool(what)`.
fn split_rule(rule: &str) -> (&str, &str) {
    rule.strip_suffix(')').and_then(|rest| rest.split_once('(')).unwrap_or((rule, "*"))
}

fn counterparts(tool: &str) -> Option<&'static str> {
    let is_it = |name: &str| name.eq_ignore_ascii_case(tool);
    COUNTERPARTS.iter().find(|(names, _)| names.split(' ').any(is_it)).map(|(_, rules)| *rules)
}

fn is_usable(glob: &str) -> bool {
    glob::Pattern::new(glob).is_ok() && !glob.split('/').any(|step| step == "..")
}

/// `//` starts at the top, and `~/` at home. Any other pattern is taken to hold in every folder.
fn path_glob(pattern: &str) -> String {
    let pattern = pattern.trim_end_matches("/**").trim_end_matches('/');
    match pattern.strip_prefix("//") {
        Some(from_top) => format!("/{from_top}"),
        None if pattern.starts_with("~/") || pattern.starts_with("**/") => pattern.into(),
        None => format!(
            "**/{}",
            pattern.trim_start_matches("./").trim_start_matches("../").trim_start_matches('/')
        ),
    }
}

//! One server's restrictions in Pegboard's terms, and the way there from a client's globs.

use indexmap::IndexSet;
use serde_json::json;

use crate::Server;
use crate::clients::Definition;
use crate::rules::first_match;

const EVERY_TOOL: &str = "*";
/// A longer rule is no glob that a person wrote, and is taken for every tool.
const MAX_RULE_BYTES: usize = 1000;

#[derive(Debug, Default, Clone, PartialEq)]
pub struct Limits {
    /// Why it is off.
    pub off: Option<String>,
    pub denied: IndexSet<String>,
    pub asked: IndexSet<String>,
    /// `None` allows every tool.
    pub allowed: Option<IndexSet<String>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Decision {
    Allow,
    Ask,
    Deny,
}

impl Decision {
    pub fn named(word: &str) -> Self {
        match word {
            "allow" => Self::Allow,
            "ask" | "ask_user" | "confirm" => Self::Ask,
            _ => Self::Deny,
        }
    }
}

/// A server's or tool's name as most clients spell it in a rule.
pub fn name_in_rules(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_")
}

/// From a glob over `prefix` and a tool's name together, the globs over that name alone.
pub fn tool_globs(rule: &str, prefix: &str) -> Vec<String> {
    if rule.len() > MAX_RULE_BYTES {
        return vec![EVERY_TOOL.into()];
    }
    let mut rests = IndexSet::from([rule]);
    for letter in prefix.chars() {
        let mut next = IndexSet::new();
        for rest in rests {
            if rest.starts_with('*') {
                next.insert(rest);
            }
            next.extend(rest.trim_start_matches('*').strip_prefix([letter, '?']));
        }
        rests = next;
    }
    // The glob crate gives `[` and `**` meanings that these clients do not.
    let as_glob = |rest: &&str| {
        let mut letters = Vec::from_iter(rest.replace('[', "[[]").chars());
        letters.dedup_by(|second, first| *first == '*' && *second == '*');
        String::from_iter(letters)
    };
    rests.iter().filter(|rest| !rest.is_empty()).map(as_glob).collect()
}

impl Limits {
    pub fn switch_off(&mut self, reason: impl Into<String>) {
        self.off.get_or_insert(reason.into());
    }

    /// For clients in which a denial beats every other rule.
    pub fn restrict(&mut self, globs: Vec<String>, decision: Decision) {
        match decision {
            Decision::Allow => {}
            Decision::Ask => self.asked.extend(globs),
            Decision::Deny => self.denied.extend(globs),
        }
    }

    /// For clients in which the last rule wins. Where two globs only overlap, the stricter holds.
    pub fn of_ordered(rules: impl IntoIterator<Item = (String, Decision)>) -> Self {
        let mut limits = Self::default();
        for (glob, decision) in rules {
            if glob == EVERY_TOOL {
                limits = Self::default();
                if decision == Decision::Deny {
                    limits.allowed = Some(IndexSet::new());
                    continue;
                }
            }
            limits.denied.shift_remove(&glob);
            limits.asked.shift_remove(&glob);
            if let Some(allowed) = limits.allowed.as_mut().filter(|_| decision != Decision::Deny) {
                allowed.insert(glob.clone());
            }
            limits.restrict(vec![glob], decision);
        }
        limits
    }

    /// Keeps whatever either forbids.
    pub fn tighten(&mut self, other: Self) {
        self.off = self.off.take().or(other.off);
        self.denied.extend(other.denied);
        self.asked.extend(other.asked);
        self.allowed = match (self.allowed.take(), other.allowed) {
            (Some(ours), Some(theirs)) => {
                let in_both = ours.iter().filter(|glob| covers(&theirs, glob));
                Some(in_both.chain(theirs.iter().filter(|glob| covers(&ours, glob))).cloned().collect())
            }
            (ours, theirs) => ours.or(theirs),
        };
    }

    pub fn has_rules_of(&self, other: &Self) -> bool {
        (&self.denied, &self.asked, &self.allowed) == (&other.denied, &other.asked, &other.allowed)
    }

    pub fn write_to(&self, server: &mut Definition) {
        if self.off.is_some() {
            server.insert("enabled".into(), false.into());
            server.insert("agents_may_enable".into(), false.into());
        }
        for (key, rules) in [("disabled_tools", &self.denied), ("ask_tools", &self.asked)] {
            if !rules.is_empty() {
                server.insert(key.into(), json!(rules));
            }
        }
        if let Some(allowed) = self.allowed.as_ref().filter(|allowed| !allowed.contains(EVERY_TOOL)) {
            server.insert("enabled_tools".into(), json!(allowed));
        }
    }

    /// The keys that a server of the config lacks to be as strict, each with its value.
    pub fn lacking_in(&self, server: &Server) -> Vec<String> {
        let mut lacking = Vec::new();
        // One that only the user can switch on has been switched on by the user.
        if self.off.is_some() && server.agents_may_enable {
            let switch = if server.enabled { "enabled: false, " } else { "" };
            lacking.push(format!("{switch}agents_may_enable: false"));
        }
        let denied = IndexSet::from_iter(server.disabled_tools.iter().cloned());
        let restricted = denied.iter().chain(&server.ask_tools).cloned().collect();
        for (key, wanted, present) in
            [("disabled_tools", &self.denied, &denied), ("ask_tools", &self.asked, &restricted)]
        {
            let missing = Vec::from_iter(wanted.iter().filter(|glob| !covers(present, glob)));
            if !missing.is_empty() {
                lacking.push(format!("{key}: {}", json!(missing)));
            }
        }
        if let Some(allowed) = self.allowed.as_ref().filter(|allowed| !allowed.contains(EVERY_TOOL)) {
            let is_as_narrow =
                server.enabled_tools.as_ref().is_some_and(|own| own.iter().all(|glob| covers(allowed, glob)));
            if !is_as_narrow {
                lacking.push(format!("enabled_tools: {}", json!(allowed)));
            }
        }
        lacking
    }
}

/// Whether the rules match every name that `glob` does. A `?` could match a `*` as text, so it proves nothing.
fn covers(rules: &IndexSet<String>, glob: &str) -> bool {
    let is_sure = |rule: &&String| !glob.contains('*') || !rule.contains(['?', '[']);
    rules.contains(glob)
        || first_match(&Vec::from_iter(rules.iter().filter(is_sure).cloned()), glob).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzz_a_glob_over_the_whole_name_means_the_same_over_the_tools() {
        assert_eq!(tool_globs("mcp__git__push", "mcp__git__"), ["push"]);
        assert_eq!(tool_globs("mcp__*", "mcp__git__"), ["*"]);
        assert!(tool_globs("mcp__github__push", "mcp__git__").is_empty());
        for mut random in pegboard_fuzz::generators(15) {
            let mut text = |letters: &str, most| {
                String::from_iter(
                    (0..random.usize(1..most))
                        .map(|_| random.choice(letters.as_bytes()).map(|letter| *letter as char).unwrap()),
                )
            };
            for _ in 0..5000 {
                let (rule, prefix, tool) = (text("ab_*?", 7), text("ab_", 4), text("ab_", 4));
                let Ok(whole) = glob::Pattern::new(&rule) else { continue };
                let is_matched = first_match(&tool_globs(&rule, &prefix), &tool).is_some();
                assert_eq!(is_matched, whole.matches(&format!("{prefix}{tool}")), "{rule} {prefix} {tool}");
            }
        }
    }

    #[test]
    fn the_last_rule_wins_and_an_overlap_stays_strict() {
        use Decision::*;
        let written = |rules: &[(&str, Decision)]| {
            let mut server = Definition::new();
            Limits::of_ordered(rules.iter().map(|(glob, decision)| ((*glob).into(), *decision)))
                .write_to(&mut server);
            json!(server)
        };
        assert_eq!(
            written(&[("*", Deny), ("log", Allow), ("add", Ask)]),
            json!({"enabled_tools": ["log", "add"], "ask_tools": ["add"]})
        );
        assert_eq!(written(&[("push", Deny), ("*", Allow)]), json!({}));
        assert_eq!(written(&[("git_*", Deny), ("git_log", Allow)]), json!({"disabled_tools": ["git_*"]}));
    }

    #[test]
    fn two_allow_lists_leave_what_both_allow() {
        let allowing = |globs: &[&str]| Limits {
            allowed: Some(globs.iter().map(|glob| (*glob).into()).collect()),
            ..Limits::default()
        };
        let mut limits = allowing(&["read_*", "log"]);
        limits.tighten(allowing(&["read_file", "push"]));
        assert_eq!(limits, allowing(&["read_file"]));
    }
}

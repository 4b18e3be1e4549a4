//! The rules of the config that hold for every client.

use std::slice::from_ref;
use std::sync::Arc;

use pegboard_config::clients::name_in_rules;
use pegboard_config::rules::{Status, first_match};
use pegboard_config::{Config, Server};

use crate::conditions::{CallFacts, Rule};
use crate::{Listing, Pack, Registry, SCHEME, Tool};

/// Whether a call waits for the user.
#[derive(Debug, PartialEq)]
pub enum Consent {
    NotNeeded,
    /// By this rule of `policy.approved`.
    Given {
        rule: String,
    },
    ToAsk {
        reason: String,
    },
}

pub struct Policy<'a, S: ?Sized> {
    pub config: &'a Config,
    pub registry: &'a Registry<S>,
    /// The config is broken and no earlier one is known, so nobody knows what the user meant to forbid.
    pub is_locked: bool,
}

impl<S: Listing + ?Sized> Policy<'_, S> {
    /// The rule that forbids a tool to everyone, if one does.
    pub fn refusal(&self, tool: &Tool) -> Option<String> {
        if self.is_locked && !tool.is_always_in_view() {
            return Some("until the config is mended, only the ot functions that read can be called".into());
        }
        if let Some(server) = self.server_of(tool) {
            if let Some(rule) = first_restricting_name(tool, &server.disabled_tools) {
                return Some(format!("it matches `{rule}` in servers.{}.disabled_tools", tool.pack));
            }
            if server.enabled_tools.as_ref().is_some_and(|rules| first_name(tool, rules).is_none()) {
                return Some(format!("it is not in servers.{}.enabled_tools", tool.pack));
            }
        }
        if let Some(rule) = self.first_restriction(tool, &self.config.policy.deny) {
            return Some(format!("it matches `{rule}` in policy.deny"));
        }
        // The sandbox checks these on the syntax, which an alias or `ot.call` would get past.
        let dotted_names = tool.ids.iter().filter(|id| !id.contains(':') && **id != tool.name);
        let namesake = self.restricted_like(tool);
        let names =
            [&tool.name].into_iter().chain(dotted_names).chain(namesake.iter().map(|other| &other.name));
        let mut verdicts = names.map(|name| self.config.security.rules.call(name));
        if let Some(blocked) = verdicts.find(|verdict| verdict.status == Status::Blocked) {
            return Some(blocked.reason());
        }
        None
    }

    /// The entry whose lists of tools cover this one. They do not cover resources and prompts.
    fn server_of(&self, tool: &Tool) -> Option<&Server> {
        self.config.servers.get(&tool.pack).filter(|_| tool.traits.is_mcp && !tool.is_offer)
    }

    /// Why a call of a tool may wait for the user, if it may.
    pub fn approval_reason(&self, tool: &Tool) -> Option<String> {
        match self.consent(tool, |_| true, |rule| !rule.has_conditions()) {
            Consent::ToAsk { reason } => Some(reason),
            Consent::NotNeeded | Consent::Given { .. } => None,
        }
    }

    /// Whether any call of the tool needs the user's consent, or that of a rule.
    pub fn may_need_consent(&self, tool: &Tool) -> bool {
        self.consent(tool, |_| true, |_| false) != Consent::NotNeeded
    }

    pub fn consent_for(&self, tool: &Tool, call: CallFacts) -> Consent {
        self.consent(tool, |rule| rule.may_cover(tool, call), |rule| rule.covers(tool, call))
    }

    /// For a call that can be described in several ways. A rule that asks needs only fit one, as a list in `widely`.
    pub fn consent_for_any(&self, tool: &Tool, widely: CallFacts, exactly: CallFacts) -> Consent {
        self.consent(tool, |rule| rule.may_cover(tool, widely), |rule| rule.covers(tool, exactly))
    }

    /// The rule of `policy.approved` that covers a call.
    pub fn approving_rule(&self, tool: &Tool, call: CallFacts) -> Option<String> {
        self.first_approval(tool, |rule| rule.covers(tool, call))
    }

    /// All that makes a pack's tools ask, and what its name stands for. An answer "for this agent" lapses when this changes.
    pub fn asking_rules(&self, tool: &Tool) -> String {
        let policy = &self.config.policy;
        let entries = (self.config.servers.get(&tool.pack), self.config.services.get(&tool.pack));
        serde_json::json!((&policy.approval_required, policy.approve_destructive, entries)).to_string()
    }

    /// `asks` and `allows` judge the conditions of a rule that names the tool.
    fn consent(&self, tool: &Tool, asks: impl Fn(&Rule) -> bool, allows: impl Fn(&Rule) -> bool) -> Consent {
        let policy = &self.config.policy;
        let safety = tool.safety();
        let is_asking = |rule: &&String| {
            // Whoever approved a job's start need not approve each look at it.
            let is_spared = tool.follows_job() && !tool.ids.contains(rule);
            !is_spared && self.first_restriction(tool, from_ref(rule)).is_some() && asks(&Rule::read(rule))
        };
        let reason = if let Some(rule) = policy.approval_required.iter().find(is_asking) {
            format!("it matches `{rule}` in policy.approval_required")
        } else if let Some(server) = self.server_of(tool)
            && let Some(rule) = first_restricting_name(tool, &server.ask_tools)
        {
            format!("it matches `{rule}` in servers.{}.ask_tools", tool.pack)
        } else if policy.approve_destructive && safety.destructive == Some(true) {
            "it is destructive".into()
        } else if safety.requires_approval == Some(true) {
            "its description says so".into()
        } else {
            return Consent::NotNeeded;
        };
        match self.first_approval(tool, allows) {
            Some(rule) => Consent::Given { rule },
            None => Consent::ToAsk { reason },
        }
    }

    fn first_approval(&self, tool: &Tool, allows: impl Fn(&Rule) -> bool) -> Option<String> {
        let is_allowing = |text: &&String| {
            let rule = Rule::read(text);
            let has_conditions_met =
                || self.first_match(tool, &[rule.tools.into()]).is_some() && allows(&rule);
            self.first_match(tool, from_ref(*text)).is_some()
                || (rule.has_conditions() && has_conditions_met())
        };
        self.config.policy.approved.iter().find(is_allowing).cloned()
    }

    pub fn allowed_tools(&self, pack: &Pack<S>) -> Vec<Arc<Tool>> {
        pack.tools().all.iter().filter(|tool| self.refusal(tool).is_none()).cloned().collect()
    }

    /// Like `first_match`, for rules that restrict. Those cover more than they would grant: resources and prompts as
    /// `git.*`, `shell.start` as `shell:run`, and a tool whatever the conditions in the rule's brackets.
    pub fn first_restriction<'r>(&self, tool: &Tool, rules: &'r [String]) -> Option<&'r str> {
        let by_python_name = || first_match(rules, &tool.name).filter(|_| tool.is_offer);
        let by_namesake = || self.first_restriction(&*self.restricted_like(tool)?, rules);
        let has_it_before_brackets = |text: &&String| {
            let rule = Rule::read(text);
            rule.has_conditions() && self.first_restriction(tool, &[rule.tools.into()]).is_some()
        };
        self.first_match(tool, rules)
            .or_else(by_python_name)
            .or_else(by_namesake)
            .or_else(|| rules.iter().find(has_it_before_brackets).map(String::as_str))
    }

    /// The tool whose restrictions hold for this one too.
    fn restricted_like(&self, tool: &Tool) -> Option<Arc<Tool>> {
        let name = tool.namesake()?;
        self.registry.pack_called(tool.pack_call_as())?.tools().find(name).ok()?
    }

    /// The first of these globs that names the tool, by an id or an address.
    pub fn first_match<'r>(&self, tool: &Tool, rules: &'r [String]) -> Option<&'r str> {
        if let Some(rule) = tool.ids.iter().find_map(|id| first_match(rules, id)) {
            return Some(rule);
        }
        let mut address_rules = rules.iter().filter(|rule| rule.starts_with(SCHEME)).peekable();
        // Most configs have none, and working out the addresses costs more than all the rest.
        address_rules.peek()?;
        let pack = self.registry.first_named(tool.pack_call_as())?;
        let addresses = self.registry.addresses_over(pack, &[&tool.definition.name, tool.bare_name()]);
        address_rules
            .find_map(|rule| addresses.iter().find_map(|address| first_match(from_ref(rule), address)))
    }
}

/// The first of a server's own rules that names the tool, as the server lists it or as code calls it.
fn first_name<'r>(tool: &Tool, rules: &'r [String]) -> Option<&'r str> {
    first_match(rules, &tool.definition.name).or_else(|| first_match(rules, tool.bare_name()))
}

/// A restriction also holds under the name that AI clients give the tool in their rules, with `_` for odd characters.
fn first_restricting_name<'r>(tool: &Tool, rules: &'r [String]) -> Option<&'r str> {
    if rules.is_empty() {
        return None;
    }
    first_name(tool, rules).or_else(|| first_match(rules, &name_in_rules(&tool.definition.name)))
}

impl<'a, S: ?Sized> Policy<'a, S> {
    /// What an alias stands for. Any other name stands for itself.
    pub fn unalias(&self, name: &'a str) -> &'a str {
        let aliases = &self.config.alias;
        // An alias may name another. The count ends a circle.
        let chain = std::iter::successors(Some(name), |name| aliases.get(*name).map(|next| next.trim()));
        chain.take(aliases.len() + 1).last().unwrap_or(name)
    }
}

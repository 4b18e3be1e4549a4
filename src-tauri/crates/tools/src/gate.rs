//! What one client may call. The call path asks this, and so does everything that lists or describes tools.

use std::sync::Arc;

use indexmap::IndexMap;
use pegboard_api::text::clip;
use pegboard_api::{Error, ErrorCode, Result};
use pegboard_config::clients::DENIED_TOOLS_VARIABLE;
use pegboard_config::rules::first_match;
use pegboard_config::{Config, OnToolChange, Profile};

use crate::{
    Listing, Offer, Pack, PinStatus, PinnedHashes, Policy, Project, SCHEME, Selection, Tool, last_step,
};

/// What is particular to one client.
#[derive(Default, Clone)]
pub struct Viewer<'a> {
    pub profile: Option<ActiveProfile<'a>>,
    /// A chat has only the tools that the user chose for it.
    pub selection: Option<Arc<Selection>>,
    pub scope: Scope,
    /// Rules that its own entry in the AI client brings.
    pub denied: Arc<[String]>,
    /// A model is behind it, so it has none of the tools that a server keeps for its app.
    pub is_model: bool,
}

#[derive(Clone)]
pub struct ActiveProfile<'a> {
    pub name: String,
    /// `None` if the config no longer has it, or it is broken. It then allows only the `ot` functions that read.
    pub rules: Option<&'a Profile>,
}

impl<'a> ActiveProfile<'a> {
    pub fn named(name: String, config: &'a Config) -> Self {
        Self { rules: config.profiles.get(&name), name }
    }
}

/// Which servers a client has, of those that are only for some projects.
#[derive(Default, Clone)]
pub enum Scope {
    /// The user's own window and terminal have them all.
    #[default]
    Everything,
    /// An agent has those of its project.
    Project(Arc<Project>),
}

pub struct Gate<'a, S: ?Sized> {
    policy: Policy<'a, S>,
    viewer: Viewer<'a>,
    /// `None` while the database cannot be opened. They matter only under `on_tool_change: block`.
    pins: Option<PinnedHashes>,
}

pub fn forbidden(name: &str, reason: &str) -> Error {
    Error::new(ErrorCode::NotAuthorized, format!("{name} is not allowed: {reason}"))
        .hint("Only the user can change that.")
}

/// The verdict on one tool.
impl<'a, S: Listing + ?Sized> Gate<'a, S> {
    pub fn new(policy: Policy<'a, S>, viewer: Viewer<'a>, pins: Option<PinnedHashes>) -> Self {
        Self { policy, viewer, pins }
    }

    /// The same client's gate, if it had another profile.
    pub fn with_profile(mut self, profile: Option<ActiveProfile<'a>>) -> Self {
        self.viewer.profile = profile;
        self
    }

    /// The same client's gate, for a host that shows a server's app and passes on the app's calls.
    pub fn for_app_host(mut self) -> Self {
        self.viewer.is_model = false;
        self
    }

    pub fn without_selection(mut self) -> Self {
        self.viewer.selection = None;
        self
    }

    pub fn profile_name(&self) -> Option<&str> {
        self.viewer.profile.as_ref().map(|profile| profile.name.as_str())
    }

    /// The rule that forbids a tool, if one does.
    pub fn refusal(&self, tool: &Tool) -> Option<String> {
        self.policy
            .refusal(tool)
            .or_else(|| self.own_refusal(tool))
            .or_else(|| self.app_refusal(tool))
            .or_else(|| self.profile_refusal(tool))
            .or_else(|| self.pin_refusal(tool))
            .or_else(|| self.viewer.selection.as_ref()?.refusal(&self.policy, tool))
    }

    /// The rule that denies a tool by name, if one does. Being left out of a list of allowed tools is no such rule.
    pub fn denial(&self, tool: &Tool) -> Option<String> {
        let by_profile = || {
            let profile = self.viewer.profile.as_ref()?;
            let rule = self.policy.first_restriction(tool, &profile.rules?.deny)?;
            Some(format!("it matches `{rule}` in profiles.{}.deny", profile.name))
        };
        self.policy.refusal(tool).or_else(|| self.own_refusal(tool)).or_else(by_profile)
    }

    /// The name of the client's profile, if that allows no change.
    pub fn read_only_profile(&self) -> Option<&str> {
        let profile = self.viewer.profile.as_ref()?;
        profile.rules.is_none_or(|rules| rules.read_only).then_some(&profile.name)
    }

    fn own_refusal(&self, tool: &Tool) -> Option<String> {
        let rule = self.policy.first_restriction(tool, &self.viewer.denied)?;
        Some(format!("it matches `{rule}` in {DENIED_TOOLS_VARIABLE}, in this client's pegboard entry"))
    }

    fn app_refusal(&self, tool: &Tool) -> Option<String> {
        let is_hidden = self.viewer.is_model && !tool.definition.is_visible_to("model");
        is_hidden.then(|| "its server keeps it for its own app".into())
    }

    fn profile_refusal(&self, tool: &Tool) -> Option<String> {
        let profile = self.viewer.profile.as_ref()?;
        if tool.is_always_in_view() {
            return None;
        }
        let only_reads = tool.is_relay() || tool.safety().read_only == Some(true);
        self.refusal_by(profile, tool, only_reads)
    }

    fn refusal_by(&self, profile: &ActiveProfile, tool: &Tool, only_reads: bool) -> Option<String> {
        let name = &profile.name;
        let Some(rules) = profile.rules else {
            return Some(format!("the config has no usable profile named {name}"));
        };
        if let Some(rule) = self.policy.first_restriction(tool, &rules.deny) {
            return Some(format!("it matches `{rule}` in profiles.{name}.deny"));
        }
        if rules.allow.as_ref().is_some_and(|allow| self.policy.first_match(tool, allow).is_none()) {
            return Some(format!("it is not in profiles.{name}.allow"));
        }
        if rules.read_only && !only_reads {
            return Some(format!(
                "the profile {name} is read-only, and the tool does not say that it only reads"
            ));
        }
        None
    }

    pub fn pin_refusal(&self, tool: &Tool) -> Option<String> {
        if self.policy.config.policy.on_tool_change != OnToolChange::Block || !tool.traits.is_pinned {
            return None;
        }
        let Some(pins) = &self.pins else {
            return Some(
                "its definition cannot be checked while the database cannot be opened; see `pegboard doctor`"
                    .into(),
            );
        };
        let news = match pins.status(tool) {
            PinStatus::Same | PinStatus::FirstSeen => return None,
            PinStatus::Changed => "its definition has changed",
            PinStatus::New => "it is new",
        };
        Some(format!("{news}, and the user has not accepted that in Pegboard or with `pegboard tool accept`"))
    }

    /// Whether the profile alone allows it, whatever the other rules say.
    pub fn is_in_profile(&self, tool: &Tool) -> bool {
        let only_reads = tool.safety().read_only == Some(true);
        self.viewer
            .profile
            .as_ref()
            .is_none_or(|profile| self.refusal_by(profile, tool, only_reads).is_none())
    }

    /// Whether the pack exists for this client at all. One that is for other projects does not.
    pub fn can_see(&self, pack: &Pack<S>) -> bool {
        match &self.viewer.scope {
            Scope::Everything => true,
            Scope::Project(project) => pack.source.is_for_project(project),
        }
    }
}

/// The same rules as a filter on what a client is shown.
impl<'a, S: Listing + ?Sized> Gate<'a, S> {
    pub fn lists(&self, tool: &Tool) -> bool {
        let is_hidden = tool.endpoint.as_ref().is_some_and(|endpoint| endpoint.is_hidden);
        !is_hidden && self.refusal(tool).is_none()
    }

    pub fn tools(&self, pack: &Pack<S>) -> Vec<Arc<Tool>> {
        pack.tools().all.iter().filter(|tool| self.lists(tool)).cloned().collect()
    }

    pub fn tool_names(&self, pack: &Pack<S>) -> Vec<String> {
        self.tools(pack).iter().map(|tool| tool.name.clone()).collect()
    }

    /// Whether the pack is in view, on or off.
    pub fn shows(&self, pack: &Pack<S>) -> bool {
        let selection = self.viewer.selection.as_ref();
        self.can_see(pack)
            && selection.is_none_or(|selection| selection.shows(&self.policy, pack))
            && self.profile_shows(pack)
    }

    fn profile_shows(&self, pack: &Pack<S>) -> bool {
        let Some(profile) = &self.viewer.profile else { return true };
        let tools = pack.tools();
        if tools.all.is_empty() {
            return profile.rules.is_some_and(|rules| may_allow_by_name(rules, pack));
        }
        if tools.all.iter().any(|tool| self.refusal(tool).is_none()) {
            return true;
        }
        // A profile can allow a server's resources and none of its tools.
        pack.source.traits().is_mcp
            && self.has_allow_list()
            && self.refusal(&pack.offer(Offer::Resources)).is_none()
    }

    fn has_allow_list(&self) -> bool {
        let rules = self.viewer.profile.as_ref().and_then(|profile| profile.rules);
        rules.is_some_and(|rules| rules.allow.is_some())
    }

    /// Without `run`, the built-in packs would only fill a client's context, unless the user chose its tools.
    pub fn exposes(&self, pack: &Pack<S>) -> bool {
        let were_tools_chosen = self.has_allow_list() || self.viewer.selection.is_some();
        pack.source.traits().is_attached || (were_tools_chosen && !pack.is_ot())
    }

    /// The aliases, without those that lead out of view. One that leads nowhere stays, so that its owner sees why.
    pub fn aliases(&self) -> IndexMap<String, String> {
        let all = self.policy.config.alias.iter();
        let shown = all.filter(|(name, _)| self.shows_target(self.policy.unalias(name)));
        shown.map(|(name, target)| (name.clone(), target.clone())).collect()
    }

    fn shows_target(&self, target: &str) -> bool {
        let registry = self.policy.registry;
        let (pack_name, tool_name) = split_target(target);
        let packs = match pack_name {
            Some(name) => registry.packs_named(name),
            None => registry.packs.iter().collect(),
        };
        let mut found = Vec::from_iter(
            packs.iter().filter_map(|pack| Some((*pack, pack.tools().find(tool_name).ok()??))),
        );
        found.retain(|(_, tool)| pack_name.is_some() || !tool.gives_way());
        if found.is_empty() {
            return packs.is_empty() || packs.iter().any(|pack| self.shows(pack));
        }
        found.iter().any(|(pack, tool)| self.can_see(pack) && self.refusal(tool).is_none())
    }

    /// The deepest pack that an address names, and the rest: a tool, or an address in another Pegboard.
    /// No pack means the top.
    pub fn locate<'t>(&self, address: &'t str) -> Result<(Option<&'a Pack<S>>, &'t str)> {
        let registry = self.policy.registry;
        let mut found = None::<&Pack<S>>;
        let mut rest = address.trim().trim_start_matches(SCHEME).trim_end_matches('/');
        while !rest.is_empty() {
            let (step, after) = rest.split_once('/').unwrap_or((rest, ""));
            let is_child = |pack: &Pack<S>| {
                found.is_none_or(|found| {
                    registry.parent(pack).is_some_and(|parent| parent.call_as == found.call_as)
                })
            };
            let next =
                registry.packs_named(step).into_iter().find(|pack| self.can_see(pack) && is_child(pack));
            match next {
                Some(pack) => found = Some(pack),
                None if found.is_some() => break,
                None => {
                    let shown = registry.packs.iter().filter(|pack| self.shows(pack));
                    return Err(Error::not_found(format!("Nothing has the address {}", clip(address, 200)))
                        .suggest(step, shown.map(|pack| pack.name.as_str()))
                        .hint("node.whoami(address='o://') lists the packs at the top."));
                }
            }
            rest = after;
        }
        Ok((found, rest))
    }
}

/// A tool's name or address as its pack, if it names one, and the tool.
fn split_target(target: &str) -> (Option<&str>, &str) {
    let parts = match target.strip_prefix(SCHEME) {
        Some(path) => path.rsplit_once('/').map(|(above, tool)| (last_step(above), tool)),
        None => target.split_once(['.', ':']).map(|(pack, tool)| (Some(pack), tool)),
    };
    parts.unwrap_or((None, target))
}

/// Judges a pack whose tools are not known yet by its name alone.
fn may_allow_by_name<S: Listing + ?Sized>(rules: &Profile, pack: &Pack<S>) -> bool {
    let is_denied_whole = |name: &str| {
        [format!("{name}:"), format!("{name}.")].iter().any(|start| first_match(&rules.deny, start).is_some())
    };
    if pack.names().any(is_denied_whole) {
        return false;
    }
    let Some(allow) = &rules.allow else { return true };
    allow.iter().any(|rule| pack.names().any(|name| is_about_pack(rule, name)))
}

fn is_about_pack(rule: &str, name: &str) -> bool {
    if let Some(path) = rule.strip_prefix(SCHEME) {
        return path.split('/').any(|step| step == name);
    }
    let pack_glob = rule.split([':', '.']).next().unwrap_or_default().to_owned();
    first_match(&[pack_glob], name).is_some() || rule.starts_with(&format!("{name}:"))
}

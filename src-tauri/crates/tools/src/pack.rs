//! A source of tools under the names that code and rules know it by.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::{Listing, Offer, Tool, ToolSet};

pub struct Pack<S: ?Sized> {
    /// As the config or the built-in pack has it.
    pub name: String,
    /// As Python code spells it. The registry makes it unique.
    pub call_as: String,
    pub short_name: Option<&'static str>,
    /// The name or address of its parent, as the config has it.
    pub stated_parent: Option<String>,
    pub source: Arc<S>,
    tools: Mutex<Option<Arc<ToolSet>>>,
}

impl<S: Listing + ?Sized> Pack<S> {
    pub fn new(name: &str, source: Arc<S>) -> Self {
        Self {
            name: name.into(),
            call_as: name.into(),
            short_name: None,
            stated_parent: None,
            source,
            tools: Mutex::default(),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        [self.call_as.as_str(), &self.name].into_iter().chain(self.short_name)
    }

    /// A built-in pack that came after the first release. Whatever else has its name keeps its meaning.
    pub fn gives_way(&self) -> bool {
        !self.source.traits().is_attached && pegboard_config::packs::gives_way(&self.name)
    }

    pub fn is_ot(&self) -> bool {
        self.call_as == "ot"
    }

    /// Every tool that it lists now, whether or not policy allows it.
    pub fn tools(&self) -> Arc<ToolSet> {
        let definitions = self.source.definitions();
        let mut cached = self.tools.lock();
        match &*cached {
            Some(tools) if Arc::ptr_eq(tools.definitions(), &definitions) => tools.clone(),
            _ => {
                let tools = ToolSet::new(&self.name, &self.call_as, &*self.source, definitions);
                cached.insert(Arc::new(tools)).clone()
            }
        }
    }

    /// The stand-in by which rules and the call path know a server's resources or prompts.
    pub fn offer(&self, offer: Offer) -> Tool {
        Tool::for_offer(&self.name, &self.call_as, offer)
    }

    /// The stand-in by which the pins know its own instructions, if it has any.
    pub fn instructions_to_pin(&self) -> Option<Tool> {
        let has_any = self.source.traits().is_pinned && !self.source.own_instructions().is_empty();
        has_any.then(|| self.instructions_as_tool())
    }

    pub fn instructions_as_tool(&self) -> Tool {
        Tool::for_instructions(
            &self.name,
            &self.call_as,
            self.source.own_instructions(),
            self.source.traits(),
        )
    }

    /// Takes over the tools that were worked out for this pack in an earlier registry.
    pub(crate) fn inherit_tools(&self, earlier: &Self) {
        let is_same = self.name == earlier.name
            && self.source.label() == earlier.source.label()
            && self.source.has_alias() == earlier.source.has_alias()
            && self.source.tool_prefix() == earlier.source.tool_prefix();
        if is_same {
            *self.tools.lock() = earlier.tools.lock().clone();
        }
    }
}
